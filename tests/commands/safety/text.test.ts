import { expect, test } from "vitest";
import { generate } from "../../../src/index.js";
import { ownedRepository } from "../../support/owned.js";
import { LEDGER } from "../../support/paths.js";

const TEXT = JSON.stringify('x */ LOOSE " \\\n\n::error::LOOSE\r##[error]LOOSE <b>LOOSE</b> ``` \u001b[2J');
const FIELDS = ["operation", "isa", "summary", "description", "safety", "operands.d"].map((key) => `${key} = ${TEXT}`);
const form = (id: string, more: string) =>
  `[[form]]\nid = "${id}"\nresult = "d: u32"\nptx = "mov.u32 $d, %clock"\neffects = "volatile"\ntargets = "sm_80+"\n${FIELDS.join("\n")}\n${more}\n`;
const SHARD = `title = ${TEXT}\nintroduction = ${TEXT}\nmodifiers = { ${TEXT} = ${TEXT} }
${form("kept", "")}${form("left_out", `omit = { llvm = ${TEXT}, cuda = ${TEXT}, rust = ${TEXT} }`)}`;
const TOMBSTONE = `[[entry]]\nabi_id = "i0003"\nstatus = "tombstone"\ncatalog_id = ${TEXT}\noperation_key = "a.b"
raw_rust_signature = { safe = true, arguments = [${TEXT}], result = ${TEXT} }\n`;

async function withTextEverywhere() {
  const repo = await ownedRepository({ families: [], shards: { odd: SHARD } });
  repo.replace("catalog/overlay.toml", /notice = """.*"""/s, `notice = ${TEXT}`);
  repo.write({ [LEDGER]: repo.read(LEDGER) + TOMBSTONE });
  expect(await generate({ repoRoot: repo.root })).toMatchObject({ outcome: "pass" });
  return repo;
}

const QUOTED: Record<string, RegExp> = {
  rs: /\/\/.*|"(?:[^"\\]|\\.)*"/g,
  h: /\/\*.*?\*\/|"(?:[^"\\\n]|\\.)*"/gs,
  ll: /;.*|"[^"\n]*"/g,
  json: /"(?:[^"\\\n]|\\.)*"/g,
  toml: /#.*|"(?:[^"\\\n]|\\.)*"/g,
};

test("in every output, the text of every field stays in its comment or string", async () => {
  const repo = await withTextEverywhere();
  const paths = repo.git("grep", "-l", "LOOSE", "catalog/generated").split("\n");
  expect(paths.map((path) => path.split(".").at(-1))).toEqual(expect.arrayContaining(["rs", "h", "ll", "md"]));
  for (const path of paths) {
    const [text, quoted] = [repo.read(path), QUOTED[path.split(".").at(-1) ?? ""]];
    if (quoted) expect.soft(text.replace(quoted, ""), path).not.toContain("LOOSE");
    else expect.soft(text.replace(/(?<![`\\])(`+)(?!`).*?[^`]\1(?!`)/g, ""), path).not.toMatch(/(?<!\\)<b>|^```/m);
  }
});

test("no command prints it as a CI command or a terminal's", async () => {
  const repo = await withTextEverywhere();
  const printed = (command: string) => {
    const { output } = repo.cli(...command.split(" "));
    expect.soft(output, command).toContain("LOOSE");
    expect.soft(output.replace(/^::error file=.*/gm, ""), command).not.toMatch(/^\s*::|##\[|[^\P{Cc}\n\t]/mu);
  };
  for (const command of ["list --format json", "show kept", "coverage", "diff HEAD", "diff HEAD --format markdown"])
    printed(command);
  repo.replace("catalog/overlay/odd.toml", 'id = "kept"', `id = "kept"\nllvm = ${TEXT}`);
  for (const format of ["text", "json", "sarif", "github", "junit"]) printed(`check --format ${format}`);
});
