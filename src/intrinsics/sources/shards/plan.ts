import { posix } from "node:path";
import { CannotCheck } from "../../../core/errors.js";
import type { Problem } from "../../../core/finding.js";
import { withLf } from "../../../core/line-ends.js";
import { didYouMean } from "../../../core/near.js";
import { readBanner } from "../../../engine/outputs/banner.js";
import { type Emitted, type Outputs, placeOutputs } from "../../../engine/outputs/place.js";
import { type Build, type CheckRequest, trustOf } from "../../../engine/outputs/source.js";
import { judge } from "../../../engine/policy/judge.js";
import type { Policy } from "../../../engine/policy/policy.js";
import { isInput } from "../../../engine/policy/resolve.js";
import { baseline } from "../../../engine/policy/rules/ledger/judge.js";
import type { Emitter } from "../../bindings/emitter.js";
import { bindings } from "../../bindings/index.js";
import type { LoadedCatalog } from "../../catalog/load.js";
import type { Catalog } from "../../catalog/model.js";
import { loadShards, refuseExcused } from "../../catalog/shards.js";
import { understatementProblems, unknownOpcodeProblems } from "../../catalog/understated.js";
import { reference } from "../../manual/reference.js";
import { probes } from "../../proofs/probe-files.js";
import { catalogJson } from "./catalog-json.js";

export interface OutputPlan {
  loaded: LoadedCatalog;
  /** The faults of the inputs. */
  problems: Problem[];
  /** Absent when those faults leave nothing fit to emit. */
  outputs?: Outputs;
}

/** What our generator makes of a snapshot's inputs. */
export async function planOutputs(request: CheckRequest): Promise<OutputPlan> {
  const { policy, snapshot } = request;
  const loaded = await loadShards(snapshot, policy);
  const { ledger, catalog } = loaded;
  const ledgerProblems = ledger ? baseline({ path: policy.ledger }, { ledger, faults: [] }).problems : [];
  // A doubled row also looks like a mismatch, and is one mistake.
  const problems = ledgerProblems.some(({ rule }) => rule === "ledger/duplicate")
    ? [...ledgerProblems, ...loaded.problems.filter(({ rule }) => rule === "catalog/invalid")]
    : [...ledgerProblems, ...loaded.problems];
  problems.push(...(await claimProblems(request, loaded)));
  if (judge(problems, policy).some(({ severity }) => severity === "error")) return { loaded, problems };
  refuseExcused({ problems }, policy);

  const emitted = runBuiltInEmitters(policy, catalog);
  const trust = trustOf(request);
  if (trust && policy.emitters.length > 0) {
    const { runOwnEmitters } = await import("./own-emitter.js");
    emitted.push(...(await runOwnEmitters(policy, catalog, trust)));
  }
  const outputs = placeOutputs(emitted);
  const clash = [...outputs.keys()].find((path) => isInput(path, policy));
  if (clash) {
    throw new CannotCheck({
      path: clash,
      message: "this output is also an input",
      help: "give its emitter another folder",
    });
  }
  return { loaded, problems, outputs };
}

/** A first commit may bring a catalog that was published elsewhere, so it counts as having no history. */
async function claimProblems(request: CheckRequest, { catalog, unassigned }: LoadedCatalog): Promise<Problem[]> {
  const entries = [...catalog.entries, ...unassigned];
  const earlier = async (): Promise<CheckRequest["parents"]> => {
    const parents = request.parents ?? (await request.findParents?.());
    return parents?.length ? parents : undefined;
  };
  return [...(await understatementProblems(entries, request.policy, earlier)), ...unknownOpcodeProblems(entries)];
}

export async function buildFromShards(request: CheckRequest): Promise<Build> {
  const { loaded, problems, outputs } = await planOutputs(request);
  const judged = { findings: judge(problems, request.policy), checked: { entries: loaded.catalog.entries.length } };
  if (!outputs) return { ...judged, summary: "the inputs have faults, so nothing was written" };
  return { ...judged, outputs, isPristine: async (_, bytes) => readBanner(withLf(bytes))?.intact === true };
}

function runBuiltInEmitters(policy: Policy, catalog: Catalog): Emitted[] {
  const { directory, directories, emitters } = policy.outputs;
  const known = builtInEmitters.map(({ name }) => name);
  const own = policy.emitters.map(({ name }) => name);
  const unknown = [...(emitters ?? []), ...Object.keys(directories)].find((name) => ![...known, ...own].includes(name));
  if (unknown) {
    const help = didYouMean(unknown, known, `the built-in emitters are: ${known.join(", ")}`);
    throw new CannotCheck({ path: policy.path, message: `[outputs] names ${unknown}, which is no emitter`, help });
  }
  return builtInEmitters
    .filter(({ name }) => emitters?.includes(name) ?? true)
    .map((emitter) => ({
      name: emitter.name,
      directory: directories[emitter.name] ?? posix.join(directory, emitter.directory),
      files: emitter.emit(catalog),
    }));
}

const builtInEmitters: readonly Emitter[] = [catalogJson, probes, ...bindings, reference];
