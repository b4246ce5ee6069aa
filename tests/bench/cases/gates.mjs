import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, emptyNode, git, projectRoot, run } from "../bench.mjs";

export default function (bench) {
  const root = bench.scratch();
  const generated = join(root, "catalog/generated");
  cpSync(join(projectRoot, "catalog"), join(root, "catalog"), { recursive: true });
  mkdirSync(join(root, "policy"));
  writeFileSync(join(root, "policy/policy.toml"), "schema = 1\n");
  git(root, "init", "--quiet", "--initial-branch=main");
  run(cli(root, "assign"));

  const generate = { ...cli(root, "generate"), before: () => rmSync(generated, { recursive: true, force: true }) };
  bench.ratio("generate, every output, over node -e 0", generate, emptyNode, { atMost: 25, runs: 7 });
  bench.row("its peak memory", bench.peak(generate), "MB", { atMost: 250 });
  git(root, "add", "--all");
  git(root, "commit", "--quiet", "--message", "Start");
  bench.ratio("check, the whole catalog, over node -e 0", cli(root, "check"), emptyNode, { atMost: 25, runs: 7 });
  bench.row("its peak memory", bench.peak(cli(root, "check")), "MB", { atMost: 250 });

  const staged = cli(root, "check", "--staged");
  writeFileSync(join(root, "README.md"), "Hello\n");
  git(root, "add", "--all");
  bench.ratio("check --staged, no catalog file, over node -e 0", staged, emptyNode, { atMost: 3 });

  const shard = join(root, "catalog/overlay/dotprod.toml");
  writeFileSync(shard, readFileSync(shard, "utf8").replace(/^summary = "/m, "$&Changed. "));
  git(root, "add", "--all");
  run(cli(root, "generate", "--staged"));
  bench.ratio("check --staged, one shard changed, over node -e 0", staged, emptyNode, { atMost: 15, runs: 7 });
}
