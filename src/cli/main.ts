import { errorCode } from "../core/errors.js";
import { faultOf, gateReport, type Report, unverified, withCounts } from "../core/report.js";
import type { GitLocation } from "../engine/git/native/locate.js";
import { formatIn, parseArguments } from "./arguments.js";
import { commands } from "./commands/index.js";
import { type PrintOptions, print } from "./print.js";

/** From `runBundle`: a parameter of the function that scripts/build.mjs wraps this bundle in. */
declare const relatedCommitIn: GitLocation | undefined;

const EXIT_CODES = { pass: 0, fail: 1, unverified: 2 };

const argv = process.argv.slice(2);
let options: PrintOptions = { format: formatIn(argv) };
let reported = false;

function stopped(error: unknown): Report {
  return withCounts({ ...gateReport("", "", { findings: [unverified(faultOf(error))] }), gates: [] });
}

// The exit code is set and `process.exit` is not called, since that would cut off what a pipe has not yet taken.
async function main(): Promise<void> {
  const invocation = parseArguments(argv, commands);
  if (!invocation) {
    process.exitCode = 0;
    return;
  }
  const { format, verbose = false, ...flags } = invocation.flags;
  options = { format, verbose, repoRoot: flags.repoRoot };
  const { command, args } = invocation;
  // The help and the version do not pay to load this.
  const { projectAt } = await import("../project/open.js");
  const project = projectAt({ ...flags, defaultRoot: command.defaultRoot?.() }, relatedCommitIn);
  const answer = await command.run({ project, flags: flags as never, args, format, verbose });
  const result = "report" in answer ? answer : { report: answer };
  process.exitCode = EXIT_CODES[result.report.outcome];
  await print(result, options);
  reported = true;
}

async function abort(error: unknown): Promise<void> {
  process.exitCode = 2;
  // After the report, stdout is complete; a second object there would spoil the first.
  await print({ report: stopped(error) }, reported ? { format: "text" } : options);
  reported = true;
}

// A reader such as `head` may leave early, and the verdict stands. Any other failure to write loses the report.
process.stdout.on("error", (error) => {
  if (errorCode(error) === "EPIPE") return;
  process.exitCode ||= 2;
  process.stderr.write(`intrinsic-ledger: could not write the report: ${error.message}\n`);
});
process.stderr.on("error", () => {});
// A write past the limit on file size fails, and its writer deals with that. With no listener of ours, signal-exit would
// take the signal that comes with it for fatal, and end the command with no report.
process.on("SIGXFSZ", () => {});
if (!process.env.INTRINSIC_LEDGER_DEBUG) {
  process.once("uncaughtException", (error) =>
    abort(error).finally(() => process.stdout.write("", () => process.exit(2))),
  );
}

// Until there is a verdict, leaving for any reason must not look like a pass.
process.exitCode = 2;
main().catch(abort);
