import type { Fault } from "../core/finding.js";
import type { Visitor } from "../engine/history/survey.js";
import { conductOf } from "../engine/ledger/conduct.js";
import { changedFields, diffRows, type KnownBy, listChanges } from "../engine/ledger/diff.js";
import { describeFields, isPromised, nameKey, type Row, tableOf } from "../engine/ledger/model.js";

/** One thing that a published commit did to a row. */
export interface RowEvent {
  commit: string;
  date: string;
  subject: string;
  path: string;
  /** `meaning-changed` is about the row's entry, and the rest are about the row itself. */
  event: "added" | "changed" | "retired" | "revived" | "removed" | "restored" | "meaning-changed";
  /** For another project's file. */
  table?: string;
  abi_id: string;
  catalog_id: string;
  /** The key and signature that it arrived with, or what changed. */
  details: string[];
}

/** An event, and the row whose life it is part of. */
export interface LifeEvent {
  life: string;
  event: RowEvent;
}

/** What a step did to a row. `was` is the row as it stood before a change. */
type RowChange = Pick<RowEvent, "event" | "details"> & { row: Row; was?: Row };

/** Records what each step of an audit does to any row, telling rows apart in two ways. */
export class EventRecorder {
  /** Here a row is an ID, whatever names it has had. */
  readonly byId: LifeEvent[] = [];
  /** Here a table's row keeps its life when it is renumbered, and another row that takes its ID has a life of its own. */
  readonly byName: LifeEvent[] = [];
  /** The name that each removed row had. Only that name's return restores it. */
  private readonly gone = { byId: new Map<string, string>(), byName: new Map<string, string>() };
  /** The life that a name took over when a row was renamed to it. */
  private readonly inherited = new Map<string, string>();

  readonly visit: Visitor = ({ id: commit, date, subject }, before, after, ledger) => {
    const { path } = ledger;
    const record = (view: "byId" | "byName", life: string, { event, row, details }: RowChange): void => {
      if (event === "removed") this.gone[view].set(life, row.catalogId);
      const isBack = event === "added" && this.gone[view].get(life) === row.catalogId;
      const names = { ...tableOf(row), abi_id: row.abiId, catalog_id: row.catalogId };
      const told = { commit, date, subject, path, event: isBack ? "restored" : event, ...names, details } as const;
      this[view].push({ life, event: told });
    };
    for (const change of changesOf(before, after, "id"))
      record("byId", rowOf({ path, table: change.row.table, abi_id: change.row.abiId }), change);
    for (const change of changesOf(before, after, conductOf(ledger).knownBy))
      record("byName", this.lifeOf(change, path), change);
  };

  private lifeOf({ row, was = row }: RowChange, path: string): string {
    const nameOf = (own: Row): string => JSON.stringify([path, nameKey(own)]);
    const life = this.inherited.get(nameOf(was)) ?? nameOf(was);
    if (nameOf(was) !== nameOf(row)) this.inherited.set(nameOf(row), life);
    return life;
  }
}

export function rowOf(place: Pick<Fault, "path" | "table" | "abi_id">): string {
  return `${place.path} ${place.table ?? ""} ${place.abi_id}`;
}

function changesOf(before: readonly Row[], after: readonly Row[], knownBy: KnownBy): RowChange[] {
  const { added, changed, retired, revived, removed } = listChanges(diffRows(before, after, knownBy), knownBy);
  const arrivedWith = (row: Row): string[] =>
    row.operationKey ? [row.operationKey, ...Object.values(row.fields)] : describeFields(row);
  return [
    ...removed.map((row): RowChange => ({ event: "removed", row, details: [] })),
    ...added.map((row): RowChange => ({ event: "added", row, details: arrivedWith(row) })),
    ...changed.map((pair) => changeOf(pair.before, pair.after)),
    ...retired.map((pair): RowChange => ({ event: "retired", row: pair.after, details: [] })),
    ...revived.map((pair): RowChange => ({ event: "revived", row: pair.after, details: [] })),
  ];
}

function changeOf(was: Row, row: Row): RowChange {
  const fields = changedFields({ before: was, after: row });
  const details = fields.map(({ field, before, after }) => `${field}: ${before} => ${after}`);
  if (was.abiId !== row.abiId) details.unshift(`ID: ${was.abiId} => ${row.abiId}`);
  if (was.status !== row.status && !isPromised(row)) details.push(`status: ${was.status} => ${row.status}`);
  return { event: "changed", row, was, details };
}
