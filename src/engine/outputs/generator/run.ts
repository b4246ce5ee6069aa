import { setTimeout as sleep } from "node:timers/promises";
import { type CacheKey, cacheOf } from "../../../core/cache.js";
import { CannotCheck } from "../../../core/errors.js";
import { sha256 } from "../../../core/hash.js";
import { sameText, withLf } from "../../../core/line-ends.js";
import type { Snapshot } from "../../../core/snapshot.js";
import { workTree } from "../../../core/work-tree.js";
import { writesInPlace } from "../../policy/generators.js";
import type { Generator } from "../../policy/policy.js";
import { assertOwnCode } from "../../policy/trust.js";
import { firstChange } from "../excerpt.js";
import { generatorFiles, outputCandidates } from "../files.js";
import type { Outputs } from "../place.js";
import { type CheckRequest, trustOf } from "../source.js";
import { spell } from "./command.js";
import { describeInputs, inputsIn, mayBeCode } from "./inputs.js";
import { type Files, type Job, mayBeHandwritten, runInScratch } from "./scratch-run.js";

/** Two runs on the same inputs gave different outputs, so nobody is to blame for a difference. */
export class NotRepeatable extends CannotCheck {}

interface Remembered {
  outputs: Files;
  /** Whether a second run gave the same. */
  isConfirmed: boolean;
}

/** The runs of one generator on one snapshot. Each is remembered by the content of all that went in. */
export class Runs {
  private constructor(
    private readonly request: CheckRequest,
    private readonly job: Job,
    /** The inputs that the user's own generators have just written. */
    private readonly own: ReadonlySet<string>,
    /** The inputs that the work tree has otherwise, for a command that starts there and so may read them. */
    private readonly nearby: Files,
  ) {}

  static async of(request: CheckRequest, generator: Generator, own: ReadonlySet<string> = new Set()): Promise<Runs> {
    const { root, snapshot } = request;
    const { name, generate: command } = generator;
    if (!command) throw new CannotCheck({ message: `the policy gives ${name} no command`, help: "add `generate`" });
    if (root === undefined)
      throw new CannotCheck({ message: `${name} only runs in a work tree`, help: "run this in a clone" });
    const inputs = await readAll(snapshot, await inputsIn(snapshot, generator));
    const present = await readAll(snapshot, await outputCandidates(snapshot, generatorFiles(generator)));
    const mayStray = !writesInPlace(command) && generator.catalog === undefined;
    const onDisk = mayStray ? await readAll(workTree(root), await inputsIn(workTree(root), generator)) : [];
    const nearby = new Map([...onDisk].filter(([path, bytes]) => !sameText(bytes, inputs.get(path))));
    return new Runs(request, { generator, command, root, inputs, present }, own, nearby);
  }

  /** What the generator gives. */
  async result(): Promise<Files> {
    return this.recall()?.outputs ?? this.remember({ outputs: await this.run(), isConfirmed: false });
  }

  /** The same, for a check. A result that differs from the snapshot's files must come twice before anyone is blamed. */
  async verdict(): Promise<Files> {
    const known = this.recall();
    if (known && (known.isConfirmed || this.isPresent(known.outputs))) return known.outputs;
    const outputs = await this.run();
    if (this.isPresent(outputs)) return this.remember({ outputs, isConfirmed: false });
    if (!known || firstDifference(known.outputs, outputs)) {
      // A time in an output may count in seconds, so the second run waits for the next one, by the coarsest clock.
      await sleep(1020 - (Date.now() % 1000));
      this.requireSame(outputs, await this.run());
    }
    return this.remember({ outputs, isConfirmed: true });
  }

  private async run(): Promise<Files> {
    const { generator, inputs, present } = this.job;
    // Data may hold commands too. In the index it is the user's own, and in a commit it may be anyone's.
    const code = (
      this.request.kind === "commit" && generator.catalog === undefined
        ? [...inputs.keys(), ...present.keys()]
        : [...inputs.keys()].filter((path) => mayBeCode(path, generator, this.request.policy))
    ).filter((path) => !this.own.has(path));
    await assertOwnCode(trustOf(this.request), code);
    return runInScratch(this.job);
  }

  private isPresent(outputs: Files): boolean {
    const files = generatorFiles(this.job.generator);
    return !firstDifference(
      outputs,
      new Map([...this.job.present].filter(([path, bytes]) => files.isOutput(path, bytes))),
    );
  }

  private requireSame(first: Files, second: Files): void {
    const path = firstDifference(first, second);
    if (path === undefined) return;
    throw new NotRepeatable({
      path,
      ...firstChange(withLf(first.get(path) ?? ""), withLf(second.get(path) ?? "")),
      message: `this output differs between two runs of ${spell(this.job.command)} on the same inputs`,
      help: "make the generator write no time, random order or folder's name; or take this file out of its `outputs`",
    });
  }

  /** `rebuild` asks for a real run. */
  private recall(): Remembered | undefined {
    return this.request.rebuild ? undefined : cacheOf(this.job.root).read<Remembered>(this.keyFor(this.job.present));
  }

  private remember(result: Remembered): Files {
    const { root, present, generator } = this.job;
    const cache = cacheOf(root);
    cache.write(this.keyFor(present), result);
    // Once these outputs are written, they go in too.
    if (this.keepsOutputs() && !this.isPresent(result.outputs)) {
      const others = [...present].filter(([path, bytes]) => !generatorFiles(generator).isOutput(path, bytes));
      cache.write(this.keyFor(new Map([...others, ...result.outputs])), result);
    }
    return result.outputs;
  }

  private keyFor(present: Files): CacheKey {
    const { generator, inputs } = this.job;
    const hashes = (files: Files): string[] => [...files].map(([path, bytes]) => `${path} ${sha256(bytes)}`).sort();
    return {
      subject: `run of ${generator.outputs}`,
      inputs: [generator, hashes(inputs), hashes(this.nearby), this.keepsOutputs() && hashes(present)],
    };
  }

  /** Whether what lies where the outputs go can be among them afterwards. */
  private keepsOutputs(): boolean {
    const { command, generator, present } = this.job;
    if (writesInPlace(command) || generator.marker === undefined) return true;
    return [...present].some(([path, bytes]) => mayBeHandwritten(generator, path, bytes));
  }
}

function firstDifference(one: Files, other: Files): string | undefined {
  return [...one.keys(), ...other.keys()].find((path) => !sameText(one.get(path), other.get(path)));
}

async function readAll(snapshot: Snapshot, paths: readonly string[]): Promise<Files> {
  const contents = await Promise.all(paths.map((path) => snapshot.read(path)));
  return new Map(paths.map((path, n) => [path, contents[n] ?? new Uint8Array()]));
}

export function asOutputs(generated: Files, generator: Generator): Outputs {
  const source = describeInputs(generator);
  return new Map([...generated].map(([path, bytes]) => [path, { source, bytes: async () => bytes }]));
}
