import { type Entry, type Ledger, lastLedger, type Project, type Row } from "./project.js";

export const RELEASE_BRANCH = "release/1";

/** The model is about history. With these off, a commit may hold half of a change, and needs no compiler. */
const RULES_OFF = ["catalog/unassigned", "catalog/ledger-mismatch", "evidence/missing"];

const list = (items: readonly string[]) => JSON.stringify(items);
const lines = (...items: (string | false | undefined)[]) => `${items.filter(Boolean).join("\n")}\n`;

const ledgerPath = ({ ledgerFolder }: Project, abi: number) => `${ledgerFolder}/abi-v${abi}.toml`;

/** Every file of a commit, by its path from Git's root. */
export function filesOf(project: Project): Map<string, string> {
  const { root, catalogFolder } = project;
  const catalog = root + catalogFolder;
  const files = new Map([
    ["README.md", project.readme],
    [`${root}policy/policy.toml`, policyText(project)],
    [`${catalog}/overlay.toml`, `schema = 1\ncatalog_version = "0.1.0"\nintrinsic_abi = ${lastLedger(project).abi}\n`],
    [`${catalog}/imported.json`, '{"schema": 1, "source": "None.", "llvm_version": "22.1", "records": []}\n'],
    [`${catalog}/upstream.lock`, 'schema = 1\n[llvm]\nversion = "22.1"\n[ptxas]\nversion = "13.2"\n'],
  ]);
  for (const [name, entry] of Object.entries(project.entries)) {
    files.set(`${catalog}/overlay/${name}.toml`, shardText(name, entry));
  }
  for (const ledger of project.ledgers.filter(({ damage }) => damage !== "deleted")) {
    files.set(root + ledgerPath(project, ledger.abi), ledgerText(ledger));
  }
  return files;
}

export function policyText(project: Project) {
  const { ledgers, published, start, releases, catalogFolder, waivers } = project;
  return lines(
    "schema = 1",
    ...ledgers.map(({ abi, released }) => `[[ledger]]\npath = "${ledgerPath(project, abi)}"\nreleased = ${released}`),
    "[history]",
    published && `published = ["origin/${published}"]`,
    start && `start = "${start}"`,
    releases && 'releases = ["v*", "release/*"]',
    `[catalog]\ndirectory = "${catalogFolder}"`,
    "[outputs]\nemitters = []",
    "[rules]",
    ...RULES_OFF.map((rule) => `"${rule}" = "off"`),
    ...waivers.map(({ toml }) => toml),
  );
}

function ledgerText({ abi, rows, damage }: Ledger) {
  return lines(`schema = 1\nintrinsic_abi = ${abi}`, damage === "garbled" && "[[oops", ...rows.map(rowText));
}

function rowText({ id, name, result, retired }: Row) {
  return `
[[entry]]
abi_id = "${id}"
status = "${retired ? "tombstone" : "active"}"
catalog_id = "${name}"
operation_key = "ptx.${name}"
raw_rust_signature = { safe = true, arguments = ["u32", "u32"], result = "${result}" }`;
}

function shardText(name: string, { opcode, symbols, summary }: Entry) {
  return `family = "${name}"
title = "Family ${name}"
introduction = "Words."

[[form]]
id = "${name}"
args = "a: u32, b: u32"
result = "d: u32"
ptx = "${opcode}.u32 $d, $a, $b"
effects = "pure"
targets = "all"
summary = "${summary}"
safety = "safe"
operands = { a = "One.", b = "The other.", d = "The result." }
externs = ${list(symbols.filter((symbol) => symbol.startsWith("extern")))}
aliases = ${list(symbols.filter((symbol) => symbol.startsWith("alias")))}
`;
}
