#!/usr/bin/env node
// Most commits touch no catalog file. This entry is bundled by itself, so that it can say so without loading the
// argument parser or zod. It only ever answers "pass"; everything else, errors included, is left to main.
import { writeSync } from "node:fs";
import { type GitLocation, locate } from "../engine/git/native/locate.js";
import { NativeRepository } from "../engine/git/native/repository.js";
import { isRunByHand, passIfUnrelated } from "../engine/hooks/unrelated-commit.js";
import { quickLoadPolicy } from "../engine/policy/quick-load.js";
import { inertJson } from "../engine/report/inert.js";
import { renderText } from "../engine/report/text.js";
import { findRoot, refuseSubfolder } from "../project/root.js";
import { touchesOutputs } from "../project/staged-outputs.js";
import { runBundle } from "./bundle.js";

const STAGED_CHECK = /^(check\0--staged|hook\0pre-commit)(?:\0--repo-root[\0=]([^\0]+))?(\0--format[\0=]json)?$/;

/** Where it has looked at the commit and could not pass it, it gives the repository, so that main does not look again. */
async function answerAtOnce(argv: readonly string[]): Promise<"passed" | GitLocation | undefined> {
  const [, command, repoRoot, json] = STAGED_CHECK.exec(argv.join("\0")) ?? [];
  if (!command || isRunByHand()) return undefined;
  const root = findRoot(repoRoot);
  if (command.startsWith("check")) refuseSubfolder(root);
  const location = await locate(root);
  const repository = new NativeRepository(root, location);
  const report = await passIfUnrelated(repository, await repository.mergeHeads(), quickLoadPolicy, touchesOutputs);
  if (!report) return location;
  if (json) writeSync(1, inertJson(report));
  else if (command.startsWith("check")) writeSync(1, renderText(report, { color: false }));
  return "passed";
}

// Until there is a verdict, leaving for any reason must not look like a pass.
process.exitCode = 2;
answerAtOnce(process.argv.slice(2))
  .catch(() => undefined)
  .then((answer) => {
    if (answer === "passed") process.exitCode = 0;
    else runBundle(__dirname, answer);
  });
