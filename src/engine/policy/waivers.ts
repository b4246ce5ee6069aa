import { stringify } from "smol-toml";
import { type Fault, findingKey, type Problem } from "../../core/finding.js";
import { isWithin } from "../../core/snapshot.js";
import type { Verdicts, Waiver } from "./policy.js";
import type { Symptom } from "./rule.js";

/** What a run looked at, and so which waivers it could have used. */
export interface Scope {
  /** The rules that it ran: IDs, or groups such as `ledger`. */
  rules: readonly string[];
  /** Whether it read the commit that starts with these digits. */
  readCommit?(prefix: string): boolean;
}

export function isWaived(problem: Symptom, waivers: readonly Waiver[]): boolean {
  return waivers.some((waiver) => excuses(waiver, problem));
}

/** A waiver that names one change also excuses all that follows from it. */
function excuses(waiver: Waiver, problem: Symptom): boolean {
  if (matches(waiver, problem)) return true;
  const { cause, commit } = problem;
  return cause !== undefined && namesOneChange(waiver) && matches(waiver, { ...cause, commit });
}

/** Every field that the waiver gives must match. */
function matches({ rule, id, table, commit, path, before, after, key }: Waiver, problem: Problem): boolean {
  return (
    rule === problem.rule &&
    (id === undefined || id === problem.abi_id || id === problem.catalog_id) &&
    (table === undefined || table === problem.table) &&
    (commit === undefined || problem.commit?.startsWith(commit) === true) &&
    (path === undefined || (problem.path !== undefined && isWithin(problem.path, path))) &&
    (before === undefined || before === problem.values?.before) &&
    (after === undefined || after === problem.values?.after) &&
    (key === undefined || key === findingKey(problem))
  );
}

function namesOneChange({ after, key }: Waiver): boolean {
  return after !== undefined || key !== undefined;
}

/** The waiver that excuses this problem alone. It names no commit, so it survives a rebase or a squash. */
export function waiverFor(problem: Problem): string {
  const { rule, path, table, abi_id, catalog_id, values } = problem;
  const fields = {
    rule,
    // Many tables have a row of the same name and ID. A key tells them apart by itself.
    ...(values && table !== undefined && { path, table }),
    id: abi_id ?? catalog_id,
    ...(values ?? { key: findingKey(problem) }),
    reason: "Say why this is safe.",
  };
  return stringify({ waiver: [fields] });
}

/** The waivers that excused something here, and would excuse any later change too. */
export function broadWaivers(problems: readonly Symptom[], policy: Verdicts): Problem[] {
  return policy.waivers.flatMap((waiver) => {
    if (namesOneChange(waiver) || waiver.commit) return [];
    const excused = problems.find((problem) => excuses(waiver, problem));
    if (!excused) return [];
    return {
      rule: "policy/broad-waiver",
      ...placeOf(waiver, policy),
      message: `${describe(waiver)} would excuse any later change too`,
      excerpt: waiverFor(excused).trimEnd().split("\n"),
      help: "replace it with this one, and keep your reason",
    };
  });
}

export function unusedWaivers(problems: readonly Symptom[], policy: Verdicts, scope: Scope): Problem[] {
  const inScope = ({ rule, commit }: Waiver): boolean =>
    scope.rules.some((ran) => isWithin(rule, ran)) && (commit === undefined || scope.readCommit?.(commit) === true);
  return policy.waivers
    .filter((waiver) => inScope(waiver) && !problems.some((problem) => excuses(waiver, problem)))
    .map((waiver) => ({
      rule: "policy/unused-waiver",
      ...placeOf(waiver, policy),
      message: `${describe(waiver)} excuses nothing`,
      help: "remove it, unless the change that it excuses is still to land",
    }));
}

/** Equal for two waivers that excuse the same things. */
export function termsOf({ rule, id, table, commit, path, before, after, key }: Waiver): string {
  return JSON.stringify([rule, id, commit, path, before, after, key, ...(table === undefined ? [] : [table])]);
}

function placeOf(waiver: Waiver, { path }: Verdicts): Pick<Fault, "path" | "line" | "facts"> {
  return { path, line: waiver.line, facts: [termsOf(waiver)] };
}

function describe({ rule, id, commit, path, key, after }: Waiver): string {
  return `the waiver of ${rule} for ${[id, commit, path].filter(Boolean).join(" at ") || key || after}`;
}
