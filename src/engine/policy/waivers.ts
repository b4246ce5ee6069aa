import { parse, stringify } from "smol-toml";
import { type Fault, type Finding, findingKey, type Problem } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { memoize } from "../../core/memo.js";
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

/** The reason in the waiver that a finding offers, and in the command. */
const PLACEHOLDER = "Say why this is safe.";
export const IDLE = "policy/broad-waiver";
export const ACCEPT_COMMAND = "intrinsic-ledger accept --reason WHY";

/** The waiver that excuses a problem, if one does. */
export function waiverOf(problem: Symptom, waivers: readonly Waiver[]): Waiver | undefined {
  return covering(problem, waivers).find((waiver) => !flawOf(waiver));
}

/** Why a waiver excuses nothing, whatever it matches. */
function flawOf(waiver: Waiver): string | undefined {
  const { id, commit, before, after, key } = waiver;
  const namesOneChange = key ?? commit ?? (after === undefined ? undefined : (before ?? id));
  if (namesOneChange === undefined) return "it would excuse any later change too";
  return reasonOf(waiver) ? undefined : "its reason is still the placeholder";
}

/** A waiver for a cause also covers all that follows from it. */
function covering(problem: Symptom, waivers: readonly Waiver[]): Waiver[] {
  if (waivers.length === 0) return [];
  const { cause, formerly = [], commit } = problem;
  const indirect = [...formerly, ...(cause ? [cause] : [])]
    .flatMap((other) => matching({ ...other, commit }, waivers))
    .filter(({ after, key }) => after !== undefined || key !== undefined);
  return [...new Set([...matching(problem, waivers), ...indirect])];
}

/** A policy may have a waiver for each of thousands of rows, so they are looked up by what tells them apart. */
function matching(problem: Problem, waivers: readonly Waiver[]): Waiver[] {
  const { abi_id = "", catalog_id = "", values } = problem;
  const labels = [abi_id, catalog_id, ""].flatMap((id) => [`${id}\n${values?.before}`, `${id}\n`]);
  const candidates = [findingKey(problem), ...labels].flatMap((label) => byLabel(waivers).get(label) ?? []);
  return candidates.filter((waiver) => matches(waiver, problem));
}

const byLabel = memoize((waivers: readonly Waiver[]) =>
  groupBy(waivers, ({ key, id = "", before = "" }) => key ?? `${id}\n${before}`),
);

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

/** The waiver that excuses this problem alone. It names no commit, so it survives a rebase or a squash. */
export function waiverFor(problem: Problem): string {
  const { rule, path, table, abi_id, catalog_id, values } = problem;
  const fields = {
    rule,
    // Many tables have a row of the same name and ID. A key tells them apart by itself.
    ...(values && table !== undefined && { path, table }),
    id: abi_id ?? catalog_id,
    ...(values ?? { key: findingKey(problem) }),
    reason: PLACEHOLDER,
  };
  return stringify({ waiver: [fields] });
}

/** Those that a finding offers. */
export const waiversIn = memoize(({ waiver = "" }: Finding) => (parse(waiver).waiver ?? []) as unknown as Waiver[]);

/** The waivers that were meant for these problems, and excuse none. Each offers those to write in its place. */
export function idleWaivers(problems: readonly Symptom[], policy: Verdicts): (Problem & Pick<Finding, "waiver">)[] {
  const flawed = policy.waivers.filter(flawOf);
  const pairs = problems.flatMap((problem) => covering(problem, flawed).map((waiver) => ({ waiver, problem })));
  const byWaiver = groupBy(pairs, ({ waiver }) => waiver);
  return flawed.flatMap((waiver) => {
    const covered = byWaiver.get(waiver)?.map(({ problem }) => problem);
    if (!covered) return [];
    const narrow = covered.map(({ cause, ...own }) =>
      waiverFor(cause && matches(waiver, cause) && waiver.after ? cause : own),
    );
    return {
      rule: IDLE,
      ...placeOf(waiver, policy),
      message: `${describe(waiver)} excuses nothing, since ${flawOf(waiver)}`,
      help: `to rewrite it, run: ${ACCEPT_COMMAND}`,
      waiver: [...new Set(narrow)].join("\n"),
    };
  });
}

/** The key of the finding that `idleWaivers` gives about a waiver. */
export function idleKey(waiver: Waiver, policy: Verdicts): string {
  return findingKey({ rule: IDLE, ...placeOf(waiver, policy), message: "", help: "" });
}

/** The reason that a waiver gives, unless that is the placeholder. */
export function reasonOf({ reason }: Pick<Waiver, "reason">): string | undefined {
  return [PLACEHOLDER, "WHY"].includes(reason.trim()) ? undefined : reason;
}

export function unusedWaivers(problems: readonly Symptom[], policy: Verdicts, scope: Scope): Problem[] {
  const inScope = ({ rule, commit }: Waiver): boolean =>
    scope.rules.some((ran) => isWithin(rule, ran)) && (commit === undefined || scope.readCommit?.(commit) === true);
  const used = new Set(problems.flatMap((problem) => covering(problem, policy.waivers)));
  return policy.waivers
    .filter((waiver) => inScope(waiver) && !used.has(waiver))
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
