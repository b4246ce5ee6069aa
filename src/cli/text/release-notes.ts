import type { Change, DiffReport } from "../../commands/diff.js";
import { groupBy } from "../../core/group.js";
import { compareText, plural } from "../../core/text.js";
import { idOf, summaryOf } from "./changes.js";
import { code, prose, proseWithCode } from "./markdown.js";

/** A comment on GitHub holds 65,536 characters, and the counts must stay in it. */
const BUDGET = 60_000;
/** More variants of one operation than this are folded into one item. */
const MOST_UNFOLDED = 4;

/** A line of the notes, and how many changes it tells of. */
interface Item {
  text: string;
  changes: number;
}

type IdWriter = (change: Change) => string;

/** Release notes: first what users must act on, then deprecations and additions by family. `caveats` say what could not be compared. */
export function changesAsMarkdown(
  { changes, abi, checked }: Pick<DiffReport, "changes" | "abi" | "checked">,
  caveats: readonly string[],
): string {
  const id: IdWriter = (change) => code(idOf(change, changes));
  const parts = groupBy(changes, partOf);
  const part = (name: Part): Change[] => parts.get(name) ?? [];
  const shown = withinBudget([
    ...section("Action needed", [...table(part("breaking"), id), ...retirements(part("retired"), id)]),
    ...section("Deprecated", byFamily(part("deprecated"), id, deprecations)),
    ...section("Added", [...table(part("new row"), id), ...byFamily(part("added"), id, additions)]),
    ...section("Other changes", table(part("other"), id)),
  ]);
  const body = shown.map(({ text }) => text).join("\n");
  const left = changes.length - shown.reduce((sum, item) => sum + item.changes, 0);
  return [
    checked.abis ? "### Intrinsic ABI" : "### IDs",
    `${summaryOf(changes)}.`,
    ...(abi ? [`The ABI version goes from ${abi.from} to ${abi.to}, and entries are paired by operation.`] : []),
    ...caveats.map((caveat) => `> Note: ${prose(caveat)}`),
    body.replace(/\n{3,}/g, "\n\n").trim(),
    left > 0 ? `… and ${plural(left, "more change")}; \`intrinsic-ledger diff\` prints them all.` : "",
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** As many of the first items as fit. */
function withinBudget(items: readonly Item[]): Item[] {
  let room = BUDGET;
  return items.filter(({ text }) => {
    room -= text.length + 1;
    return room >= 0;
  });
}

type Part = "breaking" | "retired" | "deprecated" | "added" | "new row" | "other";

function partOf({ kind, breaking, family, table, withdrawn }: Change): Part {
  if (breaking) return "breaking";
  if (withdrawn) return "other";
  if (kind === "retired" && table === undefined) return kind;
  // With no catalog to describe an entry, the table's columns say all that is known.
  if (family === undefined) return kind === "added" ? "new row" : "other";
  if (kind === "added") return kind;
  return kind === "deprecated" || kind === "renamed" ? "deprecated" : "other";
}

const heading = (text: string): Item => ({ text: `\n${text}\n`, changes: 0 });

function section(title: string, items: Item[]): Item[] {
  return items.length > 0 ? [heading(`#### ${title}`), ...items] : [];
}

function byFamily(changes: readonly Change[], id: IdWriter, list: (members: Change[], id: IdWriter) => Item[]): Item[] {
  return [...groupBy(changes, ({ family }) => family ?? "")]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([family, members]) => [heading(`**${prose(family)}**`), ...list(members, id)]);
}

function table(changes: readonly Change[], id: IdWriter): Item[] {
  if (changes.length === 0) return [];
  const head = "| Breaking | ID | Entry | Change | Before | After |\n|---|---|---|---|---|---|";
  const rows = changes.map((change) => {
    const { breaking, catalog_id, message, before, after } = change;
    const cells = [
      breaking ? "**yes**" : "no",
      id(change),
      code(catalog_id),
      prose(message),
      code(before),
      code(after),
    ];
    return { text: `| ${cells.join(" | ")} |`, changes: 1 };
  });
  return [{ text: head, changes: 0 }, ...rows];
}

function retirements(changes: readonly Change[], id: IdWriter): Item[] {
  const items = changes.map((change) => entryItem(change, id, `was retired. ${advice(change)}`));
  return items.length > 0
    ? [heading("These entries have left the bindings, so code that calls them no longer compiles."), ...items]
    : [];
}

/** Variants that are deprecated for one reason share an item, which still names each, since users must look for them. */
function deprecations(changes: readonly Change[], id: IdWriter): Item[] {
  const sentence = (change: Change): string =>
    change.kind === "renamed"
      ? `is now ${code(change.use)}. The old name still works, with a warning.`
      : `is deprecated. ${advice(change)}`;
  return [...groupBy(changes, (change) => `${change.operation} ${sentence(change)}`).values()].flatMap((variants) => {
    const [first] = variants;
    if (variants.length <= MOST_UNFOLDED) return variants.map((change) => entryItem(change, id, sentence(change)));
    const names = variants.map(({ catalog_id }) => code(catalog_id)).join(", ");
    const text = `- ${code(first.operation)}, in ${plural(variants.length, "variant")} (${names}), ${sentence(first)}`;
    return { text, changes: variants.length };
  });
}

function advice({ reason = "", use }: Change): string {
  return [proseWithCode(reason).replace(/[^.!?]$/, "$&."), use ? `Use ${code(use)} instead.` : ""].join(" ").trim();
}

function entryItem(change: Change, id: IdWriter, text: string): Item {
  return { text: `- ${code(change.catalog_id)} (${id(change)}) ${text}`.trimEnd(), changes: 1 };
}

function additions(changes: readonly Change[], id: IdWriter): Item[] {
  return [...groupBy(changes, ({ operation, catalog_id }) => operation ?? catalog_id)].flatMap(
    ([operation, variants]) => {
      const [first, last] = [variants[0], variants.at(-1)];
      if (!first || !last || variants.length <= MOST_UNFOLDED) {
        return variants.map((change) =>
          entryItem(change, id, `on ${code(change.targets)}. ${proseWithCode(change.summary ?? "")}`),
        );
      }
      const targets = [...new Set(variants.map((change) => code(change.targets)))].join(" or ");
      const run = `${plural(variants.length, "variant")} (${id(first)} to ${id(last)}) on ${targets}`;
      const example = `For example, ${code(first.catalog_id)}: ${proseWithCode(first.summary ?? "")}`;
      return { text: `- ${code(operation)}, ${run}. ${example}`, changes: variants.length };
    },
  );
}
