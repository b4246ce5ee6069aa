import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, emptyNode, git, run } from "../bench.mjs";
import { catalogRepository } from "../catalog-repository.mjs";

export default function (bench) {
  const root = catalogRepository(bench.scratch());
  const before = () => rmSync(join(root, "catalog/generated"), { recursive: true, force: true });
  const generate = { ...cli(root, "generate"), before };
  bench.ratio("generate, every output, over node -e 0", generate, emptyNode, { atMost: 25, runs: 9 });
  bench.row("its peak memory", bench.peak(generate), "MB", { atMost: 250 });
  bench.ratio("check, the whole catalog, over node -e 0", cli(root, "check"), emptyNode, { atMost: 25, runs: 9 });
  bench.row("its peak memory", bench.peak(cli(root, "check")), "MB", { atMost: 250 });

  const staged = cli(root, "check", "--staged");
  writeFileSync(join(root, "README.md"), "Hello\n");
  git(root, "add", "--all");
  bench.ratio("check --staged, no catalog file, over node -e 0", staged, emptyNode, { atMost: 3 });

  // A small shard is the usual case, and has the target. The one with the most entries is the worst.
  for (const [family, atMost] of [["dotprod", 15], ["tcgen05_mma"]]) {
    git(root, "reset", "--quiet", "--hard");
    const shard = join(root, `catalog/overlay/${family}.toml`);
    writeFileSync(shard, readFileSync(shard, "utf8").replace(/^summary = "/m, "$&Changed. "));
    git(root, "add", "--all");
    run(cli(root, "generate", "--staged"));
    bench.ratio(`check --staged, the shard ${family} changed, over node -e 0`, staged, emptyNode, { atMost, runs: 9 });
  }
}
