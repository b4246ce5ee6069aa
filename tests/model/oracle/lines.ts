// Which commits are published, what each must keep, and sentences 3 and 4.
import type { Commit, Habits, LedgerKey, Row, Waiver } from "../project.js";
import {
  type Account,
  everyRow,
  type Fault,
  faultOf,
  guarded,
  hasHad,
  isSame,
  NOTHING,
  names,
  promised,
  QUESTIONS,
  sameId,
  shareName,
  step,
  unsound,
} from "./account.js";

export interface Refs {
  main: Commit;
  /** In the order of their names, with one that is being pushed last. */
  releases: { name: string; commit: Commit }[];
}

export const lineOf = (tip: Commit | undefined): Commit[] => (tip ? [...lineOf(tip.parents[0]), tip] : []);
export const termsOf = ({ rule, id, before, after }: Waiver) => [rule, id, before, after].join("|");
export const isWaived = (fault: Fault, waivers: Waiver[]) =>
  [fault, fault.alsoAs ?? fault].some((terms) => waivers.map(termsOf).includes(termsOf(terms)));
export const isQuestion = ({ rule, old, row }: Fault) => QUESTIONS.includes(rule) && (old ?? row).table !== "abi";

/** One ledger's history, as a policy judges it. */
export function historyOf({ main, releases }: Refs, ledger: LedgerKey, habits: Habits, judging: Commit) {
  const tips = [main, ...releases.map(({ commit }) => commit)];
  const [onMain, published] = [new Set(lineOf(main)), new Set(tips.flatMap(lineOf))];
  const isLanded = (commit: Commit) => tips.some((tip) => tip.ancestors.has(commit));
  const isForgiven = (commit: Commit) => Boolean(judging.project.start?.ancestors.has(commit));

  /** The newest commits that a commit descends from, of those that are published, or have landed if it has not. */
  function basesOf(commit: Commit) {
    const isBase = isLanded(commit) ? (one: Commit) => published.has(one) : isLanded;
    const nearest = (one: Commit): Commit[] => [
      ...new Set(one.parents.flatMap((parent) => (isBase(parent) ? parent : nearest(parent)))),
    ];
    const newest = (all: Commit[]) =>
      all.filter((one) => !all.some((other) => other !== one && other.ancestors.has(one)));
    const found = nearest(commit);
    return [
      ...new Set([
        ...(published.has(commit) ? commit.parents.slice(0, 1) : newest(found.filter((one) => onMain.has(one)))),
        ...newest(found),
      ]),
    ];
  }

  /** Where there are several, the first has the say, and the others add the rows that are new to it. */
  function pastOf(commit: Commit): Account {
    let [account = NOTHING, ...others] = basesOf(commit).map(accountOf);
    for (const other of others) {
      const isNew = (row: Row) =>
        promised(row) && !everyRow(account).some((own) => sameId(own, row) || shareName(own, row));
      const [rows, gone] = [
        other.rows.filter(isNew),
        other.gone.filter(isNew).map((row) => ({ ...row, at: undefined })),
      ];
      const entries = other.rows.filter(
        (row) =>
          row.status === "active" &&
          [...rows, ...gone].some(({ name }) => name === row.name) &&
          other.meanings[row.name],
      );
      const meanings = Object.fromEntries(
        entries.map(({ name }) => [name, { held: other.meanings[name].held, had: [] }]),
      );
      account = {
        ...account,
        rows: [...account.rows, ...rows],
        gone: [...account.gone, ...gone],
        meanings: { ...meanings, ...account.meanings },
      };
    }
    return account;
  }

  /** A fault whose waiver has landed since is owed no longer. */
  function settled(account: Account, commit: Commit, base: Commit | undefined): Account {
    const landed = [...(base?.project.waivers ?? []), ...(published.has(commit) ? [] : judging.project.waivers)];
    const isOpen = ({ faults = [] }: { faults?: Fault[] }) => !faults.some((fault) => isWaived(fault, landed));
    const meanings = Object.entries(account.meanings).map(([name, one]) => [
      name,
      isOpen(one) ? one : { ...one, owed: undefined },
    ]);
    return { ...account, owed: account.owed.filter(isOpen), meanings: Object.fromEntries(meanings) };
  }

  const stepOf = remembered((commit: Commit, handed = pastOf(commit), base = basesOf(commit)[0]) => {
    const account = settled(handed, commit, base);
    const namesAt = (one: Commit, row: Row) =>
      [one.project.listed.includes(ledger) ? one.project : undefined, account.policy]
        .flatMap((policy) => (policy ? guarded(one.project, ledger, policy) : []))
        .filter((own) => sameId(own, row))
        .flatMap(names);
    const sawOldRow = (row: Row, name: string, one = commit): boolean => {
      const isGiven = (other: string) =>
        everyRow(account).some((own) => sameId(own, row) && names(own).includes(other));
      const holders = one.parents.filter((parent) => namesAt(parent, row).includes(name));
      if (isGiven(name) || holders.length > 0)
        return isGiven(name) || holders.some((parent) => sawOldRow(row, name, parent));
      return (
        namesAt(one, row).some(isGiven) ||
        one.parents.some((parent) => namesAt(parent, row).some((earlier) => sawOldRow(row, earlier, parent)))
      );
    };
    const isStraight = commit.parents.length < 2 && (published.has(commit) || published.has(commit.parents[0]));
    const result = step(account, commit, ledger, habits, (row, name) => isStraight || sawOldRow(row, name));
    // A new start asks about each removed row that it passes.
    const [start, earlier] = [commit.project.start, account.policy?.start];
    const isRemoved = (row: Row) => !account.rows.some((own) => sameId(own, row) || names(own).includes(row.name));
    const isAsked = ledger !== "abi" && account.policy && commit.project.listed.includes(ledger);
    const isLast = (row: Row) => row === account.gone.findLast((own) => own.id === row.id && own.name === row.name);
    const passed = account.gone
      .filter(isLast)
      .filter((row) => isAsked && isRemoved(row) && start?.ancestors.has(row.at) && !earlier?.ancestors.has(row.at));
    return { ...result, account, faults: [...result.faults, ...passed.map((row) => faultOf("unguarded", row, row))] };
  });

  const accountOf = remembered((commit: Commit): Account => {
    const { account, after } = stepOf(commit);
    const landed = [
      ...(basesOf(commit)[0]?.project.waivers ?? []),
      ...(onMain.has(commit) ? [] : judging.project.waivers),
    ];
    const next = after(
      (fault) =>
        isForgiven(commit) || isWaived(fault, [...landed, ...(isQuestion(fault) ? commit.project.waivers : [])]),
    );
    if (published.has(commit)) return next;
    // A commit of a merged side branch hands on those of its rows that were published since.
    const given = draftsOf(commit).filter((row) => tips.some((tip) => hasHad(accountOf(tip), row)));
    const isKnown = ([name]: [string, unknown]) => name in account.meanings || given.some((row) => row.name === name);
    const policy = account.policy && { ...account.policy, start: (next.policy ?? account.policy).start };
    return {
      ...adopting(account, given),
      policy,
      meanings: Object.fromEntries(Object.entries(next.meanings).filter(isKnown)),
    };
  });

  const draftsOf = (commit: Commit) =>
    stepOf(commit).rows.filter(
      (row) => row.status !== "placeholder" && !stepOf(commit).account.rows.some((old) => isSame(old, row)),
    );

  /** Whether a fault stands, now that every line is known. A backport is no new row, and what has shipped is not paid back. */
  function stands({ kind, old, row }: Fault, commit: Commit) {
    if (kind === "born-retired" || kind === "out-of-order")
      return !tips.some((tip) => !tip.ancestors.has(commit) && hasHad(accountOf(tip), row));
    if (!kind.startsWith("paid")) return true;
    const isLater = (own: Row) =>
      sameId(own, old) &&
      own.name === old.name &&
      {
        renumbered: true,
        renamed: names(own).some((name) => !names(row).includes(name)),
        redefined: own.field !== row.field,
      }[kind.slice(5)];
    const shipped = releases.filter(
      (release) =>
        release.name.startsWith("v") || onMain.has(release.commit) || !basesOf(commit).includes(release.commit),
    );
    return shipped.some((release) => accountOf(release.commit).rows.some(isLater));
  }

  /** The first commit of a tip's own line that has a row which its past lacks. */
  const arrivalOf = (tip: Commit, row: Row, isJudged: (commit: Commit) => boolean) =>
    lineOf(tip).find(
      (one) =>
        !onMain.has(one) && isJudged(one) && draftsOf(one).some((own) => sameId(own, row) && own.name === row.name),
    ) ?? tip;

  /** Sentence 3, for the drafts at the end of a branch. */
  function collisions(end: Commit): Fault[] {
    const { account } = stepOf(end);
    const came = basesOf(end).flatMap((base) => (published.has(base) ? [] : draftsOf(base)));
    const apart = tips.filter((tip, n) => n === 0 || !onMain.has(tip));
    const [mine, lines] = [adopting(account, draftsOf(end)), apart.map(accountOf)];
    return draftsOf(end).flatMap((row) => {
      if (came.some((old) => isSame(old, row))) return [];
      const isNewId = !everyRow(account).some((old) => sameId(old, row));
      const rival = lines.map((line) => rivalIn(line, row, mine, account)).find(Boolean);
      const isLow =
        ledger === "abi" &&
        isNewId &&
        !rival &&
        !everyRow(account).some(({ id }) => id > row.id) &&
        lines.flatMap(everyRow).some(({ id }) => id > row.id) &&
        !lines.flatMap(everyRow).some((old) => sameId(old, row));
      const given = isNewId && row.status === "active" && lines.find((line) => hasHad(line, row))?.meanings[row.name];
      const rule = "catalog/meaning-changed";
      return [
        ...(rival ? [unsound(sameId(rival, row) ? "id-collision" : "duplicate", row)] : []),
        ...(isLow ? [unsound("out-of-order", row)] : []),
        ...(given && !given.had.includes(row.meaning)
          ? [{ ...unsound("", row), rule, alsoAs: { rule, id: row.name, before: given.held, after: row.meaning } }]
          : []),
      ];
    });
  }

  /** Sentence 3, for each release against the lines before it. */
  function divergences(accountAt = (tip: Commit, _place: number) => accountOf(tip)): [Commit, Fault][] {
    const apart = tips.flatMap((tip, n) => (n === 0 || !onMain.has(tip) ? { tip, mine: accountAt(tip, n) } : []));
    return apart.flatMap(({ tip, mine }, n) => {
      const lines = apart.slice(0, n).map((line) => line.mine);
      return everyRow(mine)
        .filter(
          (row) =>
            promised(row) ||
            lineOf(tip).some(
              (one) => !onMain.has(one) && draftsOf(one).some((own) => sameId(own, row) && own.name === row.name),
            ),
        )
        .flatMap((row): [Commit, Fault][] => {
          const line = lines.find((other) => hasHad(other, row) || rivalIn(other, row, mine));
          const rival = line && (!hasHad(line, row) || row.aliases.length > 0) && rivalIn(line, row, mine);
          const had =
            line &&
            hasHad(line, row) &&
            mine.rows.includes(row) &&
            row.status === "active" &&
            line.meanings[row.name]?.had;
          const differs = rival
            ? promised(rival) &&
              `${lastName(tip, row)} ${rival.id} ${rival.name} ${ledger === "abi" ? rival.field : ""}`
            : had?.length &&
              !had.some((one) => mine.meanings[row.name].had.includes(one)) &&
              `${had.at(-1)} ${row.meaning}`;
          return differs
            ? [
                [
                  arrivalOf(tip, row, () => true),
                  unsound("diverged", row, `${differs} ${ledger === "abi" && rival ? row.field : ""}`),
                ],
              ]
            : [];
        });
    });
  }

  return {
    published,
    onMain,
    isLanded,
    isForgiven,
    basesOf,
    stepOf,
    accountOf,
    stands,
    arrivalOf,
    collisions,
    divergences,
  };
}

const lastName = (tip: Commit, { table }: Row) =>
  lineOf(tip).findLast(({ project }) => project.tableNames[table])?.project.tableNames[table];

/** The row to which a line gave this one's ID or a name of it, unless the two lines have shared a row that had that. */
function rivalIn(line: Account, row: Row, mine: Account, past = NOTHING) {
  const tests = [(own: Row) => sameId(own, row), ...names(row).map((name) => (own: Row) => names(own).includes(name))];
  const isShared = (own: Row, test: (one: Row) => boolean) =>
    hasHad(mine, own) && everyRow(mine).some((one) => sameId(one, own) && test(one));
  const test = tests.find(
    (one) =>
      !everyRow(past).some(one) &&
      everyRow(line).some(one) &&
      !everyRow(line).some((own) => one(own) && isShared(own, one)),
  );
  return test && everyRow(line).find(test);
}

function adopting(account: Account, rows: Row[]): Account {
  const isReplaced = (old: Row) => rows.some((row) => sameId(old, row) || names(row).includes(old.name));
  return {
    ...account,
    rows: [...account.rows.filter((old) => !isReplaced(old)), ...rows],
    gone: [...account.gone, ...account.rows.filter(isReplaced).filter(promised)],
  };
}

/** With a second argument, it works afresh. */
function remembered<Rest extends unknown[], Value>(work: (commit: Commit, ...rest: Rest) => Value) {
  const known = new Map<Commit, Value>();
  return (commit: Commit, ...rest: Rest) => {
    if (rest.length > 0) return work(commit, ...rest);
    if (!known.has(commit)) known.set(commit, work(commit, ...rest));
    return known.get(commit);
  };
}
