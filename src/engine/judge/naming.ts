import { type Problem, underRule } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { once } from "../../core/memo.js";
import type { Conduct } from "../ledger/conduct.js";
import { type Change, diffRows, involvedRows, type PairChange } from "../ledger/diff.js";
import { describeId, isPromised, nameKey, type Row } from "../ledger/model.js";
import type { Symptom } from "../policy/rule.js";
import { causeOf, shiftCauses } from "../policy/rules/ledger/causes.js";
import { type ChangeRule, changeRules, spell } from "../policy/rules/ledger/changes.js";
import { repeats } from "../policy/rules/ledger/soundness.js";
import type { LedgerStep } from "../policy/rules/ledger/step.js";
import type { Claim } from "./model.js";

export interface Scene extends Pick<LedgerStep, "at"> {
  conduct: Conduct;
  before: readonly Row[];
  after: readonly Row[];
}

const MERGED_HELP = "two branches gave this ID to two names, so they are no synonyms; give the newer a free ID";

/** The problem of each change that the conduct does not allow. */
export function nameChanges(changes: readonly Change[], scene: Scene): Map<Change, Claim> {
  const named = new Map<Change, Claim>();
  for (const change of changes) {
    const problem = nameChange(change, scene);
    if (problem) named.set(change, problem);
  }
  if (named.size > 0) (scene.conduct.knownBy === "id" ? blameShifts : blameTables)(named, scene);
  return named;
}

export function nameChange(change: Change, { conduct, at }: Pick<Scene, "conduct" | "at">): Claim | undefined {
  const kind = change.isPayback ? "reverted" : change.kind;
  const rule = conduct.rules[kind];
  const { before, after, owed } = change;
  if (!rule || !before) return undefined;
  const place = {
    rule,
    ...at(after ?? before),
    kind: conduct.questions.includes(kind) ? "question" : "break",
  } as const;
  if (kind === "merged" && after) return { ...place, ...repeats(after, before, "ID"), help: MERGED_HELP };

  const { name } = changeRules.find(({ id }) => id === rule) as ChangeRule;
  const fault = name({ ...change, kind } as Change);
  const problem = { ...place, ...fault, facts: [before.table, before.abiId, fault.values.before, fault.values.after] };
  if (!change.isPayback) {
    // Version 1 of the policy named a row's second change by its first value.
    return owed
      ? { ...problem, formerly: [{ ...problem, ...name({ ...change, before: owed } as PairChange) }] }
      : problem;
  }
  return { ...problem, ifShipped: change };
}

/** Whether a row has the value that a payback takes away. */
export function isLaterValue(row: Row, { kind, before, after }: Change, { knownBy }: Conduct): boolean {
  const isSame = row.table === before?.table && row.abiId === before.abiId && row.catalogId === before.catalogId;
  return isSame && diffRows([row], [after as Row], knownBy).some((undone) => undone.kind === kind);
}

function blameShifts(named: ReadonlyMap<Change, Claim>, { before, after, at }: Scene): void {
  const causes = once(() => shiftCauses(before, after, at));
  for (const problem of named.size > 1 ? named.values() : []) {
    const cause = /entry-(changed|removed)$/.test(problem.rule) && causes().get(problem.abi_id ?? "");
    if (cause) problem.cause = { ...cause, kind: "break" };
  }
}

/** In each table, the rows that were renumbered are one finding, and so are all its rows if they leave the guard. */
function blameTables(named: ReadonlyMap<Change, Claim>, scene: Scene): void {
  const { before, after } = scene;
  showNewHomes(named, scene);
  for (const [table, own] of groupBy(named, ([{ before }]) => before?.table)) {
    const under = (...kinds: Change["kind"][]) =>
      own.filter(([{ kind, isPayback }]) => kinds.includes(kind) && !isPayback);
    const causeFor = (some: typeof own | [], happened: string, help?: string): Symptom | undefined =>
      some.length > 1
        ? causeOf(some.map(([, problem]) => problem) as [Problem, ...Problem[]], happened, help)
        : undefined;

    const moved = under("renumbered") as typeof own;
    const shift = causeFor(
      moved,
      "were renumbered",
      "give them back their published IDs; a new row goes after the others, and a removed one leaves a gap",
    );
    // Closing the gap that a row leaves is one mistake, and the renumbering tells of it.
    const taken = new Set(shift ? moved.map(([change]) => change.after?.abiId) : []);
    const closed = under("removed").filter(([{ before }]) => taken.has(before?.abiId));
    for (const [, problem] of [...moved, ...closed]) problem.cause = shift;

    const leaving = under("unguarded", "vanished") as typeof own;
    const isWhole = leaving.length > 1 && !after.some((row) => row.table === table && isPromised(row));
    const cause = isWhole ? causeFor(leaving, "would no longer be guarded") : undefined;
    for (const [, problem] of leaving) problem.cause = cause;

    // An enum's underlying type is a field of each of its rows.
    const redefined = under("redefined") as typeof own;
    const isUniform = new Set(redefined.map(([, { values }]) => JSON.stringify(values))).size === 1;
    const isEvery =
      isUniform && redefined.length === before.filter((row) => row.table === table && isPromised(row)).length;
    const retyped = isEvery ? causeFor(redefined, "changed in the same way") : undefined;
    for (const [, problem] of retyped ? redefined : [])
      problem.cause = retyped && { ...retyped, values: problem.values, excerpt: problem.excerpt };

    for (const [, problem] of under("removed")) problem.crowd = "were removed";
    spellAsRemovals(under("removed", "vanished").filter((entry) => !closed.includes(entry)));
  }
}

/** Each table has IDs of its own, so a row that goes to another is only removed. Whoever accepts that must see its new ID. */
function showNewHomes(named: ReadonlyMap<Change, Claim>, { before, after }: Scene): void {
  const arrived = once(() => {
    const [olds, news] = involvedRows(before, after);
    const old = new Set(olds.map(nameKey));
    return new Map(news.filter((row) => !old.has(nameKey(row))).map((row) => [row.catalogId, row]));
  });
  for (const [change, problem] of named) {
    const now = change.before && !change.after ? arrived().get(change.before.catalogId) : undefined;
    if (!now || !problem.values) continue;
    const place = describeId(now.table, now.abiId);
    problem.message += `; that name is now ${place}`;
    problem.values = { ...problem.values, after: `moved to ${place}` };
  }
}

/** Version 1 of the policy waived the rows that a table lost all together, and a table that vanished as those rows or its file. */
function spellAsRemovals(lost: readonly [Change, Claim][]): void {
  const removals = lost.map(
    ([{ before }, problem]): Problem => ({
      ...problem,
      rule: "ledger/entry-removed",
      values: { before: spell(before as Row), after: "removed" },
    }),
  );
  const [first, ...more] = removals;
  if (!first) return;
  const together = causeOf([first, ...more], "");
  const others = [
    together,
    { ...together, values: { before: together.values?.before ?? "", after: "forgotten" } },
    ...underRule("ledger/deleted", [{ ...first, facts: [] }]),
  ];
  for (const [n, [{ kind }, problem]] of lost.entries())
    problem.formerly = kind === "vanished" ? [removals[n] as Problem, ...others] : [together];
}
