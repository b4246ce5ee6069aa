import { faultKey, type Problem } from "../../core/finding.js";
import { sharedPrefix } from "../ledger/diff.js";
import type { LedgerPolicy } from "../policy/policy.js";
import { baseline, type JudgedLedger, judgeDrafts, judgeStep } from "../policy/rules/ledger/judge.js";
import { type BranchGraph, PENDING, type Step } from "./branch-graph.js";
import { type Context, rulesFor } from "./context.js";
import { isRegular, LedgerReader, requireOwnFile } from "./ledger-reader.js";
import { PublishedRows } from "./published-rows.js";

export interface BranchLedger {
  problems: Problem[];
  /** At the branch's end. */
  rows: number;
  /** Whether the base or the branch has this ledger at all. */
  exists: boolean;
}

/** Judges one ledger along a branch: each step keeps what was published at its own merge base. */
export async function judgeBranchLedger(
  context: Context,
  graph: BranchGraph,
  ledger: LedgerPolicy,
): Promise<BranchLedger> {
  const { path } = ledger;
  const { base, heads } = graph.branch;
  const bytes = graph.pending.get(path);
  const [atBase, atHead] = [base, heads[0]].map((id) => graph.files.get(id ?? "")?.get(path));
  // On disk, links are followed and submodules are entered; in a commit they are not.
  if (bytes && heads[0] && ![atBase, atHead].some((file) => file && isRegular(file))) {
    await requireOwnFile(context.repository, heads[0], path);
  }
  if (!bytes && ![...graph.files].some(([id, files]) => files.has(path) && (id !== base || meets(graph, id)))) {
    return { problems: [], rows: 0, exists: atBase !== undefined };
  }

  const reader = new LedgerReader(context.repository, ledger);
  const published = new PublishedRows(context, graph, ledger, reader);
  const { end, problems, arrivals } = await walk(context, graph, ledger, reader, published);
  const clashes = await published.withoutRestores(judgeDrafts(end, await published.atTip()), end);
  for (const clash of clashes) problems.push(at(arrivals.get(`${clash.abi_id} ${clash.catalog_id}`), clash));
  problems.push(...(await inherited(end, problems, published)));
  return { problems, rows: end.ledger?.rows.length ?? 0, exists: true };
}

function meets({ steps, end }: BranchGraph, commit: string): boolean {
  return end === commit || steps.some(({ parents }) => parents.includes(commit));
}

async function walk(
  context: Context,
  graph: BranchGraph,
  ledger: LedgerPolicy,
  reader: LedgerReader,
  published: PublishedRows,
): Promise<{ end: JudgedLedger; problems: Problem[]; arrivals: Map<string, string> }> {
  const { path } = ledger;
  const squashed = graph.branch.commits === "end" || context.policy.history.endOnly;
  const rules = rulesFor(context, ledger).filter(({ id }) => !squashed || id !== "ledger/draft-changed");
  const fileOf = (id: string) => graph.files.get(id)?.get(path);
  const twinOf = ({ id, parents }: Step): number =>
    id === PENDING ? -1 : parents.findIndex((parent) => fileOf(parent)?.id === fileOf(id)?.id);
  reader.expect(graph.steps.filter((step) => twinOf(step) === -1).map(({ id }) => fileOf(id)));

  const lastUse = new Map(graph.steps.flatMap(({ id, parents }) => parents.map((parent) => [parent, id] as const)));
  const judged = new Map<string, JudgedLedger>();
  const stateOf = async (id: string): Promise<JudgedLedger> => judged.get(id) ?? (await published.at(id)).last;
  const problems: Problem[] = [];
  const arrivals = new Map<string, string>();

  for (const step of graph.steps) {
    const parents: JudgedLedger[] = [];
    for (const parent of step.parents) parents.push(await stateOf(parent));
    for (const parent of step.parents) if (lastUse.get(parent) === step.id) judged.delete(parent);
    const twin = parents[twinOf(step)];
    const mustKeep = await published.keptBy(step.bases);
    if (twin && parents.length === 1 && twin.published === mustKeep) {
      judged.set(step.id, twin);
      continue;
    }
    const bytes = step.id === PENDING ? graph.pending.get(path) : undefined;
    const parsed = twin ? twin.parsed : bytes ? reader.parse(bytes) : await reader.read(fileOf(step.id));
    const version = judgeStep({ path, parsed, published: mustKeep }, parents, rules);
    judged.set(step.id, version);
    if (!step.reported) continue;

    for (const problem of await published.withoutRestores(version.problems, version))
      problems.push(at(step.id, problem));
    const rows = version.ledger?.rows ?? [];
    for (const { abiId, catalogId } of rows.slice(sharedPrefix(parents[0]?.ledger?.rows ?? [], rows))) {
      if (!arrivals.has(`${abiId} ${catalogId}`)) arrivals.set(`${abiId} ${catalogId}`, step.id);
    }
  }
  return { end: await stateOf(graph.end), problems, arrivals };
}

/** A file that is unsound by itself does not pass for having come so from the published branch, unless that is mended. */
async function inherited(
  end: JudgedLedger,
  reported: readonly Problem[],
  published: PublishedRows,
): Promise<Problem[]> {
  if (end.standing.size === 0) return [];
  const same = (a: Problem) => (b: Problem) => faultKey(a) === faultKey(b);
  const unreported = baseline(end.path, end.parsed).problems.filter((problem) => !reported.some(same(problem)));
  const history = unreported.length > 0 ? await published.replayed() : undefined;
  const unmended = history ? baseline(end.path, history.last.parsed).problems : [];
  return unreported
    .filter((problem) => unmended.some(same(problem)))
    .map((problem) => at(history?.problems.findLast(same(problem))?.commit, problem));
}

function at(commit: string | undefined, problem: Problem): Problem {
  return commit === undefined || commit === PENDING ? problem : { ...problem, commit };
}
