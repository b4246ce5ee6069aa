import { plural } from "../../core/text.js";
import type { LedgerChange } from "../../engine/history/changes.js";
import { inertLine } from "../../engine/report/inert.js";

/** A comment on GitHub holds 65,536 characters, and the counts must stay in it. */
const MARKDOWN_BUDGET = 60_000;

/** Breaking changes first. */
export function changesAsText(changes: readonly LedgerChange[]): string {
  const lines = ordered(changes).flatMap((change) => {
    const { breaking, catalog_id, message, before, after } = change;
    const head = `${(breaking ? "breaking" : "ok").padEnd(8)} ${idOf(change, changes)} (${catalog_id}) ${message}`;
    if (before === undefined) return after === undefined ? head : `${head}: ${after}`;
    return [head, `         - ${before}`, `         + ${after}`];
  });
  return [...lines, summaryOf(changes)].map(inertLine).join("\n");
}

/** For a pull request. `caveats` say what could not be compared. */
export function changesAsMarkdown(changes: readonly LedgerChange[], caveats: readonly string[]): string {
  const rows: string[] = [];
  let room = MARKDOWN_BUDGET;
  for (const change of ordered(changes)) {
    const { breaking, catalog_id, message, before, after } = change;
    const cells = [code(idOf(change, changes)), code(catalog_id), prose(message), code(before), code(after)];
    const row = `| ${[breaking ? "**yes**" : "no", ...cells].join(" | ")} |`;
    room -= row.length + 1;
    if (room < 0) break;
    rows.push(row);
  }
  const table = ["| Breaking | ID | Entry | Change | Before | After |", "|---|---|---|---|---|---|", ...rows];
  const left = changes.length - rows.length;
  return [
    "### Intrinsic ABI",
    `${summaryOf(changes)}.`,
    ...caveats.map((caveat) => `> Note: ${prose(caveat)}`),
    ...(rows.length > 0 ? [table.join("\n")] : []),
    ...(left > 0 ? [`… and ${plural(left, "more change")}; \`intrinsic-ledger diff\` prints them all.`] : []),
  ].join("\n\n");
}

function ordered(changes: readonly LedgerChange[]): LedgerChange[] {
  return changes.toSorted((a, b) => Number(b.breaking) - Number(a.breaking));
}

// Each ABI version numbers its IDs afresh. Changes come ledger by ledger, so the two ends tell if there are several.
function idOf({ path, table, abi_id }: LedgerChange, all: readonly LedgerChange[]): string {
  if (table !== undefined) return `${table} ${abi_id}`;
  return all[0]?.path === all.at(-1)?.path ? abi_id : `${path.split("/").at(-1)}:${abi_id}`;
}

function summaryOf(changes: readonly LedgerChange[]): string {
  if (changes.length === 0) return "No change of meaning";
  const count = (kind: LedgerChange["kind"]): number => changes.filter((change) => change.kind === kind).length;
  const [added, retired] = [count("added"), count("retired")];
  const breaking = changes.filter((change) => change.breaking).length;
  return `${added} added, ${retired} retired, ${plural(changes.length - added - retired, "other change")}, ${breaking} breaking`;
}

function code(text: string | undefined): string {
  if (!text) return "";
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1);
  const padding = fence.length > 1 ? " " : "";
  // A table is cut into cells before code is recognised, and a backslash before a bar would undo its escape.
  return (
    fence +
    padding +
    inertLine(text).replace(/(?<!\\)\\*\|/g, (bar) => `${bar.slice(0, -1).repeat(2)}\\|`) +
    padding +
    fence
  );
}

function prose(text: string): string {
  return inertLine(text)
    .replace(/[\\`*[\]<>|&~$!#]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&")
    .replace(/@|:(?=\/\/)/g, "$&&#8203;");
}
