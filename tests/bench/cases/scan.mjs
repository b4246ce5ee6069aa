import assert from "node:assert/strict";
import { cli, emptyNode, git, run } from "../bench.mjs";

const [FILES, COMMITS] = [7000, 15_000];

const enumOf = (name, rows) =>
  `enum ${name} {\n${Array.from({ length: rows }, (_, n) => `  ${name}_${n} = ${n},\n`).join("")}};\n`;

/** About 10 KB of C++, with a small enum of its own. One file in five is a header. */
function source(n, edition) {
  const functions = Array.from(
    { length: 100 },
    (_, k) =>
      `inline int f${n}_${k}(int a, int b) {\n  // Edition ${edition}.\n  return a > b ? a * ${k} : b + ${n};\n}\n`,
  );
  return [`src/part${n % 70}/file${n}.${n % 5 === 0 ? "h" : "cpp"}`, enumOf(`Local${n}`, 4) + functions.join("")];
}

/** Each commit edits one file, and every hundredth also adds an opcode. */
function history() {
  const commits = Array.from({ length: COMMITS }, (_, n) => {
    const files = n === 0 ? Array.from({ length: FILES }, (_, k) => source(k, 0)) : [source((n * 7919) % FILES, n)];
    if (n % 100 === 0) files.push(["include/opcodes.h", enumOf("OP", 500 + n / 100)]);
    const changes = files.map(([path, text]) => `M 644 inline ${path}\ndata ${text.length}\n${text}\n`);
    return `commit refs/heads/main\ncommitter Bench <bench@example.com> ${1e9 + n} +0000\ndata 0\n${changes.join("")}`;
  });
  return commits.join("");
}

export default function (bench) {
  const root = bench.scratch();
  git(root, "init", "--quiet", "--bare", "--initial-branch=main");
  run({ program: "git", args: ["fast-import", "--quiet"], cwd: root, input: history() });
  assert.equal(JSON.parse(run(cli(root, "scan", "--format", "json"))).candidates[0].path, "include/opcodes.h");
  bench.ratio("7,000 files and 15,000 commits, over node -e 0", cli(root, "scan"), emptyNode, { runs: 3, atMost: 400 });
  bench.row("its peak memory", bench.peak(cli(root, "scan")), "MB", { atMost: 500 });
}
