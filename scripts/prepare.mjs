// npm runs this after installing here, before packing, and when it builds the package from a Git URL.
import { existsSync, realpathSync, rmSync } from "node:fs";
import { sep } from "node:path";
import { mustSetUp, root, TUNING } from "./steps.mjs";

mustSetUp(["scripts/build.mjs"]);
rmSync(`${root}dist/lib`, { recursive: true, force: true });
// Whoever installs from a Git URL waits for this twice, and `npm run typecheck` has checked the types.
mustSetUp([...TUNING, "node_modules/typescript/bin/tsc", "--noCheck"]);

// Hooks are for people who work on this checkout. Installing the package elsewhere must change none.
const startedHere = `${realpathSync(process.env.INIT_CWD ?? ".")}${sep}`.startsWith(root);
if (startedHere && existsSync(`${root}.git`)) {
  const { default: husky } = await import("husky");
  const problem = husky();
  if (problem) console.error(problem);
}
