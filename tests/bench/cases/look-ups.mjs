import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, emptyNode, git, run } from "../bench.mjs";
import { catalogRepository } from "../catalog-repository.mjs";

const FAMILIES = ["dotprod", "reduction", "atomic_ordered", "tcgen05_mma"];

export default function (bench) {
  const root = catalogRepository(bench.scratch());
  for (let n = 0; n < 20; n++) {
    const shard = join(root, `catalog/overlay/${FAMILIES[n % FAMILIES.length]}.toml`);
    writeFileSync(shard, readFileSync(shard, "utf8").replace(/^summary = "/m, "$&Changed. "));
    git(root, "commit", "--quiet", "--all", "--message", `Reword ${n}`);
  }
  const commands = ["show dp4a_s32", "show dp4a.s32.s32", "log dp4a_s32", "audit", "diff HEAD~20", "coverage", "list"];
  for (const command of commands)
    bench.ratio(`${command}, warm, over node -e 0`, cli(root, ...command.split(" ")), emptyNode, {
      atMost: 10,
      runs: 7,
    });
  // The cache has the shards of these ranges, and not their comparison.
  const unseen = cli(root, "diff", "");
  let distance = 0;
  unseen.before = () => unseen.args.splice(-1, 1, `HEAD~${20 - (distance++ % 7)}`);
  for (let n = 0; n < 7; n++) run(cli(root, "diff", `HEAD~${20 - n}`));
  bench.ratio("diff over a range that is new to the cache, over node -e 0", unseen, emptyNode, { atMost: 10, runs: 7 });
}
