// Sentences 1 and 2 for one commit, on plain values. The oracle imports nothing from src/.
import {
  abiId,
  type Commit,
  type Habits,
  type LedgerKey,
  type Project,
  type Row,
  rowsInFile,
  type Waiver,
} from "../project.js";

/** A fault is known by the terms of its waiver. */
export interface Fault extends Waiver {
  kind: string;
  old?: Row;
  row?: Row;
  /** A waiver may also name a change by the value that is owed, and a vanished row as removed. */
  alsoAs?: Waiver;
  /** A payback as the plain change that it is, where its line is cut. */
  unpaid?: Fault;
}

export interface Account {
  rows: Row[];
  gone: (Row & { at?: Commit })[];
  owed: { kind: string; was: Row; now?: Row; faults: Fault[] }[];
  /** By name: the meaning that holds, the one that is owed, and all that there have been. */
  meanings: Record<string, { held: string; owed?: string; faults?: Fault[]; had: string[] }>;
  /** The project whose policy read the rows. */
  policy?: Project;
}

export const NOTHING: Account = { rows: [], gone: [], owed: [], meanings: {} };
export const QUESTIONS = ["renamed", "field-changed", "entry-removed", "unguarded", "revived"].map(
  (name) => `ledger/${name}`,
);

export const names = ({ name, aliases }: Row) => [name, ...aliases];
export const sameId = (a: Row, b: Row) => a.table === b.table && a.id === b.id;
export const shareName = (a: Row, b: Row) =>
  a.name === b.name || a.aliases.includes(b.name) || b.aliases.some((name) => names(a).includes(name));
const isRow = (a: Row | undefined, b: Row) => a !== undefined && sameId(a, b) && shareName(a, b);
export const promised = ({ status }: Row) => status === "active" || status === "tombstone";
export const isSame = (a: Row, b: Row) =>
  sameId(a, b) &&
  a.name === b.name &&
  a.field === b.field &&
  a.status === b.status &&
  `${a.aliases}` === `${b.aliases}`;
export const everyRow = ({ rows, gone }: Account) => [...rows, ...gone];
export const hasHad = (account: Account, row: Row) =>
  everyRow(account).some((own) => isRow(own, row) && own.field === row.field);

/** The rows that a policy guards in a project's file. In an enum an alias is an item too, and outlives an ignored name. */
export function guarded(project: Project, ledger: LedgerKey, policy = project): Row[] {
  const isIn = (name: string) => ledger === "abi" || ![...policy.ignored, ...policy.counters].includes(name);
  return (policy.listed.includes(ledger) ? rowsInFile(project, ledger) : []).flatMap((row) => {
    const [name, ...aliases] = ledger === "header" ? names(row).filter(isIn) : isIn(row.name) ? names(row) : [];
    return name ? { ...row, name, aliases } : [];
  });
}

/** The rule and the waiver of each kind of change, as the docs spell them. */
export function faultOf(kind: string, old: Row, row: Row | undefined, lost: string[] = []): Fault {
  const both = (rule: string, id: string, spell: (own: Row) => string, after = row && spell(row)) => ({
    rule: `ledger/${rule}`,
    id,
    before: spell(old),
    after,
    kind,
    old,
    row,
  });
  const inFull = (own: Row) =>
    `${own.name} = ${own.table === "abi" ? `${abiId(own.id)}; signature = fn() -> ${own.field}` : own.id}${["ops", "kinds"].includes(own.table) ? `; type = ${own.field}` : ""}`;
  if (old.table === "abi") {
    if (!row) return both("entry-removed", abiId(old.id), ({ name }) => name, "removed");
    if (kind === "reverted") return both("revived", abiId(row.id), inFull);
    if (kind === "revived") return both("revived", abiId(row.id), ({ status }) => status);
    if (kind === "renumbered" || kind === "returned")
      return both("entry-removed", abiId(old.id), ({ id }) => abiId(id));
    const parts = ({ name, field }: Row) => [
      old.name !== row.name && `${name}; op.${name}`,
      old.field !== row.field && `fn() -> ${field}`,
    ];
    return both("entry-changed", abiId(row.id), (own) => parts(own).filter(Boolean).join("; "));
  }
  const placed = ({ name, id }: Row) => `${lost[0] ?? name} = ${id}`;
  if (kind === "renumbered") return both(kind, `${old.id}`, placed);
  if (kind === "removed") return both("entry-removed", `${old.id}`, placed, "removed");
  if (kind === "unguarded" || kind === "vanished") return both("unguarded", `${old.id}`, placed, "unguarded");
  if (kind === "renamed") return both(kind, `${row.id}`, () => lost.join(", "), row.name);
  if (kind === "redefined") return both("field-changed", `${row.id}`, ({ field }) => `type = ${field}`);
  return kind === "reused" ? both(kind, `${row.id}`, ({ name }) => name) : both("revived", `${row.id}`, inFull);
}

export const unsound = (rule: string, row: Row, other = ""): Fault => ({
  rule: `ledger/${rule}`,
  id: `${row.table} ${row.id}`,
  before: row.name,
  after: other,
  kind: rule,
  row,
});

const IS_PAID = {
  renumbered: (was: Row, row: Row) => was.id === row.id,
  renamed: (was: Row, row: Row) => names(was).every((name) => names(row).includes(name)),
  redefined: (was: Row, row: Row) => was.field === row.field,
};

/** Holds a commit against an account. `sawOldRow` says whether whoever gave an ID a name had its published row in sight. */
export function step(
  account: Account,
  commit: Commit,
  ledger: LedgerKey,
  habits: Habits,
  sawOldRow: (row: Row, name: string) => boolean,
) {
  const { project } = commit;
  const [own, olds, isStrict] = [guarded(project, ledger), account.rows.filter(promised), ledger === "abi"];
  // A row that only the policy before still sees leaves the guard, and is judged one last time.
  const leaving = (account.policy ? guarded(project, ledger, account.policy) : [])
    .filter(
      (row) => !own.some((kept) => shareName(kept, row)) && olds.some((old) => shareName(old, row) || sameId(old, row)),
    )
    .map(
      (row): Row => ({
        ...row,
        status: project.listed.includes(ledger) && project.counters.includes(row.name) ? "placeholder" : "provisional",
      }),
    );
  const rows = [...own, ...leaving];
  const mayShare = habits.sharedIds && ledger === "header";

  const faults: Fault[] = [];
  const debts: { fault: Fault; debt?: Account["owed"][0]; isPaid?: boolean }[] = [];
  const differs = (kind: string, old: Row, row?: Row, lost?: string[], as = kind) => {
    const debt = account.owed.find((one) => one.kind === kind && isRow(one.now, old));
    const isPaid = debt && IS_PAID[kind](debt.was, row);
    const fault = {
      ...faultOf(isPaid ? "reverted" : as, old, row, lost),
      kind: isPaid ? `paid ${kind}` : as,
      unpaid: isPaid ? { ...faultOf(as, old, row, lost), kind: as } : undefined,
      alsoAs:
        kind === "vanished"
          ? faultOf("removed", old, row)
          : debt && !isPaid
            ? faultOf(as, debt.was, row, lost)
            : undefined,
    };
    if (kind in IS_PAID) debts.push({ fault: { ...fault, kind }, debt, isPaid });
    faults.push(fault);
    return isPaid;
  };
  const isBlind = (old: Row, row: Row) =>
    !isStrict &&
    sameId(old, row) &&
    row.status !== "placeholder" &&
    names(row).some((name) => !names(old).includes(name) && !sawOldRow(row, name));
  const compare = (old: Row, row: Row, lost: string[]) => {
    const isPaid = lost.length > 0 && differs("renamed", old, row, lost, isBlind(old, row) ? "reused" : "renamed");
    if (lost.length === 0 && isBlind(old, row)) faults.push(unsound("duplicate", row, old.name));
    if (row.status === "placeholder" && lost.length > 0) return isPaid;
    if (row.field !== old.field) differs("redefined", old, row);
    if (row.status !== old.status && row.status !== "tombstone")
      differs(row.status === "active" ? "revived" : "unguarded", old, row);
    return isPaid;
  };

  // What became of each published row? Ours are known by their IDs first, and a table's by their names.
  const movesOf = (old: Row) =>
    rows.filter(
      (row) =>
        shareName(old, row) &&
        !sameId(old, row) &&
        !(isStrict && (rows.some((now) => sameId(now, old)) || olds.some((was) => sameId(was, row)))),
    );
  const heirs = new Map<Row, Row | undefined>();
  const [paidBack, arrivals]: [Row[], [Row, Row?][]] = [[], []];
  for (const old of olds) {
    const [moves, here] = [movesOf(old), rows.filter((row) => sameId(row, old))];
    for (const row of moves)
      if (
        differs(
          "renumbered",
          old,
          row,
          names(old).filter((name) => names(row).includes(name)),
        )
      )
        paidBack.push(old);
    const heir =
      here.find(({ name }) => name === old.name) ??
      here.find((row) => shareName(row, old)) ??
      moves[0] ??
      here.find((row) => !olds.some((was) => movesOf(was).includes(row) || isRow(was, row)));
    heirs.set(old, heir);
    if (
      heir &&
      !compare(
        old,
        heir,
        names(old).filter((name) => ![...here, ...moves].flatMap(names).includes(name)),
      )
    )
      arrivals.push([heir, old]);
    const isTableGone = !rows.some(({ table }) => table === old.table);
    if (!heir && (isTableGone || isStrict || !habits.removal)) differs(isTableGone ? "vanished" : "removed", old);
  }

  // Is each other row new? If its ID was given out before, it must be the row that last had it.
  const [standing, gone] = [olds.filter((old) => !paidBack.includes(old)), [...account.gone, ...paidBack]];
  const isOld = (row: Row) =>
    [...heirs.values()].includes(row) ||
    olds.some((old) => movesOf(old).includes(row)) ||
    account.rows.some((old) => isSame(old, row)) ||
    names(row).every((name) => olds.some((old) => sameId(old, row) && names(old).includes(name)));
  const echoes: [Row, Row][] = [];
  for (const row of rows.filter((one) => !isOld(one) && one.status !== "placeholder")) {
    const holder = standing.find(
      (old) => sameId(old, row) && rows.some((now) => sameId(now, old) && names(now).includes(old.name)),
    );
    const owed = holder ? undefined : account.owed.find((debt) => isRow(debt.was, row))?.was;
    const earlier = standing.some((old) => sameId(old, row)) ? [] : gone.filter((old) => sameId(old, row));
    const last = owed ?? ((mayShare && earlier.findLast((old) => shareName(old, row))) || earlier.at(-1));
    if (holder && isBlind(holder, row)) faults.push(unsound("duplicate", row, holder.name));
    if (last && !shareName(last, row)) differs("renamed", { ...last }, row, [], "reused");
    else if (!owed) arrivals.push([row]);
    if (last && shareName(last, row) && !isSame(last, row))
      echoes.push([last, row]) &&
        compare(
          last,
          row,
          names(last).filter((name) => !names(row).includes(name)),
        );
    const isNewId = !everyRow(account).some((old) => sameId(old, row));
    if (isStrict && isNewId && account.policy && row.status === "tombstone") faults.push(unsound("born-retired", row));
    if (isStrict && isNewId && everyRow(account).some(({ id }) => id > row.id))
      faults.push(unsound("out-of-order", row, `${Math.max(...everyRow(account).map(({ id }) => id))}`));
  }
  for (const [row, old] of arrivals.filter(([one]) => promised(one))) {
    const gained = names(row).filter(
      (name) => !(old && names(old).includes(name)) && !standing.flatMap(names).includes(name),
    );
    const last = gained
      .map((name) => gone.findLast((was) => names(was).includes(name)))
      .find((was) => was && was.id !== row.id);
    if (last) faults.push(faultOf("returned", last, row));
  }
  const isPublished = (row: Row) =>
    names(row).every((name) => account.rows.some((old) => sameId(old, row) && names(old).includes(name)));
  // In an enum, names that come to an ID together are synonyms if their table has some, or has no published rows.
  const areSynonyms = (row: Row, other: Row) => {
    const table = account.rows.filter((old) => old.table === row.table);
    const had = everyRow(account).filter((old) => sameId(old, row));
    if (table.length === 0)
      return had.length === 0 || [row, other].every((one) => had.flatMap(names).includes(one.name));
    return !table.some((old) => sameId(old, row)) && new Set(table.map(({ id }) => id)).size < table.length;
  };
  for (const row of mayShare ? [] : own) {
    const [first] = own
      .filter((other) => sameId(other, row))
      .sort((a, b) => Number(isPublished(b)) - Number(isPublished(a)));
    if (first !== row && !isPublished(row) && !(ledger === "header" && areSynonyms(row, first)))
      faults.push(unsound("duplicate", row, first.name));
  }

  const meanings = structuredClone(account.meanings);
  const changedMeanings: Fault[] = [];
  for (const [name, meaning] of Object.entries(meanings)) {
    const row = own.find((one) => one.name === name && one.status === "active");
    // Whoever brings an entry back answers for any fault in it.
    if (!row) meaning.held = meaning.owed ?? meaning.held;
    else if (row.meaning === meaning.owed) Object.assign(meaning, { held: row.meaning, owed: undefined });
    else if (row.meaning !== meaning.held)
      changedMeanings.push({
        rule: "catalog/meaning-changed",
        id: name,
        before: meaning.held,
        after: row.meaning,
        kind: "meaning",
        alsoAs: meaning.owed && { rule: "catalog/meaning-changed", id: name, before: meaning.owed, after: row.meaning },
        row: account.rows.find((old) => old.name === name) ?? account.gone.find((old) => old.name === name) ?? row,
      });
  }

  /** The account once the commit has landed. */
  function after(isAccepted: (fault: Fault) => boolean): Account {
    let { owed } = account;
    for (const { fault, debt, isPaid } of debts) {
      if (isPaid || isAccepted(fault)) owed = owed.filter((one) => one !== debt);
      else if (debt) owed = owed.map((one) => (one === debt ? { ...one, faults: [...one.faults, fault] } : one));
      else owed = [...owed, { kind: fault.kind, was: fault.old, now: fault.row, faults: [fault] }];
    }
    const follow = (now?: Row) =>
      now &&
      [now, heirs.get(olds.find((old) => isRow(old, now)))].find((heir) =>
        own.some((row) => isRow(heir, row) && promised(row)),
      );
    for (const fault of changedMeanings)
      Object.assign(meanings[fault.id], {
        held: fault.after,
        had: [...meanings[fault.id].had, fault.before],
        faults: [...((meanings[fault.id].owed && meanings[fault.id].faults) || []), { ...fault, row: undefined }],
        owed: isAccepted(fault) ? undefined : (meanings[fault.id].owed ?? fault.before),
      });
    for (const { name, meaning } of isStrict ? own.filter(({ status }) => status === "active") : []) {
      meanings[name] = { ...meanings[name], held: meaning, had: [...(meanings[name]?.had ?? []), meaning] };
    }
    const left = olds.filter(
      (old) =>
        !own.some((row) => isSame(row, old)) &&
        !(heirs.get(old)?.status === "placeholder" && isRow(old, heirs.get(old))),
    );
    return {
      rows: own,
      gone: [...account.gone, ...[...left, ...echoes.map(([last]) => last)].map((row) => ({ ...row, at: commit }))],
      owed: owed.map((debt) => ({ ...debt, now: follow(debt.now) })),
      meanings,
      policy: project.listed.includes(ledger) ? project : account.policy,
    };
  }
  return { faults: [...faults, ...changedMeanings], rows, heirs, after };
}
