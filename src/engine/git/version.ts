import { CannotCheck } from "../../core/errors.js";
import { type GitOptions, runGit } from "./run.js";

/** The first with `--end-of-options`, which keeps a revision from being read as a flag, and with `pre-merge-commit`. */
const OLDEST = "2.24";

export async function refuseOldGit(options: GitOptions): Promise<void> {
  const version = /\d+(\.\d+)+/.exec(await runGit(["version"], options))?.[0];
  if (!version || version.localeCompare(OLDEST, "en", { numeric: true }) >= 0) return;
  throw new CannotCheck({
    message: `Git ${version} is too old: this needs Git ${OLDEST} or later`,
    help: "install a newer Git, and put it first on PATH",
  });
}
