import { InvalidInput } from "../../core/errors.js";
import type { Snapshot } from "../../core/snapshot.js";
import { compareText } from "../../core/text.js";
import { compareAbiIds } from "../ledger/abi-id.js";
import type { Row } from "../ledger/model.js";
import type { TableRow, TableSpec } from "../ledger/table.js";
import { compareTables, pinnedFields } from "../ledger/table-changes.js";
import type { Policy } from "../policy/policy.js";
import type { LedgerChange } from "./changes.js";
import { bytesAt, followRenamings, type LedgerBytes, learnDescription, parseVersion } from "./descriptions.js";
import { hasSameStem } from "./successors.js";
import { type TrackedLedger, track } from "./version.js";

type Side = [snapshot: Snapshot, policy: Policy];

/** The changes in every file of tables that either side's policy names. `rows` counts those of the newer side. */
export async function compareTableFiles(
  [older, oldPolicy]: Side,
  [newer, policy]: Side,
): Promise<{ changes: LedgerChange<never>[]; files: number; rows: number }> {
  const result = { changes: [] as LedgerChange<never>[], files: 0, rows: 0 };
  const dropped = oldPolicy.ledgers.filter((old) => !policy.ledgers.some(({ path }) => path === old.path));
  const forgotten = dropped.filter((old) => !policy.ledgers.some((file) => hasSameStem(file, old)));
  for (const file of [...policy.ledgers, ...forgotten]) {
    if (!file.spec) continue;
    const old =
      oldPolicy.ledgers.find(({ path }) => path === file.path) ?? dropped.find((other) => hasSameStem(other, file));
    const ledger = track(file);
    learnDescription(ledger, old?.spec);
    const [was, now] = [await bytesAt(older, old?.path ?? file.path), await bytesAt(newer, file.path)];
    if (was && now) followRenamings(ledger, was, now);
    const [before, after] = [was && rowsOf(ledger, was, older), now && rowsOf(ledger, now, newer)];
    if (before || after) result.files++;
    result.rows += after?.length ?? 0;
    result.changes.push(...tableChangesBetween(file.path, file.spec, before ?? [], after ?? []));
  }
  return result;
}

function rowsOf(ledger: TrackedLedger, file: LedgerBytes, { label }: Snapshot): readonly Row[] | undefined {
  const parsed = parseVersion(ledger, file);
  const [fault] = parsed.faults;
  if (fault) throw new InvalidInput({ ...fault, message: `in ${label}: ${fault.message}` });
  return parsed.ledger?.rows;
}

function tableChangesBetween(
  path: string,
  spec: TableSpec,
  before: readonly Row[],
  after: readonly Row[],
): LedgerChange<never>[] {
  const { added, removed, renumbered, renamed, fieldsChanged } = compareTables(before, after);
  const change = (
    row: TableRow,
    rest: Pick<LedgerChange<never>, "kind" | "message" | "rule" | "before" | "after">,
  ): LedgerChange<never> => {
    return {
      path,
      table: row.table,
      abi_id: row.abiId,
      catalog_id: row.catalogId,
      breaking: Boolean(rest.rule),
      ...rest,
    };
  };
  const fields = (row: TableRow): string => pinnedFields(row).join("; ");
  return [
    ...added.map((row) => change(row, { kind: "added", message: "was added", after: fields(row) || undefined })),
    ...removed.map((row) =>
      change(row, { kind: "removed", message: "was removed", rule: spec.removal ? undefined : "ledger/entry-removed" }),
    ),
    ...renumbered.map(({ before: old, after: now }) =>
      change(old, {
        kind: "renumbered",
        message: "has another ID",
        rule: "ledger/renumbered",
        before: old.abiId,
        after: now.abiId,
      }),
    ),
    ...renamed.map(({ before: old, after: now, lost }) =>
      change(old, { kind: "renamed", message: "has another name", before: lost.join(", "), after: now.catalogId }),
    ),
    ...fieldsChanged.map(({ before: old, after: now }) =>
      change(now, { kind: "redefined", message: "has another pinned field", before: fields(old), after: fields(now) }),
    ),
  ].sort((a, b) => compareText(a.table ?? "", b.table ?? "") || compareAbiIds(a.abi_id, b.abi_id));
}
