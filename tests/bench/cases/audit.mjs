import assert from "node:assert/strict";
import { cli, emptyNode, run } from "../bench.mjs";
import { LEDGER, longHistory } from "../long-history.mjs";

export default function (bench) {
  const [large, small] = [1, 10].map((part) =>
    longHistory(bench.scratch(), { commits: 100_000 / part, versions: 1000 / part }),
  );
  const audit = (root) => cli(root, "audit", "--backend", "native");
  const { checked } = JSON.parse(run(cli(large, "audit", "--format", "json")));
  assert.deepEqual([checked.commits, checked.steps], [100_000, 1000]);

  const listAndPrint = `git rev-list --first-parent HEAD -- ${LEDGER} | sed 's|$|:${LEDGER}|' | git cat-file --batch`;
  const gitAlone = { program: "sh", args: ["-c", listAndPrint], cwd: large };
  bench.ratio("100,000 commits and 1,000 versions, over Git listing and printing them", audit(large), gitAlone, {
    runs: 5,
    atMost: 3,
  });
  const [largePeak, smallPeak] = [bench.peak(audit(large)), bench.peak(audit(small))];
  bench.row("its peak memory", largePeak, "MB", { atMost: 300 });
  bench.ratio("ten times the history, time", audit(large), audit(small), { runs: 5, atMost: 12 });
  bench.row("ten times the history, memory", largePeak / smallPeak, "x", { atMost: 10 });
  bench.ratio("10,000 commits and 100 versions, over node -e 0", audit(small), emptyNode, { runs: 5 });
}
