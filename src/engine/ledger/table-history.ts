import type { Ledger } from "./model.js";
import { namesOf, type TableRow } from "./table.js";
import type { TableChanges } from "./table-changes.js";

/** What a table file's earlier versions have given out, beyond the rows that it has now. */
export class TableHistory {
  private readonly tables = new Map<string, TablePast>();
  /** From a name that a table no longer has, to the one that it has now. */
  private readonly renamed = new Map<string, string>();

  /** Whether some version had a table of this name. */
  knows(table: string): boolean {
    return this.tables.has(table);
  }

  nameToday(table: string): string {
    return this.renamed.get(table) ?? table;
  }

  /** The names that an ID last had, if no row has it any more. */
  formerNames(table: string, id: string): readonly string[] | undefined {
    return this.tables.get(table)?.vacated.get(id);
  }

  /** The IDs that a row once had, and none has any more. */
  vacatedIds(table: string): string[] {
    return [...(this.tables.get(table)?.vacated.keys() ?? [])];
  }

  /** The IDs from which a name was moved without leave, oldest first. Going back to one of them is a repair. */
  formerIds(table: string, name: string): readonly string[] {
    return this.tables.get(table)?.moved.get(name) ?? [];
  }

  /** Whether some version had this name under this ID. */
  hasHeld({ table, abiId, catalogId }: TableRow): boolean {
    return this.tables.get(table)?.held.has(`${abiId} ${catalogId}`) ?? false;
  }

  /** Takes in the next published version. A renumbering that `isAgreed` is for good, and cannot be repaired. */
  record(changes: TableChanges, isAgreed: (row: TableRow) => boolean): void {
    for (const [before, after] of changes.renamedTables) this.rename(before, after);
    for (const { before, after, name } of changes.renumbered) {
      const earlier = isAgreed(before) ? [] : [...this.formerIds(after.table, name), before.abiId];
      this.pastOf(after.table).moved.set(copy(name), earlier.map(copy));
    }
    for (const { after, name } of changes.repaired) {
      const earlier = this.formerIds(after.table, name);
      this.pastOf(after.table).moved.set(copy(name), earlier.slice(0, earlier.indexOf(after.abiId)));
    }
    for (const row of changes.removed) this.pastOf(row.table).moved.delete(row.catalogId);
    for (const { table, id, names } of changes.vacated) this.pastOf(table).vacated.set(copy(id), names.map(copy));
    for (const row of changes.arrived) {
      const { held, vacated } = this.pastOf(row.table);
      for (const name of namesOf(row)) held.add(copy(`${row.abiId} ${name}`));
      if (row.standing !== "placeholder") vacated.delete(row.abiId);
    }
  }

  private rename(before: string, after: string): void {
    this.tables.set(after, this.pastOf(before));
    for (const [old, name] of this.renamed) if (name === before) this.renamed.set(old, after);
    this.renamed.set(before, after);
    this.renamed.delete(after);
  }

  private pastOf(table: string): TablePast {
    const past = this.tables.get(table) ?? { vacated: new Map(), moved: new Map(), held: new Set() };
    this.tables.set(table, past);
    return past;
  }
}

interface TablePast {
  vacated: Map<string, readonly string[]>;
  moved: Map<string, readonly string[]>;
  held: Set<string>;
}

/** A name may be a slice of its file's text, and would keep all of that in memory. */
function copy(text: string): string {
  return structuredClone(text);
}

/** The published rows of a table file, with all that went before them. */
export interface PublishedTables extends Ledger {
  history: TableHistory;
}

export function historyOf(ledger: Ledger | undefined): TableHistory | undefined {
  return (ledger as Partial<PublishedTables> | undefined)?.history;
}
