import type { Fault, RuleInfo } from "../../../../core/finding.js";
import { type Change, changedFields, type PairChange, type RowPair } from "../../../ledger/diff.js";
import {
  describeFields,
  describeRow,
  mayCount,
  OTHER_IDS,
  type Row,
  shownId,
  UNNAMED_TABLE,
} from "../../../ledger/model.js";

/** A rule that names a change to a published row. The judge finds the change, and a `Conduct` chooses the rule. */
export interface ChangeRule<Named = Change> extends RuleInfo {
  /** `values` make the finding's waiver, which users have stored, so their spelling is fixed. */
  name(change: Named): Fault & Required<Pick<Fault, "values">>;
}

const ACCEPT = "If it is meant, run `intrinsic-ledger accept`, and commit the policy with the change.";

/** A row in a waiver. A table's IDs are bare numbers, and say little without their names. */
export function spell({ table, catalogId, abiId }: Row): string {
  return table ? `${catalogId} = ${abiId}` : catalogId;
}

/** ` of Op` or ` in Op`, to follow other words. A table with no name is not mentioned. */
export function mentionTable(preposition: "of" | "in", table: string | undefined): string {
  return !table || table === UNNAMED_TABLE ? "" : ` ${preposition} ${table}`;
}

const entryRemoved: ChangeRule<{ before: Row; after?: Row }> = {
  id: "ledger/entry-removed",
  severity: "error",
  summary: "A published row is gone. In our own format, so is one that stands under another ID.",
  why: "Compiled code calls an operation by its ID. Only the row keeps that ID from being given out again.",
  fix: "Restore the row as it was published. To withdraw an intrinsic, then run `intrinsic-ledger retire ID`. In a table, `intrinsic-ledger accept` lets one removal through, and `removal = true` lets all.",
  name: ({ before, after }) => ({
    abi_id: before.abiId,
    values: after ? { before: before.abiId, after: after.abiId } : { before: spell(before), after: "removed" },
    message: `${describeRow(before)} was ${after ? `renumbered to ${after.abiId}` : "removed"}`,
    help: after ? `give it back its published ID, ${before.abiId}` : restoration(before),
  }),
};

function restoration({ status, operationKey, abiId }: Row): string {
  if (status === "tombstone") return "restore it: a tombstone keeps its ID from being used again";
  if (operationKey) return `restore it, then run: intrinsic-ledger retire ${abiId}`;
  return "restore it; if this project often removes rows, first land `removal = true` in the policy";
}

export const entryChanged: ChangeRule<RowPair> = {
  id: "ledger/entry-changed",
  severity: "error",
  summary: "In our own format, the `catalog_id`, `operation_key` or signature of a published row changed.",
  why: "Code that was compiled against the old row would call something else, or pass it other types.",
  fix: "Restore the row. Write the new form as a new entry with its own name and key, run `intrinsic-ledger assign`, and retire the old one if it must go.",
  name(pair) {
    const fields = changedFields(pair);
    const names = fields.map(({ field }) => field).join(", ");
    const side = (which: "before" | "after"): string => fields.map((field) => field[which]).join("; ");
    return {
      catalog_id: pair.before.catalogId,
      values: { before: side("before"), after: side("after") },
      message: `${describeRow(pair.before)} is published, and its ${names.replace(/, (?=\w+$)/, " and ")} changed`,
      excerpt: fields.flatMap(({ before, after }) => [`- ${before}`, `+ ${after}`]),
      help: "restore the row; add the new form as a new entry, then run: intrinsic-ledger assign",
    };
  },
};

const revived: ChangeRule<PairChange> = {
  id: "ledger/revived",
  severity: "error",
  summary:
    "A tombstone is active again, a removed name returns under another ID, or a value is put back after a release shipped the later one.",
  why: "Releases have shipped without it. If it came back, what it means would depend on the release.",
  fix: "Bring the operation back under a new name. In a table, `intrinsic-ledger accept` lets the change through.",
  name({ kind, before, after, names: [name = after.catalogId] = [] }) {
    if (kind === "revived") {
      return {
        values: { before: "tombstone", after: "active" },
        message: `${describeRow(after)} was retired, and is active again`,
        help: 'restore status = "tombstone"; add the operation as a new entry, then run: intrinsic-ledger assign',
      };
    }
    const [was, is] = [spellInFull(before), spellInFull(after)];
    const isReturn = kind === "returned";
    return {
      values: { before: was, after: is },
      message: `${describeRow(after)} ${isReturn ? `brings back the name ${name}, which had the ID ${shownId(before)}` : "is put back as it was, and a release has shipped its later value"}`,
      excerpt: [`- ${was}`, `+ ${is}`],
      help: isReturn ? "give it a name that the table has never had" : "keep the value that has shipped",
    };
  },
};

function spellInFull(row: Row): string {
  return [`${row.catalogId} = ${row.abiId}`, ...describeFields(row)].join("; ");
}

const renumbered: ChangeRule<PairChange> = {
  id: "ledger/renumbered",
  severity: "error",
  summary: "In another project's table, a published name now has another ID.",
  why: "Code and data that were built with the old ID now name something else, or nothing.",
  fix: "Give the name its ID back, and put new rows after the others. If the change is meant, land the finding's waiver first.",
  name({ kind, before, after, names: [name = before.catalogId] = [] }) {
    const others = ({ fields }: Row): string =>
      kind === "varied" && fields[OTHER_IDS] ? ` (in other builds ${fields[OTHER_IDS]})` : "";
    const [was, is] = [before, after].map((row) => shownId(row) + others(row));
    return {
      abi_id: before.abiId,
      catalog_id: name,
      values: {
        before: `${name} = ${before.abiId}${others(before)}`,
        after: `${name} = ${after.abiId}${others(after)}`,
      },
      message: `${name} was ${was}${mentionTable("in", after.table)}, and is now ${is}`,
      help: `give it back its published ID, ${was}${mayCount(name) ? counterHelp(name) : ""}`,
    };
  },
};

/** When in doubt, an item is a row. Its owner knows better. */
function counterHelp(name: string): string {
  return `; if it only follows the other rows, first add this to the policy's [[ledger]], and run accept: counters = [${JSON.stringify(name)}]`;
}

const reused: ChangeRule<RowPair> = {
  id: "ledger/reused",
  severity: "error",
  summary: "In another project's table, a new row takes the ID of one that was removed, or that a merge dropped.",
  why: "What was built while the old row stood still uses that ID, and would silently get the new row.",
  fix: "Give the new row an ID that the table has never had.",
  name: ({ before, after }) => ({
    values: { before: before.catalogId, after: after.catalogId },
    message: `${describeRow(after)} takes the ID that ${before.catalogId} had`,
    help: "give it an ID that the table has never had",
  }),
};

const renamed: ChangeRule<PairChange> = {
  id: "ledger/renamed",
  severity: "error",
  summary: "In another project's table, an ID has a new name and keeps no alias.",
  why: "A rename is harmless to compiled code, but an ID that is reused in place looks just the same.",
  fix: `Keep the old name as an alias, or give the new name an ID of its own. ${ACCEPT}`,
  name: ({ after, names = [] }) => ({
    values: { before: names.join(", "), after: after.catalogId },
    message: `${describeRow(after)} is no longer called ${names.join(", ")}`,
    help: "if it means something else now, give the new name an ID of its own",
  }),
};

const fieldChanged: ChangeRule<RowPair> = {
  id: "ledger/field-changed",
  severity: "error",
  summary: "In another project's table, a pinned field of a published row changed.",
  why: "Such fields are often corrected or extended on purpose, and only the author knows whether that breaks the row's users.",
  fix: `Restore the field. ${ACCEPT}`,
  name({ before, after }) {
    const onlyIn = (one: Row, other: Row): string[] =>
      describeFields(one).filter((field) => !describeFields(other).includes(field));
    const [gone, come] = [onlyIn(before, after), onlyIn(after, before)];
    return {
      values: { before: gone.join("; "), after: come.join("; ") },
      message: `${describeRow(after)} is published, and a pinned field changed`,
      excerpt: [...gone.map((field) => `- ${field}`), ...come.map((field) => `+ ${field}`)],
      help: "restore the field",
    };
  },
};

const unguarded: ChangeRule<{ before: Row; after?: Row }> = {
  id: "ledger/unguarded",
  severity: "error",
  summary:
    "A published row leaves the guard: the policy no longer covers it, it turns provisional, or its table is gone.",
  why: "No later change to that row would be seen.",
  fix: `Restore the row, or narrow the policy's change. ${ACCEPT}`,
  name: ({ before, after }) => ({
    abi_id: before.abiId,
    values: { before: spell(before), after: "unguarded" },
    message: `${describeRow(before)} is published, and ${after ? "would no longer be guarded" : "its table is gone"}`,
    help: after
      ? "keep it guarded, as by the `[[ledger]]` or the `preset` that the policy had or implied"
      : "restore the table",
  }),
};

export const changeRules = [
  entryRemoved,
  entryChanged,
  revived,
  renumbered,
  reused,
  renamed,
  fieldChanged,
  unguarded,
] as ChangeRule[];
