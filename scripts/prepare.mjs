// npm runs this after installing here, before packing, and when it builds the package from a Git URL.
import { existsSync, realpathSync } from "node:fs";
import { sep } from "node:path";
import { mustSetUp, root } from "./steps.mjs";

mustSetUp(["scripts/build.mjs"]);
mustSetUp(["scripts/library.mjs"]);

// Hooks are for people who work on this checkout. Installing the package elsewhere must change none.
const startedHere = `${realpathSync(process.env.INIT_CWD ?? ".")}${sep}`.startsWith(root);
if (startedHere && existsSync(`${root}.git`)) {
  const { default: husky } = await import("husky");
  const problem = husky();
  if (problem) console.error(problem);
}
