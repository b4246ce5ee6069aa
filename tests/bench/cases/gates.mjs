import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, emptyNode, git, run } from "../bench.mjs";
import { cacheFolder, catalogRepository, cold, withoutOutputs } from "../catalog-repository.mjs";

export default function (bench) {
  const root = catalogRepository(bench.scratch());
  const fresh = {
    "generate, writing every output": withoutOutputs(cold(cli(root, "generate"))),
    check: cold(cli(root, "check")),
  };
  for (const [name, command] of Object.entries(fresh)) {
    bench.ratio(`${name}, with no cache, over node -e 0`, command, emptyNode, { atMost: 50, runs: 9 });
    bench.row("its peak memory", bench.peak(command), "MB", { atMost: 300 });
  }
  bench.ratio("check, with a warm cache, over node -e 0", cli(root, "check"), emptyNode, { atMost: 8 });

  const staged = cli(root, "check", "--staged");
  writeFileSync(join(root, "README.md"), "Hello\n");
  git(root, "add", "--all");
  bench.ratio("check --staged, no catalog file, over node -e 0", staged, emptyNode, { atMost: 3 });

  // Whoever edits a shard has had the history judged before.
  run(cli(root, "check-abi-history"));
  const unchanged = join(bench.scratch(), "cache");
  cpSync(cacheFolder(root), unchanged, { recursive: true });
  const forgetChange = () => {
    rmSync(cacheFolder(root), { recursive: true });
    cpSync(unchanged, cacheFolder(root), { recursive: true });
  };
  // A small shard is the usual case, and has the target. The one with the most entries is the worst.
  for (const [family, atMost] of [["dotprod", 10], ["tcgen05_mma"]]) {
    git(root, "reset", "--quiet", "--hard");
    const shard = join(root, `catalog/overlay/${family}.toml`);
    writeFileSync(shard, readFileSync(shard, "utf8").replace(/^summary = "/m, "$&Changed. "));
    git(root, "add", "--all");
    run(cli(root, "generate", "--staged"));
    bench.ratio(`check --staged, ${family} changed and generated, over node -e 0`, staged, emptyNode, { atMost });
    const elsewhere = { ...staged, before: forgetChange };
    bench.ratio("the same, with the cache as it was before the change", elsewhere, emptyNode, { atMost, runs: 9 });
  }
}
