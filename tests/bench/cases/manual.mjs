import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cli, git, projectRoot, run } from "../bench.mjs";

export default function (bench) {
  const root = bench.scratch();
  for (const folder of ["catalog", "policy"])
    cpSync(join(projectRoot, folder), join(root, folder), { recursive: true });
  git(root, "init", "--quiet", "--initial-branch=main");
  run(cli(root, "assign"));
  const generate = cli(root, "generate");
  run(generate);
  git(root, "add", "--all");
  git(root, "commit", "--quiet", "--message", "Start the catalog");

  const out = join(bench.scratch(), "site");
  const site = { ...cli(root, "manual", "--out", out), before: () => rmSync(out, { recursive: true, force: true }) };
  bench.ratio("the whole site from nothing, over a generate with nothing to write", site, generate, {
    atMost: 3,
    runs: 7,
  });
  bench.row("its peak memory", bench.peak(site), "MB");
}
