import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, emptyNode, git, run } from "../bench.mjs";
import { cold } from "../catalog-repository.mjs";
import { LEDGER, ledgerText, longHistory } from "../long-history.mjs";

export default function (bench) {
  const [large, small] = [1, 10].map((part) =>
    longHistory(bench.scratch(), { commits: 100_000 / part, versions: 1000 / part }),
  );
  const warm = (root) => cli(root, "audit", "--backend", "native");
  const audit = (root) => cold(warm(root));
  const { checked } = JSON.parse(run(cli(large, "audit", "--format", "json")));
  assert.deepEqual([checked.commits, checked.steps], [100_000, 1000]);

  const listAndPrint = `git rev-list --first-parent HEAD -- ${LEDGER} | sed 's|$|:${LEDGER}|' | git cat-file --batch`;
  const gitAlone = { program: "sh", args: ["-c", listAndPrint], cwd: large };
  bench.ratio("100,000 commits and 1,000 versions, cold, over Git listing and printing them", audit(large), gitAlone, {
    runs: 5,
    atMost: 3,
  });
  const [largePeak, smallPeak] = [bench.peak(audit(large)), bench.peak(audit(small))];
  bench.row("its peak memory", largePeak, "MB", { atMost: 300 });
  bench.ratio("ten times the history, time", audit(large), audit(small), { runs: 5, atMost: 12 });
  bench.row("ten times the history, memory", largePeak / smallPeak, "x", { atMost: 10 });
  bench.ratio("100,000 commits and 1,000 versions, warm, over node -e 0", warm(large), emptyNode, { runs: 5 });

  // With a release, a gate must know where in the history that lies.
  const policy = 'schema = 1\nextends = "cuda-oxide"\n[history]\nreleases = ["v*"]\n';
  mkdirSync(join(large, "policy"));
  writeFileSync(join(large, "policy/policy.toml"), policy);
  git(large, "add", "--all");
  git(large, "commit", "--quiet", "--message", "Name the releases");
  git(large, "tag", "v1", "HEAD~50000");
  writeFileSync(join(large, LEDGER), ledgerText(1860));
  const gate = cli(large, "check-abi-history");
  bench.ratio("check-abi-history there, with a release, warm, over node -e 0", gate, emptyNode, {
    runs: 5,
    atMost: 10,
  });
}
