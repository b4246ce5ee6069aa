import { CannotCheck } from "../../../core/errors.js";
import { describeEnd, runProcess } from "../../../core/process.js";
import { gateReport, type Report } from "../../../core/report.js";
import { shellWord } from "../../../core/shell.js";
import type { Generator } from "../../policy/policy.js";

/** Runs one of a generator's commands, and throws with its last lines if it fails. `{root}` stands for `target`. */
export async function runCommand(
  command: readonly string[],
  generator: Generator,
  cwd: string,
  target: string,
): Promise<void> {
  const { timeout } = generator;
  const [program = "", ...args] = command.map((word) => word.replaceAll("{root}", () => target));
  // In a hook these point at the index that is being committed, which any Git command of the generator's would spoil.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
  const finished = await runProcess(program, args, { cwd, env: { ...env, PWD: cwd }, timeoutMs: timeout * 1000 }).catch(
    (error) => {
      if (!(error instanceof CannotCheck)) throw error;
      throw new CannotCheck({
        message: `cannot start the repository's generator: ${spell(command)}`,
        help: program.includes("/")
          ? `list ${program} under \`inputs\`, and make it executable`
          : `install ${program}, then run the command again`,
        excerpt: [error.message],
      });
    },
  );
  if (finished.status === 0) return;
  const output = (finished.stderr.trim() || finished.stdout.trim()).split(/\nstack backtrace:/i)[0] ?? "";
  const more = finished.timedOut
    ? `; if it needs more than ${timeout} seconds, set its \`timeout\``
    : command === generator.generate && cwd === target
      ? "; it sees only its `inputs` and `outputs`"
      : "";
  throw new CannotCheck({
    message: `the repository's generator ${describeEnd(finished)}: ${spell(command)}`,
    help: `mend what it reports, then run the command again${more}`,
    excerpt: output.replaceAll(`${target}/`, "").split("\n").filter(Boolean).slice(-12),
  });
}

/** The command as a person would type it in the work tree. */
export function spell(command: readonly string[]): string {
  return command.map((word) => shellWord(word.replaceAll("{root}", "."))).join(" ");
}

/** Runs the command with which the generator proves its own catalog. */
export async function probeWithGenerator(root: string, generator: Generator, recorded = false): Promise<Report> {
  const { probe: command } = generator;
  if (!command || recorded) {
    const why = command ? `${spell(command)} was not run` : "the policy gives its generator no `probe` command";
    return gateReport("probe", "not run", { notes: [`llc did not run: ${why}`] });
  }
  await runCommand(command, generator, root, root);
  return gateReport("probe", spell(command));
}
