import { memoize, once } from "../../core/memo.js";
import { isCopy, type Row } from "../ledger/model.js";

/** A list of rows, as the start and the end of each run in a pool: `0, 3, 9, 10` stands for the rows 0, 1, 2 and 9. */
export type Runs = Uint32Array;

/** Holds each row of many versions once, so that a version takes only the room of what tells it from the others. */
export class RowPool {
  private readonly places = new Map<Row, number>();
  private readonly namesakes = once(() => new Map(this.rows.map((row, place) => [keyOf(row), place])));

  constructor(readonly rows: Row[] = []) {}

  readonly pack = memoize((rows: readonly Row[]): Runs => {
    const runs: number[] = [];
    for (const row of rows) {
      const end = runs.at(-1) ?? 0;
      const place = isCopy(this.rows[end], row) ? end : this.placeOf(row);
      if (place === end && runs.length > 0) runs[runs.length - 1] = end + 1;
      else runs.push(place, place + 1);
    }
    return Uint32Array.from(runs);
  });

  readonly unpack = memoize((runs: Runs): readonly Row[] => {
    const rows: Row[] = [];
    for (let n = 0; n < runs.length; n += 2)
      for (let place = runs[n] as number; place < (runs[n + 1] as number); place++) rows.push(this.rows[place] as Row);
    return rows;
  });

  private placeOf(row: Row): number {
    let place = this.places.get(row) ?? this.namesakes().get(keyOf(row)) ?? -1;
    if (!isCopy(this.rows[place], row)) {
      place = this.rows.push(row) - 1;
      this.namesakes().set(keyOf(row), place);
    }
    this.places.set(row, place);
    return place;
  }
}

function keyOf({ table, abiId, catalogId }: Row): string {
  return `${table} ${abiId} ${catalogId}`;
}
