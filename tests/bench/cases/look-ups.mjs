import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, emptyNode, git } from "../bench.mjs";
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
}
