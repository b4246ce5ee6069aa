import { CannotCheck } from "../../../core/errors.js";
import { withLf } from "../../../core/line-ends.js";
import { once } from "../../../core/memo.js";
import { readBanner } from "../../../engine/outputs/banner.js";
import { type Emitted, type Outputs, placeOutputs } from "../../../engine/outputs/place.js";
import { type Build, type CheckRequest, trustOf } from "../../../engine/outputs/source.js";
import { judge } from "../../../engine/policy/judge.js";
import type { Policy } from "../../../engine/policy/policy.js";
import { isInput } from "../../../engine/policy/resolve.js";
import type { LoadedCatalog } from "../../catalog/load.js";
import { catalogPathsOf, loadShards, refuseExcused } from "../../catalog/shards.js";
import { CatalogCompiler } from "./compile/compiler.js";
import type { Diagnosis } from "./compile/link.js";
import { directoriesOf, directoryOf, emittersOf } from "./emitters.js";

export interface OutputPlan extends Diagnosis {
  /** Absent when the problems leave nothing fit to emit. */
  outputs?: Outputs;
  /** Every entry in full, for the repository's own code. No cache helps with this. */
  load(): Promise<LoadedCatalog>;
}

/** What our generator makes of a snapshot's inputs. */
export async function planOutputs(request: CheckRequest): Promise<OutputPlan> {
  const { policy, snapshot, root } = request;
  const emitters = emittersOf(policy).map(({ name }) => name);
  const directories = directoriesOf(policy);
  const compiler = new CatalogCompiler(snapshot, { paths: catalogPathsOf(policy), emitters, directories, root });
  const load = once(() => loadShards(snapshot, policy));
  const plan = { ...(await compiler.diagnose()), load };
  const { problems } = plan;
  if (judge(problems, policy).some(({ severity }) => severity === "error")) return plan;
  refuseExcused({ problems }, policy);

  const emitted = await builtInOutputs(compiler, policy);
  const trust = trustOf(request);
  if (trust && policy.emitters.length > 0) {
    const { runOwnEmitters } = await import("./own-emitter.js");
    emitted.push(...(await runOwnEmitters(policy, (await load()).catalog, trust)));
  }
  const outputs = placeOutputs(emitted);
  refuseInputs(outputs, policy);
  return { ...plan, outputs };
}

export async function buildFromShards(request: CheckRequest): Promise<Build> {
  const { entries, problems, outputs } = await planOutputs(request);
  const judged = { findings: judge(problems, request.policy), checked: { entries } };
  if (!outputs) return { ...judged, summary: "the inputs have faults, so nothing was written" };
  return { ...judged, outputs, isPristine: async (_, bytes) => readBanner(withLf(bytes))?.intact === true };
}

async function builtInOutputs(compiler: CatalogCompiler, policy: Policy): Promise<Emitted[]> {
  const files = await compiler.files();
  return emittersOf(policy).map((emitter) => ({
    name: emitter.name,
    directory: directoryOf(emitter, policy),
    files: files
      .filter((file) => file.emitter === emitter.name)
      .map((file) => ({ ...file, bytes: () => compiler.bytesOf(file) })),
  }));
}

function refuseInputs(outputs: Outputs, policy: Policy): void {
  // Another generator may well read one.
  const own = { ...policy, generators: [] };
  const path = [...outputs.keys()].find((output) => isInput(output, own));
  if (!path) return;
  throw new CannotCheck({ path, message: "this output is also an input", help: "give its emitter another folder" });
}
