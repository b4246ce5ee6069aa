import { InvalidInput } from "../core/errors.js";
import type { Fault } from "../core/finding.js";
import type { Snapshot } from "../core/snapshot.js";
import { compareText } from "../core/text.js";
import { syntaxOf } from "../engine/formats/index.js";
import { predecessors } from "../engine/history/successors.js";
import { NO_PAST } from "../engine/judge/past.js";
import { readVersion, rowsIn } from "../engine/judge/reading.js";
import { compareAbiIds } from "../engine/ledger/abi-id.js";
import { Account } from "../engine/ledger/account.js";
import { type Conduct, conductOf } from "../engine/ledger/conduct.js";
import type { Change } from "../engine/ledger/diff.js";
import type { ParsedLedger } from "../engine/ledger/format.js";
import { describeFields, type Row } from "../engine/ledger/model.js";
import { type LedgerPolicy, type Policy, tableLedgers } from "../engine/policy/policy.js";
import type { LedgerChange } from "../intrinsics/catalog/changes.js";

export type Side = [snapshot: Snapshot, policy: Policy];
type TableChange = LedgerChange<never>;

/** The changes in every file of tables that either side's policy names, as a gate finds them. `rows` are the newer side's. */
export async function compareTableFiles(
  [older, oldPolicy]: Side,
  [newer, policy]: Side,
): Promise<{ changes: TableChange[]; files: number; rows: number }> {
  const [olds, news] = [tableLedgers(oldPolicy), tableLedgers(policy)];
  const onlyIn = (these: LedgerPolicy[], those: LedgerPolicy[], files: Snapshot) =>
    new Map(
      these.filter(({ path }) => !those.some((other) => other.path === path)).map((file) => [file, { file, files }]),
    );
  const dropped = onlyIn(olds, news, older);
  const moved = await predecessors(dropped, onlyIn(news, olds, newer));
  const pairs: [LedgerPolicy, LedgerPolicy | undefined][] = [
    ...news.map((now): [LedgerPolicy, LedgerPolicy] => [
      olds.find(({ path }) => path === now.path) ?? moved.get(now) ?? now,
      now,
    ]),
    ...[...dropped.keys()]
      .filter((old) => ![...moved.values()].includes(old))
      .map((old): [LedgerPolicy, undefined] => [old, undefined]),
  ];

  const result = { changes: [] as TableChange[], files: 0, rows: 0 };
  for (const [old, now] of pairs) {
    const { path } = now ?? old;
    const conduct = conductOf(now ?? old);
    const before = await parsedIn(older, old.path, old);
    const held = before?.partial?.held && before.faults;
    requireRead(before, older, held);
    const past = { ...NO_PAST, listing: old, account: Account.of(rowsIn(before) ?? []) };
    const read = (as: LedgerPolicy = old): Promise<ParsedLedger | undefined> => parsedIn(newer, path, as);
    const {
      parsed,
      account,
      rows = [],
      judged = [],
    } = await readVersion(past, { listing: now ?? "unlisted", read }, conduct);
    requireRead(parsed, newer, held);
    if (parsed || before) result.files++;
    result.rows += rows.length;
    const changes = account.changes(judged, conduct).flatMap((change) => describe(change, path, conduct));
    result.changes.push(
      ...changes.sort((a, b) => compareText(a.table ?? "", b.table ?? "") || compareAbiIds(a.abi_id, b.abi_id)),
    );
  }
  return result;
}

function parsedIn(snapshot: Snapshot, path: string, as: LedgerPolicy): Promise<ParsedLedger | undefined> {
  return syntaxOf(as).read(snapshot, path);
}

/** Throws the first fault that is not one of `known`. A file may be older than its table. */
function requireRead(parsed: ParsedLedger | undefined, { label }: Snapshot, known: readonly Fault[] = []): void {
  const isNew = ({ message }: Fault): boolean => !known.some((old) => old.message === message);
  const fault = parsed?.isEmpty ? undefined : parsed?.faults.find(isNew);
  if (fault) throw new InvalidInput({ ...fault, message: `in ${label}: ${fault.message}` });
}

function describe(change: Change, path: string, { rules }: Conduct): TableChange[] {
  const rule = rules[change.kind];
  const { table, abiId, catalogId } = change.before ?? change.after;
  const told = (
    kind: TableChange["kind"],
    message: string,
    values?: Pick<TableChange, "before" | "after" | "withdrawn">,
  ): TableChange[] => [
    { path, table, abi_id: abiId, catalog_id: catalogId, kind, message, breaking: rule !== undefined, rule, ...values },
  ];
  const fields = (row: Row): string => describeFields(row).join("; ");
  switch (change.kind) {
    case "added":
      if (change.after.status === "tombstone") return told("added", "was added and retired", { withdrawn: true });
      return change.after.status === "placeholder"
        ? []
        : told("added", "was added", { after: fields(change.after) || undefined });
    case "removed":
    case "vanished":
      return told("removed", "was removed");
    case "renumbered":
      return told("renumbered", "has another ID", { before: abiId, after: change.after.abiId }).map((one) => ({
        ...one,
        catalog_id: change.names?.[0] ?? catalogId,
      }));
    case "renamed":
      return told("renamed", "has another name", { before: change.names?.join(", "), after: change.after.catalogId });
    case "retired":
      return change.before.reserves ? [] : told("retired", "was retired");
    case "varied":
    case "redefined":
      return told("redefined", "has another pinned field", {
        before: fields(change.before),
        after: fields(change.after),
      });
    case "unguarded":
      return told("unguarded", "is no longer guarded");
    default:
      return [];
  }
}
