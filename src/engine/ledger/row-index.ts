import { groupBy } from "../../core/group.js";
import { once } from "../../core/memo.js";
import { namesOf, type Row } from "./model.js";

/** Finds rows by ID or by name within a table, in their order. Each half is built on first use. */
export class RowIndex {
  private readonly byId = once(() => groupBy(this.rows, ({ abiId }) => abiId));
  private readonly byName = once(() => {
    const found = new Map<string, Row[]>();
    for (const row of this.rows) {
      for (const name of namesOf(row)) found.get(name)?.push(row) ?? found.set(name, [row]);
    }
    return found;
  });

  constructor(readonly rows: readonly Row[]) {}

  /** The rows that have this row's ID. */
  at({ table, abiId }: Row): Row[] {
    return (this.byId().get(abiId) ?? []).filter((row) => row.table === table);
  }

  named({ table }: Row, name: string): Row[] {
    return (this.byName().get(name) ?? []).filter((row) => row.table === table);
  }

  /** The rows whose ID or one of whose names another has too, perhaps in another table. */
  crowded(): Row[] {
    const groups = [...this.byId().values(), ...this.byName().values()].filter((rows) => rows.length > 1);
    const found = new Set(groups.flat());
    return found.size === 0 ? [] : this.rows.filter((row) => found.has(row));
  }

  /** Whether a name stands at this row's ID. */
  hasAt(row: Row, name: string): boolean {
    return this.at(row).some((other) => namesOf(other).includes(name));
  }
}
