import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { pathInside } from "../../../core/apply.js";
import { CannotCheck } from "../../../core/errors.js";
import { describeEnd, type Finished, runProcess } from "../../../core/process.js";
import { gateReport, type Report } from "../../../core/report.js";
import { withScratchFolder } from "../../../core/scratch.js";
import { shellWord } from "../../../core/shell.js";
import { isWithin } from "../../../core/snapshot.js";
import { workTree } from "../../../core/work-tree.js";
import type { Generator, Policy } from "../../policy/policy.js";
import { assertOwnCode } from "../../policy/trust.js";
import { outputCandidates, readAllOutputs, sourceFiles } from "../files.js";
import type { Outputs } from "../place.js";
import { type CheckRequest, trustOf } from "../source.js";

/** The first run may have to compile the generator. */
const TIMEOUT_MS = 30 * 60_000;

/** What a generator wrote, by path. */
export type Generated = ReadonlyMap<string, Uint8Array>;

/**
 * What another generator makes of a snapshot's inputs. It works on a copy, so a check writes nothing, the index can be
 * judged while the work tree differs, and a run that is killed leaves no output half written.
 */
export async function runOtherGenerator(request: CheckRequest, generator: Generator): Promise<Generated> {
  const {
    policy,
    snapshot,
    source: { files: marked },
  } = request;
  const trust = trustOf(request);
  if (!trust)
    throw new CannotCheck({ message: `${generator.name} only runs in a work tree`, help: "run this in a clone" });
  const inputs = await sourceFiles(snapshot, policy.catalog.inputs);
  await assertOwnCode(
    trust,
    inputs.filter((path) => !isWithin(path, policy.catalog.directory) && path !== policy.ledger),
  );

  return withScratchFolder(async (copy) => {
    const folders = new Set([...inputs, ...(await outputCandidates(snapshot, marked))].map((path) => dirname(path)));
    for (const folder of folders) mkdirSync(dirname(pathInside(copy, `${folder}/file`)), { recursive: true });
    for (const path of inputs) writeFileSync(pathInside(copy, path), (await snapshot.read(path)) ?? "");

    const finished = await runCommand(generator.generate, trust.root, copy);
    if (finished.status !== 0) throw commandFailed(generator.generate, finished, copy);
    const files = await readAllOutputs(workTree(copy), marked);
    if (files.size === 0) {
      throw new CannotCheck({
        message: `${spell(generator.generate)} wrote no output below {root}`,
        help: "check `generate`, `marker` and `outputs` under [generator] in the policy",
      });
    }
    return files;
  });
}

export function asOutputs(generated: Generated, policy: Policy): Outputs {
  const source = sourceOfOutputs(policy);
  return new Map([...generated].map(([path, bytes]) => [path, { source, bytes: async () => bytes }]));
}

/** Which of its inputs gives an output is known to the generator alone. */
export function sourceOfOutputs({ catalog }: Policy): string {
  return `the inputs in ${catalog.directory}/`;
}

/** Runs one of the policy's commands in the work tree. */
async function runCommand(command: readonly string[], root: string, target = root): Promise<Finished> {
  const [program = "", ...args] = command.map((word) => word.replaceAll("{root}", () => target));
  // In a hook these point at the index that is being committed, which any Git command of the generator's would spoil.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
  try {
    return await runProcess(program, args, { cwd: root, env, timeoutMs: TIMEOUT_MS });
  } catch (error) {
    if (!(error instanceof CannotCheck)) throw error;
    throw new CannotCheck({
      message: `cannot start the repository's generator: ${spell(command)}`,
      help: `install ${program}, then run the command again`,
      excerpt: [error.message],
    });
  }
}

function commandFailed(command: readonly string[], finished: Finished, copy?: string): CannotCheck {
  const output = (finished.stderr.trim() || finished.stdout.trim()).split("\nStack backtrace:")[0] ?? "";
  return new CannotCheck({
    message: `the repository's generator ${describeEnd(finished)}: ${spell(command)}`,
    help: "mend what it reports, then run the command again",
    excerpt: (copy ? output.replaceAll(`${copy}/`, "") : output).split("\n").filter(Boolean).slice(-12),
  });
}

/** The command as a person would type it in the work tree. */
function spell(command: readonly string[]): string {
  return command.map((word) => shellWord(word.replaceAll("{root}", "."))).join(" ");
}

/** Runs the command with which the generator proves its own catalog. */
export async function probeWithGenerator(
  root: string,
  { probe: command }: Generator,
  recorded = false,
): Promise<Report> {
  if (!command || recorded) {
    const why = command ? `${spell(command)} was not run` : "the policy gives its generator no `probe` command";
    return gateReport("probe", "not run", { notes: [`llc did not run: ${why}`] });
  }
  const finished = await runCommand(command, root);
  if (finished.status !== 0) throw commandFailed(command, finished);
  return gateReport("probe", spell(command));
}
