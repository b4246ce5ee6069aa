// `npm start`: installs what is missing, then runs the main job.
import { bin, installAndBuild, node, setUp } from "./steps.mjs";

installAndBuild();
const args = process.argv.slice(2);
if (!args.includes("--recorded") && setUp([bin, "toolchain", "install"]) !== 0) {
  console.error("llc could not be installed, so each probe is held against its recorded evidence.");
  args.push("--recorded");
}
process.exitCode = node([bin, "check-intrinsics", ...args]);
