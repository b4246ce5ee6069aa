import { realpathSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { CannotCheck } from "../core/errors.js";
import { below } from "../core/files.js";
import { packagePath } from "../core/package.js";
import { isWithin } from "../core/snapshot.js";
import type { Checkout } from "../engine/outputs/project.js";
import { ledgerOf } from "../engine/policy/policy.js";
import { type ProjectOptions, projectAt } from "../project/open.js";

type Commands = string | string[];
export type LintStagedTask = string | ((files: readonly string[]) => Commands | Promise<Commands>);
export type LintStagedConfig = Record<string, LintStagedTask | LintStagedTask[]>;

export interface LintStagedOptions extends ProjectOptions {
  /** Whether to add `check --staged` as a task. Turn it off where the `pre-commit` hook runs it. Default: true. */
  gate?: boolean;
}

/**
 * A lint-staged configuration whose tasks never see the ledger or a file that a tool writes: a formatter would turn an
 * output into a hand edit. lint-staged runs nothing for a commit that only deletes, so this does not replace the hook.
 */
export function lintStaged(
  tasks: LintStagedConfig = {},
  { gate = true, ...options }: LintStagedOptions = {},
): LintStagedConfig {
  const { checkout: open } = projectAt(options);
  const guard =
    (task: LintStagedTask): LintStagedTask =>
    async (files) => {
      const checkout = await open();
      const written = await Promise.all(files.map((file) => isToolWritten(checkout, file)));
      const kept = files.filter((_, n) => !written[n]);
      if (kept.length === 0) return [];
      return typeof task === "string" ? [task, ...kept.map(argument)].join(" ") : task(kept);
    };
  const check = async (): Promise<string> => {
    if (typeof options.policy === "object") {
      const help = "give `policy` the path of a file, or set `gate: false`";
      throw new CannotCheck({ message: "the gate runs as a command, which cannot take a policy as an object", help });
    }
    const flags = [
      `--repo-root=${(await open()).root}`,
      options.policy && `--policy=${options.policy}`,
      options.preset && `--preset=${options.preset}`,
    ];
    const words = [process.execPath, packagePath("dist/bin/intrinsic-ledger.js"), "check", "--staged", ...flags];
    return words.flatMap((word) => (word ? argument(word) : [])).join(" ");
  };
  const guarded = Object.entries(tasks).map(([glob, list]) => [glob, [list].flat().map(guard)]);
  // Every file, spelt so as not to replace a task of the user's.
  return Object.fromEntries(gate ? [...guarded, ["{*,**/*}", check]] : guarded);
}

async function isToolWritten({ root, policy, tree, source: { files } }: Checkout, file: string): Promise<boolean> {
  const path = below(root, join(realpathSync(dirname(file)), basename(file)));
  if (path === undefined) return false;
  const recorded = ["imported.json", "evidence", "origin"].map((name) => posix.join(policy.catalog.directory, name));
  if (ledgerOf(policy, path) || recorded.some((own) => isWithin(path, own))) return true;
  const bytes = files.mayBeOutput(path) && (await tree.read(path));
  return bytes ? files.isOutput(path, bytes) : false;
}

/** lint-staged splits a command itself, with no shell, and knows quotes but no escapes. */
function argument(word: string): string {
  const quote = ['"', "'"].find((mark) => !word.includes(mark));
  if (quote) return `${quote}${word}${quote}`;
  throw new CannotCheck({
    message: `lint-staged cannot pass on a name with both kinds of quote: ${word}`,
    help: "rename the file",
  });
}
