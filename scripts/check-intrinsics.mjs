// `npm run check-intrinsics -- BASE`: the main job, with the tools that are already installed.
import { bin, installAndBuild, node } from "./steps.mjs";

installAndBuild();
process.exitCode = node([bin, "check-intrinsics", ...process.argv.slice(2)]);
