import { groupBy } from "../../core/group.js";
import { byText, memoize } from "../../core/memo.js";
import { namesOf, type Row } from "./model.js";

const NONE: readonly Row[] = [];

export type Tables = ReadonlyMap<string, readonly Row[]>;

/** A version's rows by table. Each step asks several times, so it is worked out once for each list. */
export const tablesOf = memoize((rows: readonly Row[]): Tables => groupBy(rows, ({ table }) => table));

/** Finds rows by ID or by name within a table, in their order. Each part is built on first use. */
export class RowIndex {
  private readonly byId = byText((table) => groupBy(this.inTable(table), ({ abiId }) => abiId));
  private readonly byName = byText((table) => {
    const found = new Map<string, Row[]>();
    for (const row of this.inTable(table)) {
      for (const name of namesOf(row)) found.get(name)?.push(row) ?? found.set(name, [row]);
    }
    return found;
  });
  private readonly ranges = byText((table) => this.inTable(table).filter(({ reserves }) => reserves));

  constructor(readonly rows: readonly Row[]) {}

  inTable(table: string): readonly Row[] {
    return tablesOf(this.rows).get(table) ?? NONE;
  }

  /** The rows that have this row's ID. */
  at({ table, abiId }: Row): readonly Row[] {
    return this.byId(table).get(abiId) ?? NONE;
  }

  named({ table }: Row, name: string): readonly Row[] {
    return this.byName(table).get(name) ?? NONE;
  }

  /** The range that keeps this row's ID from use. */
  reserving({ table, abiId }: Row): Row | undefined {
    const id = Number(abiId);
    return this.ranges(table).find(({ reserves: [first, last] = [0, -1] }) => first <= id && id <= last);
  }

  /** The rows whose ID or one of whose names another has too. */
  crowded(): Row[] {
    const found = new Set<Row>();
    const claim = (holders: Map<string, Row>, key: string, row: Row): void => {
      const holder = holders.get(key);
      if (holder) found.add(holder).add(row);
      else holders.set(key, row);
    };
    for (const rows of tablesOf(this.rows).values()) {
      const [ids, names] = [new Map<string, Row>(), new Map<string, Row>()];
      for (const row of rows) {
        claim(ids, row.abiId, row);
        for (const name of namesOf(row)) claim(names, name, row);
      }
    }
    return found.size === 0 ? [] : this.rows.filter((row) => found.has(row));
  }

  /** Whether a name stands at this row's ID. */
  hasAt(row: Row, name: string): boolean {
    return this.named(row, name).some(({ abiId }) => abiId === row.abiId);
  }
}
