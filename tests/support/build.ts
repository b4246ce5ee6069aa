import { execFileSync } from "node:child_process";

export default function buildCommandLine() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
}
