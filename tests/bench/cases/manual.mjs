import { rmSync } from "node:fs";
import { join } from "node:path";
import { cli } from "../bench.mjs";
import { catalogRepository, cold } from "../catalog-repository.mjs";

export default function (bench) {
  const root = catalogRepository(bench.scratch());
  const generate = cold(cli(root, "generate"));

  const out = join(bench.scratch(), "site");
  const site = { ...cli(root, "manual", "--out", out), before: () => rmSync(out, { recursive: true, force: true }) };
  bench.ratio("the whole site from nothing, over a generate with no cache and nothing to write", site, generate, {
    atMost: 3,
    runs: 7,
  });
  bench.row("its peak memory", bench.peak(site), "MB");
}
