import { faultKey, type Problem } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { once } from "../../core/memo.js";
import { compareAbiIds } from "./abi-id.js";
import type { Conduct } from "./conduct.js";
import { type Change, diffRows, gainedNames, involvedRows, type PairChange, sharedPrefix } from "./diff.js";
import {
  bindingOf,
  isGroup,
  isHeld,
  isPromised,
  namesOf,
  placeKey,
  type Row,
  sameFields,
  sameRow,
  sharesName,
} from "./model.js";
import { inTables, renamedTables, returnedTables } from "./pairing.js";
import { withRooms } from "./room.js";
import { RowIndex, tablesOf } from "./row-index.js";

/** What an unaccepted fault took from a row. `now` is what that row has become, unless it is gone or promises nothing. */
interface Debt {
  kind: Change["kind"];
  was: Row;
  now: Row | undefined;
  faults: readonly Problem[];
}

/** Whether a row has again what a fault of each kind took from it. */
const IS_PAID: Partial<Record<Change["kind"], (was: Row, row: Row) => boolean>> = {
  renumbered: (was, row) => was.abiId === row.abiId,
  renamed: (was, row) => namesOf(was).every((name) => namesOf(row).includes(name)),
  redefined: sameFields,
  varied: sameFields,
};

/** An account as plain data, with its lists of rows in some other form. */
export type PlainAccount<List> = readonly [
  rows: List,
  former: List,
  debts: readonly Debt[],
  formerTables: ReadonlyMap<string, string>,
];

/** What one line calls its tables. */
export interface TableNames {
  all: ReadonlySet<string>;
  /** From a name that a table once had to the one that it has now. */
  former: ReadonlyMap<string, string>;
}

/** What one line of published commits has given out of a ledger. It never changes: each step gives a new one. */
export class Account {
  static readonly EMPTY = new Account([], new RowIndex([]), [], new Map());

  readonly tableNames = once(
    (): TableNames => ({ all: new Set(tablesOf(this.given().rows).keys()), former: this.formerTables }),
  );
  private readonly given = once(() => new RowIndex(this.all()));
  private readonly bindings = once(() => new Set(this.all().map(bindingOf)));
  private readonly current = once(() => new RowIndex(this.rows));
  private readonly debtsByPlace = once(() => groupBy(this.debts, ({ now }) => now && placeKey(now)));
  private readonly owedRows = once(() => new RowIndex(this.debts.map(({ was }) => was)));
  private readonly owedKeys = once(
    () => new Set(this.debts.flatMap(({ now, faults }) => (now ? faults.map(faultKey) : []))),
  );

  private constructor(
    readonly rows: readonly Row[],
    /** Each promised row that it has had and no longer has just so, oldest first. */
    private readonly former: RowIndex,
    private readonly debts: readonly Debt[],
    /** From a name that a table once had to the one that it has now. */
    readonly formerTables: ReadonlyMap<string, string>,
  ) {}

  /** An account with no past. */
  static of(rows: readonly Row[]): Account {
    return Account.EMPTY.after(rows, [], new Map());
  }

  static fromPlain<List>([rows, former, ...rest]: PlainAccount<List>, unpack: (list: List) => readonly Row[]): Account {
    return new Account(unpack(rows), new RowIndex(unpack(former)), ...rest);
  }

  toPlain<List>(pack: (rows: readonly Row[]) => List): PlainAccount<List> {
    return [pack(this.rows), pack(this.former.rows), this.debts, this.formerTables];
  }

  isEmpty(): boolean {
    return this.rows.length + this.former.rows.length === 0;
  }

  /** Every row that it has ever had, but for placeholders. Today's come first. */
  all(): Row[] {
    return [...this.rows.filter(({ status }) => status !== "placeholder"), ...this.former.rows];
  }

  /** The promised rows whose IDs and names no row has any more. */
  removed(): Row[] {
    const current = this.current();
    return this.former.rows.filter((row) => current.at(row).length + current.named(row, row.catalogId).length === 0);
  }

  /** The promised row with the highest number that a table has ever had. */
  highest(table: string): Row | undefined {
    const counts = (row: Row): boolean => isPromised(row) && !isHeld(row);
    return highestOf(this.current().inTable(table).concat(this.former.inTable(table)).filter(counts));
  }

  /** Whether it has had this row: the same ID and fields, under one of its names, retired or not. */
  hasHad(row: Row): boolean {
    // Two lines may have come to give one name to different groups.
    if (isGroup(row.table) && !this.hasHadName(row, row.catalogId) && this.bindings().has(bindingOf(row))) return true;
    return this.given()
      .at(row)
      .some((own) => isCalledAlike(own, row) && own.operationKey === row.operationKey && sameFields(own, row));
  }

  /** Whether it has had a name under this row's ID. */
  hasHadName(row: Row, name: string): boolean {
    return this.given().hasAt(row, name);
  }

  hasHadId(row: Row): boolean {
    return this.given().at(row).length > 0;
  }

  hasTable(table: string): boolean {
    return this.current().inTable(table).length > 0;
  }

  /** What it calls a table that it may once have known by another name. */
  nameOf(table: string): string {
    return this.formerTables.get(table) ?? table;
  }

  /** Its promised row that has this one's ID and name today, though their table may have been renamed since. */
  rowLike(row: Row): Row | undefined {
    const table = this.nameOf(row.table);
    return this.current()
      .at({ ...row, table })
      .find((own) => isPromised(own) && namesOf(own).includes(row.catalogId));
  }

  /** Whether a row that it still has lacks what the fault with this key took. */
  owes(key: string): boolean {
    return this.owedKeys().has(key);
  }

  /** The range by which it keeps from use an ID that it never gave out. */
  reserving(row: Row): Row | undefined {
    return this.hasHadId(row) ? undefined : this.current().reserving(row);
  }

  /**
   * The row to which it gave the ID or a name of a row that another line has. If both lines have had one row with that
   * ID or name, or the other line's `past` has had any, they only differ in what became of it. Each line's own past
   * judges that.
   */
  rivalOf(row: Row, other: Account, past = Account.EMPTY): Row | undefined {
    // With no name, it is the ID that is looked for.
    for (const name of [undefined, ...namesOf(row)]) {
      const [group = [], known = []] = [this, past].map(({ given }) =>
        name ? given().named(row, name) : given().at(row),
      );
      const isShared = (own: Row): boolean => other.hasHad(own) && (!name || other.hasHadName(own, name));
      if (group.length > 0 && known.length === 0 && !group.some(isShared)) return group[0];
    }
    return undefined;
  }

  /** The account, with each table under the name that a version gives it. */
  facing(rows: readonly Row[]): Account {
    const isExtended = sharedPrefix(this.rows, rows) === this.rows.length;
    const renamed = isExtended ? this : this.renaming(renamedTables(this.rows, rows));
    return this.former.rows.length === 0
      ? renamed
      : renamed.renaming(returnedTables(renamed.former.rows, renamed.rows, rows));
  }

  /** What it has given out of some tables, which it may know by later names. */
  within(tables: readonly string[]): Account {
    const names = [...new Set(tables.flatMap((table) => [table, this.nameOf(table)]))];
    const rowsIn = (index: RowIndex): Row[] => names.flatMap((table) => index.inTable(table));
    return new Account(rowsIn(this.current()), new RowIndex(rowsIn(this.former)), [], new Map());
  }

  /**
   * The account, with each table under the name that another line gives it. Either may have renamed it. If only some
   * tables are `asked` about, by those names, the others may be left out.
   */
  namedAs(other: Account, asked?: readonly string[]): Account {
    return this.formerTables.size + other.formerTables.size === 0 ? this : this.withNames(other.tableNames(), asked);
  }

  withNames({ all: theirs, former }: TableNames, asked?: readonly string[]): Account {
    const own = this.tableNames().all;
    const names = new Map<string, string>();
    for (const [old, today] of [...[...own].map((table) => [table, table] as const), ...this.formerTables]) {
      const there = theirs.has(old) ? old : former.get(old);
      if (there !== undefined && !theirs.has(today) && !own.has(there)) names.set(today, there);
    }
    if (!asked || names.size === 0) return this.renaming(names);
    const renamed = [...names].flatMap(([today, there]) => (asked.includes(there) ? today : []));
    return this.within([...asked, ...renamed]).renaming(names);
  }

  /** How a version differs from it. Call it on the account that is `facing` that version. */
  changes(rows: readonly Row[], conduct: Conduct): Change[] {
    const [olds, news] = involvedRows(this.rows, rows);
    if (olds.length + this.former.rows.length === 0) return diffRows([], news, conduct.knownBy);
    const was = new RowIndex(olds);
    const tables = once(() => tablesOf(rows));
    const now = new RowIndex(news);
    const found = diffRows(olds.filter(isPromised), news, conduct.knownBy)
      .filter(({ before, after }) => before || !was.at(after).some((old) => sameRow(old, after)))
      .map(
        (change): Change =>
          change.after || tables().has(change.before.table) ? change : { ...change, kind: "vanished" },
      )
      .map((change) => this.withDebt(change));

    // A row that takes the ID or the name of one that this step breaks is part of that break.
    const paidBack = found.flatMap(({ kind, before, isPayback }) => (kind === "renumbered" && isPayback ? before : []));
    const standing = new RowIndex(olds.filter((row) => isPromised(row) && !paidBack.includes(row)));
    const gone = paidBack.length > 0 ? new RowIndex([...this.former.rows, ...paidBack]) : this.former;
    const rooms = olds.filter(({ status, size }) => status === "placeholder" && size);
    return withRooms(found, rooms, this.current(), new RowIndex(rows)).flatMap((change): Change[] => {
      const { kind, after, isPayback } = change;
      if (!after || isPayback || after.status === "placeholder") return [change];
      if (kind === "renamed" || kind === "aliased") return [change, ...returnedNames(change, standing, gone)];
      if (kind !== "added") return [change];
      const [holder] = standing.at(after).filter((old) => now.hasAt(old, old.catalogId));
      if (holder) return [change, { kind: "aliased", before: holder, after }, ...returnedNames(change, standing, gone)];
      // It pays back what a fault took from this ID, whatever has become of the row that the fault left there.
      const owed = this.owedRows()
        .at(after)
        .find((was) => sharesName(was, after));
      const earlier = owed ? [owed] : standing.at(after).length > 0 ? [] : gone.at(after);
      const last = earlier.at(-1);
      // An earlier holder of an ID was a synonym of the last one only if both come back.
      const mayShare =
        conduct.sharesIds === "as synonyms" ? last && now.hasAt(last, last.catalogId) : conduct.sharesIds !== "never";
      const before = (mayShare && earlier.findLast((old) => sharesName(old, after))) || last;
      if (before && !sharesName(before, after)) return [change, { kind: "reused", before, after }];
      // A row that comes back is held against what it was.
      const since = before ? diffRows([before], [after], conduct.knownBy) : [];
      return [change, ...since, ...(owed ? [] : returnedNames(change, standing, gone))];
    });
  }

  /** The account once a version with these `changes` has landed. What an `unaccepted` one took is owed. */
  after(rows: readonly Row[], changes: readonly Change[], unaccepted: ReadonlyMap<Change, Problem>): Account {
    const steps = changes.filter(({ kind }) => kind !== "reused" && kind !== "returned" && kind !== "added");
    const [now, stepsAt] = [new RowIndex(rows), groupBy(steps, ({ before }) => before && placeKey(before))];
    const heirOf = (row: Row): Row | undefined => {
      const step = stepsAt.get(placeKey(row))?.find(({ before }) => before && isSameRow(before, row));
      return [row, step?.after].find(
        (heir) => heir && now.at(heir).some((own) => isSameRow(own, heir) && isPromised(own)),
      );
    };
    const debts = this.debtsAfter(changes, unaccepted).map((debt) => {
      const heir = steps.length > 0 && debt.now ? heirOf(debt.now) : debt.now;
      return heir === debt.now ? debt : { ...debt, now: heir };
    });
    // The ID of a row that turns out to be a placeholder was never given out.
    const left = steps.flatMap(({ kind, before, after }) =>
      kind === "unguarded" && after?.status === "placeholder" ? [] : (before ?? []),
    );
    return new Account(rows, this.formerWith(new Set(left)), debts, this.formerTables);
  }

  /** The account, owing nothing for the faults that have been accepted since they landed. */
  settling(isAccepted: (fault: Problem) => boolean): Account {
    const debts = this.debts.filter(({ faults }) => !faults.some(isAccepted));
    return debts.length === this.debts.length ? this : new Account(this.rows, this.former, debts, this.formerTables);
  }

  /** The account, with these rows in place of any that share their IDs or names. */
  adopting(rows: readonly Row[]): Account {
    const adopted = new RowIndex(rows);
    const isReplaced = (row: Row): boolean =>
      adopted.at(row).length > 0 || adopted.named(row, row.catalogId).length > 0;
    const kept = this.rows.filter((row) => !isReplaced(row));
    return new Account(
      [...kept, ...rows],
      this.formerWith(this.rows.filter(isReplaced)),
      this.debts,
      this.formerTables,
    );
  }

  /** The account, with the rows of another line whose IDs and names are new to it. */
  with(line: Account): Account {
    const { rows, former } = line.namedAs(this);
    const isNew = (row: Row): boolean => isPromised(row) && !this.rivalOf(row, Account.EMPTY);
    return new Account(
      [...this.rows, ...rows.filter(isNew)],
      this.formerWith(former.rows.filter(isNew)),
      this.debts,
      this.formerTables,
    );
  }

  /** A fault starts a debt or adds to one. A payback, or an accepted change, ends it. */
  private debtsAfter(changes: readonly Change[], unaccepted: ReadonlyMap<Change, Problem>): Debt[] {
    const fates = new Map<Debt, Debt | undefined>();
    const arisen: Debt[] = [];
    for (const change of changes) {
      const { before, after, isPayback, owed } = change;
      // Giving an ID away takes its name from it.
      const kind = change.kind === "reused" ? "renamed" : change.kind;
      if (!before || !(kind in IS_PAID)) continue;
      const fault = isPayback ? undefined : unaccepted.get(change);
      const debt = this.debtsOf(before).find((own) => own.was === owed && own.kind === kind);
      const standing = debt && (fates.has(debt) ? fates.get(debt) : debt);
      if (standing) fates.set(debt, fault && { ...standing, faults: [...standing.faults, fault] });
      else if (fault) arisen.push({ kind, was: before, now: after, faults: [fault] });
    }
    return [...this.debts.flatMap((debt) => (fates.has(debt) ? (fates.get(debt) ?? []) : debt)), ...arisen];
  }

  /** Those of a row that it has today. */
  private debtsOf(row: Row): Debt[] {
    const atId = this.debts.length > 0 ? this.debtsByPlace().get(placeKey(row)) : undefined;
    return atId?.filter(({ now }) => now && isSameRow(now, row)) ?? [];
  }

  /** Tells a change what the row's first fault of its kind took, and whether it gives that back. */
  private withDebt(change: Change): Change {
    const { kind, before, after } = change;
    const debt = before && this.debtsOf(before).find((own) => own.kind === kind);
    return debt && after ? { ...change, owed: debt.was, isPayback: IS_PAID[kind]?.(debt.was, after) } : change;
  }

  private formerWith(rows: Iterable<Row>): RowIndex {
    const left = [...rows].filter(isPromised);
    // A name may be a slice of its file's text, and would keep all of that in memory.
    return left.length > 0 ? new RowIndex([...this.former.rows, ...structuredClone(left)]) : this.former;
  }

  private renaming(names: ReadonlyMap<string, string>): Account {
    if (names.size === 0) return this;
    const renamed = (row: Row): Row => inTables([row], names)[0] as Row;
    return new Account(
      inTables(this.rows, names),
      new RowIndex(inTables(this.former.rows, names)),
      this.debts.map((debt) => ({ ...debt, was: renamed(debt.was), now: debt.now && renamed(debt.now) })),
      new Map([
        ...[...this.formerTables].map(([old, table]) => [old, names.get(table) ?? table] as const),
        ...[...names].filter(([old]) => !old.includes("\n")),
      ]),
    );
  }
}

export function highestOf(rows: readonly Row[]): Row | undefined {
  return rows.reduce((top, row) => (top && compareAbiIds(row.abiId, top.abiId) <= 0 ? top : row), rows[0]);
}

/** The names that a row gains, which no row has now, and which last stood under another ID. */
function returnedNames({ before, after }: Change, standing: RowIndex, gone: RowIndex): PairChange[] {
  if (!after || !isPromised(after)) return [];
  for (const name of gainedNames({ before, after })) {
    const last = standing.named(after, name).length > 0 ? undefined : gone.named(after, name).at(-1);
    if (last && last.abiId !== after.abiId) return [{ kind: "returned", before: last, after, names: [name] }];
  }
  return [];
}

function isSameRow(one: Row, other: Row): boolean {
  return one.abiId === other.abiId && one.table === other.table && sharesName(one, other);
}

/** Whether two rows share a name that people call them by, which a key is not. */
function isCalledAlike({ catalogId, aliases }: Row, other: Row): boolean {
  return [catalogId, ...aliases].some((name) => name === other.catalogId || other.aliases.includes(name));
}
