import { CannotCheck } from "../../core/errors.js";
import type { Changes, Snapshot } from "../../core/snapshot.js";
import { rawText } from "../../core/text.js";
import type { AbiRow } from "../../engine/ledger/model.js";
import type { Definition, Notice } from "./model.js";
import { noticeFor } from "./notice.js";
import { setNotice } from "./shard/notices.js";

/** Records in an entry's shard why it is retired. What is not given is taken over from its deprecation. */
export async function planRetirementNotice(
  tree: Snapshot,
  entry: Definition | undefined,
  { reason, use }: Notice,
  definitions: readonly Definition[],
  rows: readonly AbiRow[],
): Promise<Changes> {
  if (reason === undefined && use === undefined && !entry?.deprecation) return new Map();
  const bytes = entry && (await tree.read(entry.source.path));
  if (!entry || !bytes) {
    throw new CannotCheck({
      message: "a reason and a successor are kept in the entry's shard, and no shard of ours describes this one",
      help: "restore its form, or leave out --reason and --use",
    });
  }
  const notice = {
    ...entry.deprecation,
    ...entry.retirement,
    ...noticeFor(entry.id, { reason, use }, definitions, rows),
  };
  const text = setNotice(setNotice(rawText(bytes), "deprecated", entry.id), "retired", entry.id, notice);
  return new Map([[entry.source.path, text]]);
}

/** A withdrawn draft leaves no row, so a notice that names it would lead nowhere. */
export function refuseIfSuccessor({ id, betterName = id }: Definition, definitions: readonly Definition[]): void {
  const referrer = definitions.find(({ deprecation, retirement = deprecation }) =>
    [id, betterName].includes(retirement?.use ?? ""),
  );
  if (!referrer) return;
  throw new CannotCheck({
    path: referrer.source.path,
    message: `${id} is a draft, and is named as the successor of ${referrer.id}`,
    help: "first give that entry another successor",
  });
}
