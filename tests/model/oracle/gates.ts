// Which commits each gate reports.
import type { Commit, Habits, LedgerKey, Row, Waiver } from "../project.js";
import { everyRow, type Fault, names, promised, sameId, unsound } from "./account.js";
import { historyOf, isQuestion, isWaived, lineOf, type Refs, termsOf } from "./lines.js";

export type Found = [commit: Commit | undefined, fault: Fault];
type History = ReturnType<typeof historyOf>;

/** A shift of two rows or more is one finding, which also tells of a removed row whose ID it takes. */
function unexcused(found: Found[], all: (commit: Commit) => Fault[], landed: Waiver[], answers: Waiver[]): Found[] {
  return found
    .filter(([, fault]) => !isWaived(fault, isQuestion(fault) ? [...landed, ...answers] : landed))
    .map(([commit, fault]): Found => {
      const moved =
        fault.kind === "removed"
          ? all(commit).filter(({ rule, old }) => rule === "ledger/renumbered" && old.table === fault.old.table)
          : [];
      const isPart = moved.length > 1 && moved.some(({ row }) => sameId(row, fault.old));
      return [commit, isPart ? { ...fault, rule: "ledger/renumbered" } : fault];
    });
}

/** A table that is gone goes by its published name. */
function keyIn(history: History, commit: Commit, fault: Fault) {
  const { table, id } = fault.old ?? fault.row;
  const terms = fault.kind === "duplicate" ? [fault.before, fault.after].sort() : termsOf({ ...fault, id: "" });
  return `${commit.project.tableNames[table] ?? history.stepOf(commit).account.policy?.tableNames[table]} ${id} ${terms}`;
}

/** What the commits make that none of those in `since` has. */
function madeBy(history: History, commits: Commit[], since: (commit: Commit) => Commit[]): Found[] {
  return commits.flatMap((commit) => {
    const earlier = [...since(commit), ...history.basesOf(commit)].filter((one) => !history.published.has(one));
    const known = earlier.flatMap((one) => history.stepOf(one).faults.map((fault) => keyIn(history, one, fault)));
    const made = history
      .stepOf(commit)
      .faults.filter((fault) => !known.includes(keyIn(history, commit, fault)) && history.stands(fault, commit));
    return made.map((fault): Found => [commit, fault]);
  });
}

export function audit(refs: Refs, ledger: LedgerKey, habits: Habits): Found[] {
  const history = historyOf(refs, ledger, habits, refs.main);
  const made = madeBy(
    history,
    [...history.published].filter((commit) => !history.isForgiven(commit)),
    () => [],
  );
  const answers = refs.releases.flatMap(({ commit }) => commit.project.waivers);
  const open = made.filter(
    ([commit, fault]) => history.onMain.has(commit) || !isQuestion(fault) || !isWaived(fault, answers),
  );
  return unexcused(
    [...open, ...distinct(history.divergences(), [])],
    (commit) => history.stepOf(commit).faults,
    refs.main.project.waivers,
    [],
  );
}

/** `end` is the work tree or the index, as one more commit. Of the index, only what it adds to `HEAD` is reported. */
export function branch(refs: Refs, end: Commit, isIndex: boolean, ledger: LedgerKey, habits: Habits): Found[] {
  const history = historyOf(refs, ledger, habits, refs.main);
  const own = [...end.ancestors].filter((commit) => !history.isLanded(commit));
  const judged = isIndex ? [end, end.parents[0]] : own;
  const made = madeBy(history, isIndex ? [end] : own, ({ parents }) =>
    parents.filter((parent) => judged.includes(parent) && !history.isLanded(parent)),
  );
  const isJudged = (commit: Commit) =>
    history.published.has(commit) || (judged.includes(commit) && own.includes(commit));
  const clashes = history.collisions(end).map((fault): Found => [history.arrivalOf(end, fault.row, isJudged), fault]);
  const isRelease = !isIndex && refs.releases.some(({ commit }) => commit === end.parents[0]);
  const brought = [...(isRelease ? history.published : [])].filter(
    (commit) => end.ancestors.has(commit) && !refs.main.ancestors.has(commit),
  );
  return unexcused(
    [...madeBy(history, brought, () => []), ...made, ...clashes],
    (commit) => history.stepOf(commit).faults,
    refs.main.project.waivers,
    end.project.waivers,
  );
}

/** A push gets what the audit would find afterwards and not before, and sentence 4. */
export function push(refs: Refs, name: string, after: Commit | undefined, ledger: LedgerKey, habits: Habits): Found[] {
  const before = name === "main" ? refs.main : refs.releases.find((release) => release.name === name)?.commit;
  const others = refs.releases.filter((release) => release.name !== name);
  const at = (commit: Commit | undefined): Refs =>
    name === "main"
      ? { main: commit, releases: others }
      : { main: refs.main, releases: [...others, ...(commit ? [{ name, commit }] : [])] };
  const [then, now] = [before, after].map((commit) => historyOf(at(commit), ledger, habits, refs.main));
  const pushed = lineOf(after).filter((commit) => !(name === "main" ? then.onMain : then.published).has(commit));
  const fresh = pushed.filter((commit) => !now.isForgiven(commit));
  // A line that has merged the pushed commits is asked as it stood.
  const place = name === "main" ? 0 : others.length + 1;
  const rest = [...(place > 0 ? [refs.main] : []), ...others.map(({ commit }) => commit)];
  const isMerged = rest.some((tip) => pushed.some((commit) => tip.ancestors.has(commit)));
  const asItStood = (tip: Commit, n: number) => (isMerged && n !== place ? then : now).accountOf(tip);
  const found = [...madeBy(now, fresh, () => []), ...distinct(now.divergences(asItStood), then.divergences())];
  const all = (commit: Commit) => now.stepOf(commit).faults;
  const reported = unexcused(found, all, refs.main.project.waivers, after?.project.waivers ?? []);
  if (!before) return reported;

  const isShortened = !lineOf(after).includes(before);
  const [old, heir] = [then.accountOf(before), after && now.accountOf(after)];
  // Nothing is paid back by losing the commit that changed it.
  const meanings = Object.fromEntries(
    Object.entries(old.meanings).map(([key, own]) => [key, { ...own, owed: undefined }]),
  );
  const last = after && then.stepOf(after, isShortened ? { ...old, meanings } : old, before);
  const keepers = [at(after).main, ...at(after).releases.map(({ commit }) => commit)].flatMap((tip) =>
    everyRow(now.accountOf(tip)),
  );
  const isKept = (row: Row) => keepers.some((own) => sameId(own, row) && names(own).includes(row.name));
  const isDropped = (row: Row) => last?.heirs.has(row) && !last.heirs.get(row);
  const isLost = (row: Row) =>
    isDropped(row) || (!last?.heirs.get(row) && !(heir && everyRow(heir).some((own) => sameId(own, row))));
  const lost = everyRow(old)
    .filter((row) => promised(row) && isLost(row) && !isKept(row))
    .map((row) => unsound(after ? "entry-removed" : "deleted", row));
  const isToldOf = (fault: Fault) =>
    found.some(
      ([{ project }, other]) =>
        project.tableNames[fault.row.table] === after?.project.tableNames[fault.row.table] &&
        (other.old ?? other.row).table === fault.row.table &&
        other.rule === fault.rule &&
        ((!isQuestion(other) && other.id === fault.id && (fault.kind !== "meaning" || other.row.id === fault.row.id)) ||
          (fault.old &&
            other.old?.id === fault.old.id &&
            other.before === fault.before &&
            other.after === fault.after)),
    );
  const changed = (last?.faults ?? [])
    .map((fault) => (isShortened && fault.unpaid) || fault)
    .filter(
      (fault) =>
        fault.row &&
        (fault.old || (fault.kind === "meaning" && !isDropped(fault.row))) &&
        !fault.kind.startsWith("paid"),
    );
  // A push is one change, so no answer lets a row move in it.
  const isAsked = found.some(([, fault]) => isQuestion(fault));
  const moved = changed.filter(({ rule }) => isAsked && rule === "ledger/renumbered");
  const losses = [
    ...(isShortened ? changed : moved).filter((fault) => !isToldOf(fault)),
    ...(isShortened ? lost : []),
  ].filter((fault) => !isWaived(fault, refs.main.project.waivers));
  return [...reported, ...losses.map((fault): Found => [after, fault])];
}

/** One finding for each disagreement that is new. */
function distinct(found: Found[], old: Found[]): Found[] {
  const known = new Set(old.map(([, fault]) => termsOf(fault)));
  return found.filter(([, fault]) => !known.has(termsOf(fault)) && known.add(termsOf(fault)));
}
