import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { applyChanges } from "../../../../core/apply.js";
import { CannotCheck } from "../../../../core/errors.js";
import type { Problem } from "../../../../core/finding.js";
import { once } from "../../../../core/memo.js";
import { gateReport, type Report } from "../../../../core/report.js";
import { withChanges } from "../../../../core/snapshot.js";
import { plural } from "../../../../core/text.js";
import { mustParseAbi } from "../../../../engine/formats/abi-toml/parse.js";
import type { Checkout, Project } from "../../../../engine/outputs/project.js";
import { judge } from "../../../../engine/policy/judge.js";
import type { Generator } from "../../../../engine/policy/policy.js";
import { mustRead } from "../../../catalog/must-read.js";
import { openProver } from "../../../proofs/tools.js";
import { openLibNvvm, openNvJitLink } from "../../../toolchain/routes/nvvm.js";
import type { Authoring, RecordRequest } from "../../authoring.js";
import { readOverlay, type SpelledEntry } from "../overlay.js";
import { readPins, readRevision } from "../pins.js";
import { withDrafts } from "../proofs/draft.js";
import type { Probe } from "../proofs/probes.js";
import { planOverlayRows } from "../rows.js";
import { EvidenceFiles } from "./files.js";
import { fileRecords, type Met } from "./profiles.js";
import { type Need, unmetNeeds } from "./records.js";
import { type Tools, throughLlc, throughNvvm, Unproven } from "./stages.js";

/** `assign` and `sync`, for the entries that their shards spell out. */
export function overlayAuthoring(generator: Generator): Authoring {
  return {
    planRows: planOverlayRows,
    record: (project, checkout, request) => recordEvidence(project, checkout, generator, request),
  };
}

/** Nothing is written unless every entry passes, and their generator accepts the result. */
async function recordEvidence(
  project: Project,
  checkout: Checkout,
  generator: Generator,
  request: RecordRequest,
): Promise<Report> {
  const { root, tree, policy, source } = checkout;
  const refusal = (why: string, problems: Problem[]): Report =>
    gateReport("probe", `${why}, so nothing was written`, { findings: judge(problems, policy) });
  const planned = await planOverlayRows(checkout, request.isPublished);
  if (planned.problems.length > 0) return refusal("the shards have faults", planned.problems);
  const { mainProfile, entries } = await readOverlay(tree, policy);
  const files = await EvidenceFiles.read(tree, policy.catalog.directory);
  // Their generator refuses a record under a draft's old name.
  for (const { abiId, catalogId } of mustParseAbi(await mustRead(tree, policy.ledger), policy.ledger).rows) {
    if (planned.corrected.some((row) => row.abiId === abiId && row.catalogId !== catalogId)) files.remove(catalogId);
  }
  const work = entries
    .map((entry) => ({ entry, needs: unmetNeeds(entry, mainProfile, files, request.skipTerminal) }))
    .filter(({ needs }) => needs.length > 0);
  if (work.length + files.changes.size === 0)
    return gateReport("probe", "every entry that a shard spells out has evidence, so no tool ran");

  const tools = await openTools(checkout, request);
  const withRows = withChanges(tree, planned.changes);
  let done = 0;
  const outcomes = await withDrafts({ ...checkout, tree: withRows, generator, prover: tools.prover }, (draft) =>
    inTurns(work, async ({ entry, needs }) => {
      const outcome = await meet(tools, entry, await draft(entry), needs).catch(keepUnproven);
      request.onProgress?.(++done, work.length);
      return outcome;
    }),
  );
  const problems = outcomes.flatMap((outcome) => (outcome instanceof Unproven ? outcome.problem : []));
  if (problems.length > 0) return refusal(`${plural(problems.length, "entry")} did not pass`, problems);

  const met = outcomes.flatMap((outcome) => (outcome instanceof Unproven ? [] : outcome));
  const { shards, notes } = await fileRecords(met, files, tree, mainProfile);
  const changes = new Map([...files.changes, ...shards]);
  await source.build(project, { policy, source, root, kind: "work tree", snapshot: withChanges(withRows, changes) });
  await applyChanges(root, changes);
  const summary = `recorded the evidence of ${plural(work.length, "entry")}`;
  return gateReport("probe", summary, { checked: { entries: work.length }, notes });
}

/** A few at a time. After an error no more are started, and it is thrown once those that run have ended. */
async function inTurns<Item, Value>(items: readonly Item[], run: (item: Item) => Promise<Value>): Promise<Value[]> {
  const limit = pLimit(Math.min(availableParallelism(), 8));
  const errors: unknown[] = [];
  const turn = (item: Item) => (errors.length > 0 ? undefined : run(item).catch((error) => void errors.push(error)));
  const values = await Promise.all(items.map((item) => limit(turn, item)));
  if (errors.length > 0) throw errors[0];
  return values as Value[];
}

function keepUnproven(error: unknown): Unproven {
  if (error instanceof Unproven) return error;
  throw error;
}

async function openTools({ tree, policy }: Checkout, request: RecordRequest): Promise<Tools> {
  const pins = await readPins(tree, policy);
  const prover = await openProver(request, pins);
  const { pinned, version } = prover.llc.tool;
  if (!pinned) {
    throw new CannotCheck({
      message: `llc ${version} is not the pinned ${pins.llvm}, and their evidence can name no other release`,
      help: "run: intrinsic-ledger toolchain install; or name another with --llc",
    });
  }
  return {
    prover,
    pins,
    revision: await readRevision(tree, policy),
    nvvm: once(() => openLibNvvm(request.timeout)),
    ...(!request.skipTerminal && { linker: once(() => openNvJitLink(request.timeout)) }),
  };
}

async function meet(tools: Tools, entry: SpelledEntry, probe: Probe, needs: readonly Need[]): Promise<Met[]> {
  const { ptx, ...byLlc } = await throughLlc(tools, entry, probe);
  const met: Met[] = [];
  for (const need of needs) {
    const { route } = need;
    const proven = route?.backend === "lib_nvvm" ? await throughNvvm(tools, entry, route, probe, ptx) : byLlc;
    met.push({ ...need, ...proven, entry });
  }
  return met;
}
