import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, emptyNode, git, run } from "../bench.mjs";

export default function (bench) {
  const root = bench.scratch();
  git(root, "init", "--quiet", "--initial-branch=main");
  run(cli(root, "init"));
  git(root, "add", "--all");
  git(root, "commit", "--quiet", "--message", "Start");
  writeFileSync(join(root, "README.md"), "Hello\n");
  git(root, "add", "--all");

  // The installed hook as Git runs it, with its shell scripts.
  const hook = { program: join(root, ".git/hooks/pre-commit"), args: [], cwd: root };
  bench.ratio("the pre-commit hook, no catalog file, over node -e 0", hook, emptyNode, { atMost: 3, runs: 31 });
}
