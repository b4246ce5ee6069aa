import { cli, emptyNode } from "../bench.mjs";
import { catalogRepository, cold } from "../catalog-repository.mjs";

export default function (bench) {
  const job = cold(cli(catalogRepository(bench.scratch()), "check-intrinsics"));
  bench.ratio("check-intrinsics, with no cache, over node -e 0", job, emptyNode, { atMost: 200, runs: 5 });
  bench.row("its peak memory", bench.peak(job), "MB");
}
