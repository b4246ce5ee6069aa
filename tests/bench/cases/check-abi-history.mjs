import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, emptyNode, git } from "../bench.mjs";
import { LEDGER, ledgerText, longHistory } from "../long-history.mjs";

export default function (bench) {
  const root = longHistory(bench.scratch(), { commits: 860, versions: 6, rows: 852 });
  git(root, "checkout", "--quiet", "-b", "work");
  for (const rows of [859, 860, 861]) {
    writeFileSync(join(root, LEDGER), ledgerText(rows));
    git(root, "commit", "--quiet", "--all", "--message", "Add rows");
  }
  const check = cli(root, "check-abi-history", "--base-ref", "main");
  bench.ratio("857 published rows and three commits, over node -e 0", check, emptyNode, { atMost: 5 });
  bench.ratio("the same, finding the base by itself", cli(root, "check-abi-history"), emptyNode, { atMost: 5 });
  bench.row("its peak memory", bench.peak(check), "MB");
}
