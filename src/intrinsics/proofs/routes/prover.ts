import { CannotCheck } from "../../../core/errors.js";
import { once } from "../../../core/memo.js";
import { withScratchFolder } from "../../../core/scratch.js";
import type { Catalog, Definition } from "../../catalog/model.js";
import { type PtxFunction, parsePtx } from "../../ptx/parse.js";
import { probeName } from "../../ptx/probe-ir.js";
import type { Support } from "../../ptx/targets.js";
import { type Attempt, Batches, type Failure } from "../../toolchain/batch.js";
import type { Ptxas } from "../../toolchain/ptxas.js";
import type { Compiler, Stopped } from "../../toolchain/routes/compiler.js";
import { INSTALL_TOOLS } from "../findings.js";
import type { RouteProof } from "./evidence.js";
import { mismatchOf } from "./match.js";
import { type Stage, writeBuild } from "./stages.js";

/** A probe as a compiler wrote it, with the target and the PTX version that it wrote. */
interface Emitted {
  fn: PtxFunction;
  on: Support;
}

const MAX_WORDS = 4;

/** Takes entries through one stage's compiler, the matcher and, where there is one, ptxas. */
export class RouteProver {
  readonly #batches = new Batches<Definition, Emitted>();

  constructor(
    private readonly stage: Stage,
    private readonly compiler: Compiler,
    private readonly ptxas?: Ptxas,
  ) {}

  /** Throws unless the compiler can build an empty program, so that a broken one is not taken to refuse every entry. */
  readonly #requireWorking = once(async (): Promise<void> => {
    const attempt = await this.#compile([], { target: "sm_80", ptx: "7.0" });
    if ("values" in attempt) return;
    const { tool, words } = attempt.failure;
    throw new CannotCheck({
      message: `${tool} cannot compile an empty program`,
      help: "mend its installation; docs/reference/bindings.md lists what each route needs",
      excerpt: words,
    });
  });

  async prove(entry: Definition): Promise<RouteProof> {
    // If it knows none of the targets, it is asked all the same, so that the refusal is in its own words.
    const on = entry.support.find(({ target }) => this.compiler.knows(target)) ?? entry.support.at(-1);
    if (!on) throw new Error(`${entry.id} has no target`);
    const { target } = on;
    const key = `${target} ${this.stage.ownPtx ? "" : on.ptx}`;
    const compiled = await this.#batches.ask(key, entry, (entries) => this.#compile(entries, on));
    if (compiled.failure) {
      await this.#requireWorking();
      return { target, refusal: rejection(compiled.failure) };
    }

    const words = mismatchOf(entry, compiled.value.fn);
    if (words) return { target, refusal: { kind: "mismatch", tool: this.#backEnd, words: words.slice(0, MAX_WORDS) } };
    const failure = await this.ptxas?.assemble(compiled.value.fn.text, compiled.value.on);
    if (failure?.kind === "untested") {
      throw new CannotCheck({ message: `ptxas ${failure.event}`, help: INSTALL_TOOLS });
    }
    // Recorded as a refusal, it would excuse a real one for good.
    if (failure?.killed) {
      throw new CannotCheck({
        message: `ptxas ${failure.event}`,
        help: "raise --timeout, or free some memory, and run it again",
      });
    }
    return failure ? { target, refusal: rejection(failure) } : { target };
  }

  get #backEnd(): Failure["tool"] {
    return this.compiler.tools.at(-1)?.name ?? "llc";
  }

  /** The bindings are generated for these entries alone: one that cannot be parsed then stops no other. */
  async #compile(entries: Definition[], on: Support): Promise<Attempt<Emitted>> {
    const catalog = catalogOf(entries);
    const { ptx, stopped } = await withScratchFolder(async (folder) => {
      await writeBuild(folder, this.stage, catalog, this.stage.probes(entries));
      const families = catalog.families.map(({ name }) => name);
      return this.compiler.compile({ folder, source: this.stage.source, families, ...on });
    });
    if (stopped) return { failure: failureOf(stopped), blamed: await this.#blame(entries, on, stopped) };

    const { functions, target, version = "" } = parsePtx(ptx);
    const values = entries.flatMap((entry) => {
      const fn = functions.get(probeName(entry));
      return fn ? { fn, on: { target: on.target, ptx: version } } : [];
    });
    if (target === on.target && values.length === entries.length) return { values };
    const output = target === on.target ? "the probe is not in its output" : `it wrote .target ${target}`;
    return { failure: failureOf({ tool: this.#backEnd, output }), blamed: new Map() };
  }

  /** Each entry that the message names is compiled alone, so that its refusal does not depend on its batch. */
  async #blame(entries: Definition[], on: Support, { output }: Stopped): Promise<Map<number, Failure>> {
    const named = new Set(output.match(/(?<=\b(?:probe|ptx)_)\w+/g));
    const blamed = new Map<number, Failure>();
    for (const [index, entry] of entries.entries()) {
      const alone = entries.length > 1 && named.has(entry.id) ? await this.#compile([entry], on) : undefined;
      if (alone && "failure" in alone) blamed.set(index, alone.failure);
    }
    return blamed;
  }
}

/** A catalog of these entries alone, under ABI IDs that mean nothing. */
export function catalogOf(definitions: readonly Definition[]): Catalog {
  const entries = definitions.map((definition, n) => ({ ...definition, abiId: `i${n}` }));
  const families = [...new Set(entries.map(({ family }) => family))].map((name) => ({
    name,
    path: name,
    title: name,
    introduction: "",
    modifiers: {},
    entries: entries.filter(({ family }) => family === name),
  }));
  const paths = { overlay: "", ledger: "" };
  return { catalogVersion: "0.0.0", intrinsicAbi: 1, notice: "", paths, families, entries, retired: [], excluded: [] };
}

/** Its error lines, without the places in scratch files and the addresses that differ from run to run. */
function failureOf({ tool, output }: Stopped): Failure {
  const lines = output.split("\n").filter((line) => /\w/.test(line));
  const errors = lines.filter((line) => /\b(?:error|fatal)\b/i.test(line) && !/\d errors? |aborting due/.test(line));
  const words = (errors.length > 0 ? errors : lines).map((line) =>
    line
      .replace(/^.*?(?=\b(?:LLVM ERROR|error|fatal)\b)/, "")
      .replace(/(?<![\w.])\/\S*\//g, "")
      .replace(/0x[\da-f]{8,}: /g, "")
      .replace(/\s+/g, " ")
      .slice(0, 300),
  );
  return { tool, kind: "refused", event: "refuses it", words: [...new Set(words)].slice(0, MAX_WORDS) };
}

function rejection({ tool, event, words }: Failure): RouteProof["refusal"] {
  return { kind: "rejected", tool, words: words.length > 0 ? words : [`${tool} ${event}`] };
}
