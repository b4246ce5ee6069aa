import { cli, emptyNode, git, run } from "../bench.mjs";

export default function (bench) {
  const root = bench.scratch();
  git(root, "init", "--quiet", "--initial-branch=main");
  run(cli(root, "init"));
  git(root, "add", "--all");
  const add = {
    ...cli(root, "add", "llvm.nvvm.setmaxnreg.inc.sync.aligned.u32"),
    before: () => git(root, "clean", "--quiet", "--force"),
  };
  bench.ratio("add of setmaxnreg, over node -e 0", add, emptyNode, { runs: 3, atMost: 90 });
}
