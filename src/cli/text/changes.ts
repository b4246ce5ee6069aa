import type { Change } from "../../commands/diff.js";
import { plural } from "../../core/text.js";
import { describeId } from "../../engine/ledger/model.js";
import { inertLine } from "../../engine/report/inert.js";
import { noticeText } from "../../intrinsics/catalog/notice.js";

/** Breaking changes first. */
export function changesAsText(changes: readonly Change[]): string {
  const lines = ordered(changes).flatMap((change) => {
    const { breaking, catalog_id, message, before, after } = change;
    const head = `${(breaking ? "breaking" : "ok").padEnd(8)} ${idOf(change, changes)} (${catalog_id}) ${message}${noticeOf(change)}`;
    if (before === undefined) return after === undefined ? head : `${head}: ${after}`;
    return [head, `         - ${before}`, `         + ${after}`];
  });
  return [...lines, summaryOf(changes)].map(inertLine).join("\n");
}

function noticeOf({ kind, reason, use }: Change): string {
  return kind !== "renamed" && (reason || use) ? `: ${noticeText({ reason, use })}` : "";
}

function ordered(changes: readonly Change[]): Change[] {
  return changes.toSorted((a, b) => Number(b.breaking) - Number(a.breaking));
}

// Each ABI version numbers its IDs afresh. Changes come ledger by ledger, so the two ends tell if there are several.
export function idOf({ path, table, abi_id }: Change, all: readonly Change[]): string {
  if (table !== undefined) return describeId(table, abi_id);
  return all[0]?.path === all.at(-1)?.path ? abi_id : `${path.split("/").at(-1)}:${abi_id}`;
}

export function summaryOf(changes: readonly Change[]): string {
  if (changes.length === 0) return "No change of meaning";
  const count = (kind: Change["kind"]): number =>
    changes.filter((change) => change.kind === kind && !change.withdrawn).length;
  const [added, retired] = [count("added"), count("retired")];
  const breaking = changes.filter((change) => change.breaking).length;
  return `${added} added, ${retired} retired, ${plural(changes.length - added - retired, "other change")}, ${breaking} breaking`;
}
