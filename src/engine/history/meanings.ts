import { faultKey, type Problem } from "../../core/finding.js";
import { UNVERIFIED } from "../../core/report.js";
import { isWithin, memorySnapshot, type Snapshot } from "../../core/snapshot.js";
import type { GitFiles, GitSnapshot } from "../git/model.js";
import { currentLedger } from "../policy/policy.js";
import { type BranchGraph, PENDING, type Step } from "./branch-graph.js";
import type { Context } from "./context.js";
import { type Line, lineUpTo } from "./line.js";
import type { MeaningTrail, MeaningVerdict } from "./meaning-trail.js";

const NOTHING: MeaningVerdict = { problems: [], notes: [] };

/** Where the meaning of entries is written. None if the policy does not guard it. */
export function meaningPaths({ policy, source }: Context): readonly string[] {
  const isGuarded = currentLedger(policy).released && policy.severities["catalog/meaning-changed"] !== "off";
  return isGuarded ? source.meanings.paths : [];
}

/** `catalog/meaning-changed` along a first-parent line. */
export async function judgeLineMeanings(context: Context, line: Line): Promise<MeaningVerdict> {
  if (!line.changes.some(({ files }) => version(context, files) !== "")) return NOTHING;
  const { trail, problems } = await follow(context, line);
  const end = trail.end();
  return { problems: [...problems, ...end.problems], notes: end.notes };
}

async function follow(
  context: Context,
  { origin, changes }: Line,
): Promise<{ trail: MeaningTrail; problems: Problem[] }> {
  const { MeaningTrail } = await import("./meaning-trail.js");
  const trail = new MeaningTrail(origin ? listed(context, origin.id, origin.files) : memorySnapshot({}), context);
  const problems: Problem[] = [];
  let last = version(context, origin?.files);
  for (const { id, files } of changes) {
    if (version(context, files) === last) continue;
    last = version(context, files);
    for (const problem of await trail.step(listed(context, id, files))) problems.push({ ...problem, commit: id });
  }
  return { trail, problems };
}

/** `catalog/meaning-changed` along a branch: each step that edits the catalog is held against its merge base. */
export async function judgeBranchMeanings(context: Context, graph: BranchGraph): Promise<MeaningVerdict> {
  const versionAt = (id: string): string => version(context, graph.files.get(id));
  const steps = graph.steps.filter(({ bases }) => bases.some((base) => versionAt(base) !== ""));
  if (steps.length === 0) return NOTHING;
  const { judgeMeaning } = await import("./meaning-trail.js");
  const snapshotOf = (id: string): Snapshot =>
    id === PENDING ? (graph.branch.pending as Snapshot) : listed(context, id, graph.files.get(id) as GitFiles);

  // Two commits with the same catalog and the same merge bases have the same faults.
  const verdicts = new Map<string, Promise<MeaningVerdict[]>>();
  const verdictsOf = ({ id, bases }: Step): Promise<MeaningVerdict[]> => {
    const key = [id === PENDING ? id : versionAt(id), ...bases].join("\n");
    const others = bases.filter((base) => id === PENDING || versionAt(base) !== versionAt(id));
    const found =
      verdicts.get(key) ?? Promise.all(others.map((base) => judgeMeaning(snapshotOf(base), snapshotOf(id), context)));
    verdicts.set(key, found);
    return found;
  };

  const faultsOf = async (step: Step): Promise<Map<string, Problem>> => {
    const problems = (await verdictsOf(step)).flatMap((verdict) => verdict.problems);
    return new Map(problems.filter(({ rule }) => rule !== UNVERIFIED).map((problem) => [faultKey(problem), problem]));
  };

  const byId = new Map(steps.map((step) => [step.id, step]));
  const problems: Problem[] = [];
  for (const step of steps.filter(({ reported }) => reported)) {
    const made = await faultsOf(step);
    for (const parent of step.parents.flatMap((id) => byId.get(id) ?? [])) {
      if (made.size > 0) for (const key of (await faultsOf(parent)).keys()) made.delete(key);
    }
    const kept = await withoutRestores(context, [...made.values()], step.bases[0] as string, snapshotOf(step.id));
    for (const problem of kept) problems.push(step.id === PENDING ? problem : { ...problem, commit: step.id });
  }
  // A shard that cannot be read matters only if it is still so at the end.
  const end = byId.get(graph.end);
  const last = end ? await verdictsOf(end) : [];
  problems.push(...last.flatMap((verdict) => verdict.problems.filter(({ rule }) => rule === UNVERIFIED)));
  return { problems, notes: last.flatMap(({ notes }) => notes) };
}

/** Drops the problems that only put back a meaning which the published branch itself broke. */
async function withoutRestores(
  context: Context,
  problems: Problem[],
  base: string,
  snapshot: Snapshot,
): Promise<Problem[]> {
  if (problems.length === 0) return problems;
  const { trail, problems: earlier } = await follow(context, await lineUpTo(context, base, meaningPaths(context)));
  const broken = new Set(earlier.map(({ abi_id }) => abi_id));
  if (!problems.some(({ abi_id }) => broken.has(abi_id))) return problems;
  const still = new Set((await trail.step(snapshot)).map(({ abi_id }) => abi_id));
  return problems.filter(({ abi_id }) => !broken.has(abi_id) || still.has(abi_id));
}

/** Equal for two commits whose entries mean the same; empty where there is no catalog. */
function version(context: Context, files: GitFiles = new Map()): string {
  const paths = meaningPaths(context);
  const found = [...files].filter(([name]) => paths.some((path) => isWithin(name, path)));
  return found
    .map(([name, { id }]) => `${name} ${id}`)
    .sort()
    .join("\n");
}

/** A commit whose meaning files are already listed, so Git is not asked again. */
function listed(context: Context, commit: string, files: GitFiles): GitSnapshot {
  const snapshot = context.repository.snapshot(commit);
  return {
    ...snapshot,
    files: async (path) =>
      meaningPaths(context).includes(path)
        ? new Map([...files].filter(([name]) => isWithin(name, path)))
        : snapshot.files(path),
  };
}
