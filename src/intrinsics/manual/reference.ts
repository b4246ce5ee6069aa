import { groupBy } from "../../core/group.js";
import type { Emitter } from "../bindings/emitter.js";
import type { CatalogHead, Entry, Family } from "../catalog/model.js";
import { markedSummary } from "../catalog/notice.js";
import { claimedTargets } from "../ptx/claim.js";
import { publicArgs, rustParameterType, rustResult } from "../ptx/operation.js";
import {
  codeBlock,
  codeSpan,
  escapeMarkdown,
  linkLabel,
  markdownTable,
  markdownText,
} from "./outputs/markdown-text.js";
import { proseText } from "./prose.js";

/** A short Markdown page per family, for reading in the repository. The `manual` command gives the whole manual. */
export const reference: Emitter<number> = {
  name: "reference",
  directory: "reference",
  familyFiles: (family) => [{ path: `${family.name}.md`, body: familyPage(family) }],
  summarise: ({ entries }) => entries.length,
  sharedFiles: (catalog, counts) => [{ path: "README.md", body: contents(catalog, counts) }],
};

const line = (prose: string): string => markdownText(proseText(prose));
// Most summaries need no escaping, and `check` writes thousands of them.
const cell = (prose: string): string =>
  /[^a-z\d ,.:;'()/+=-]/i.test(prose) ? markdownText(proseText(prose), { inTable: true }) : prose;
const paragraphs = (prose: string): string[] => prose.split("\n\n").filter(Boolean).map(line);
const page = (parts: readonly string[]): string => `${parts.join("\n\n")}\n`;

function contents({ families, notice, retired }: CatalogHead, counts: readonly number[]): string {
  const rows = families.map(({ name, title }, index) => [`[${linkLabel(title)}](${name}.md)`, `${counts[index]}`]);
  const gone = retired.map(({ row }) => [row.abiId, codeSpan(row.catalogId, true)]);
  return page([
    "# Intrinsic reference",
    ...paragraphs(notice),
    "For an entry's operands, bindings and evidence, run `intrinsic-ledger show ID`.",
    markdownTable(["Family", "Entries"], rows),
    ...(gone.length > 0 ? ["## Retired", markdownTable(["ABI ID", "Name"], gone)] : []),
  ]);
}

function familyPage({ title, introduction, modifiers, example, entries }: Family): string {
  const meanings = Object.entries(modifiers).map(([name, meaning]) => [codeSpan(name, true), cell(meaning)]);
  return page([
    `# ${escapeMarkdown(title)}`,
    ...paragraphs(introduction),
    ...(meanings.length > 0 ? [markdownTable(["Modifier", "Meaning"], meanings)] : []),
    ...(example ? [codeBlock(example.code.trim(), "cuda")] : []),
    ...[...groupBy(entries, ({ operation }) => operation)].flatMap(([name, variants]) => operation(name, variants)),
  ]);
}

// An opcode and a signature are made of checked names, so they need no escaping.
const COLUMNS: readonly [string, (entry: Entry) => string][] = [
  ["PTX", ({ instruction }) => (instruction ? `\`${instruction}\`` : "none")],
  ["Signature", (entry) => `\`${signature(entry)}\``],
  ["Targets", (entry) => `${claimedTargets(entry)}, PTX ${entry.minimumPtx}`],
];

/** What all the variants share is said once, above their table. */
function operation(name: string, entries: readonly Entry[]): string[] {
  const columns = COLUMNS.map(([title, cellOf]) => ({ title, cells: entries.map(cellOf) }));
  const varying = columns.filter(({ cells }) => cells.some((text) => text !== cells[0]));
  const shared = columns
    .filter((column) => !varying.includes(column))
    .map(({ title, cells }) => `- ${title}: ${cells[0]}`);
  const rows = entries.map((entry, n) => [
    entry.abiId,
    `\`${entry.id}\``,
    cell(markedSummary(entry)),
    ...varying.map(({ cells }) => cells[n] ?? ""),
  ]);
  return [
    `## ${escapeMarkdown(name)}`,
    ...common(entries, ({ description }) => description).flatMap(paragraphs),
    ...common(entries, ({ safety }) => safety ?? "")
      .filter(Boolean)
      .map((safety) => `**Safety.** ${line(safety)}`),
    ...(shared.length > 0 ? [shared.join("\n")] : []),
    markdownTable(["ABI ID", "Name", "Summary", ...varying.map(({ title }) => title)], rows),
  ];
}

/** The paragraphs that every variant has. The rest is in the manual. */
function common(entries: readonly Entry[], proseOf: (entry: Entry) => string): string[] {
  const [first = "", ...others] = new Set(entries.map(proseOf));
  return first.split("\n\n").filter((paragraph) => others.every((other) => other.includes(paragraph)));
}

function parameters(entry: Entry): string {
  return publicArgs(entry)
    .map((arg) => `${arg.immediate ? "const " : ""}${arg.name}: ${rustParameterType(arg)}`)
    .join(", ");
}

function signature(entry: Entry): string {
  const result = rustResult(entry);
  return `${entry.safety === null ? "" : "unsafe "}(${parameters(entry)})${result === "()" ? "" : ` -> ${result}`}`;
}
