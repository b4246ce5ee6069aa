// Made-up histories with the shapes of Vulkan's and ggml's headers, ONNX's messages and TensorFlow Lite's schema.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, emptyNode, git, run } from "../bench.mjs";
import { cold } from "../catalog-repository.mjs";

const each = (count, text) => Array.from({ length: Math.floor(count) }, (_, n) => text(n)).join("");

/** Each gives a file's text when it has grown to `size`, which runs from a half to one. */
const header = (enums, structs) => (size) =>
  each(
    enums * size,
    (e) => `typedef enum Kind${e} {\n${each(12 * size, (n) => `  KIND${e}_ROW${n} = ${n},\n`)}} Kind${e};\n`,
  ) +
  each(
    structs * size,
    (s) =>
      `typedef struct Info${s} {\n${each(5, (n) => `  Kind${n} member${n};\n`)}} Info${s};\nvoid use${s}(Info${s} *info);\n`,
  );
const messages = (size) =>
  `syntax = "proto2";\n${each(20, (m) => `message Part${m} {\n${each(10 * size, (n) => `  // A field.\n  optional int64 field${n} = ${n + 1};\n`)}}\n`)}`;
const schema = (size) =>
  `enum Operator : int32 {\n${each(210 * size, (n) => `  OP${n} = ${n},\n`)}}\n${each(160 * size, (t) => `table Options${t} {\n${each(3, (n) => `  field${n}:int;\n`)}}\n`)}`;

/** Each peer compares two versions, which are the files `old` and `new` with the table's extension. */
const PEERS = {
  abidiff:
    "gcc -g -fno-eliminate-unused-debug-types -shared -o new.so -include new.h symbol.c && { [ ! -f old.so ] || abidiff --non-reachable-types old.so new.so || [ $? = 4 ]; } && mv new.so old.so",
  buf: "mkdir -p a b && cp old.proto a/m.proto && cp new.proto b/m.proto && buf breaking b --against a",
  flatc: "flatc --conform old.fbs new.fbs",
};

const CASES = [
  { path: "large.h", text: header(350, 1200), versions: 278, atMost: 150, runs: 1 },
  { path: "small.h", text: header(20, 10), versions: 129, atMost: 28, peer: "abidiff", atLeast: 20 },
  { path: "model.proto", text: messages, versions: 85, atMost: 20, peer: "buf", atLeast: 20 },
  { path: "schema.fbs", text: schema, versions: 42, atMost: 7, peer: "flatc", atLeast: 2 },
];

export default function (bench) {
  for (const { path, text, versions, atMost, runs = 5, peer, atLeast } of CASES) {
    const root = history(bench.scratch(), path, text, versions);
    const audit = cold(cli(root, "audit"));
    bench.ratio(`audit of ${path}, ${versions} versions, cold, over node -e 0`, audit, emptyNode, { atMost, runs });
    if (peer) againstPeer(bench, { root, path, audit, peer, atLeast });
    else memoryAndCommit(bench, { root, path, audit, text });
  }
  const [short, long] = [278, 2780].map((count) => {
    const text = header(35, 120);
    return commitHook(history(bench.scratch(), "middle.h", text, count), "middle.h", text);
  });
  bench.ratio("a commit to a header a tenth that size, ten times the history over once", long, short, {
    runs: 5,
    atMost: 1.1,
  });
}

function againstPeer(bench, { root, path, audit, peer, atLeast }) {
  if (spawnSync(peer, ["--version"]).error) return console.log(`  ${peer}: not run, since it is not installed`);
  bench.ratio(`${peer} on each pair, over that`, pairs(bench.scratch(), root, path, peer), audit, { atLeast, runs: 1 });
}

function memoryAndCommit(bench, { root, path, audit, text }) {
  bench.row("its peak memory", bench.peak(audit), "MB", { atMost: 400 });
  bench.ratio("its audit, warm, over node -e 0", cli(root, "audit"), emptyNode, { runs: 5 });
  bench.ratio("a commit to it, warm, over node -e 0", commitHook(root, path, text), emptyNode, { atMost: 12, runs: 5 });
}

/** Stages new rows, and gives the hook once it has run. */
function commitHook(root, path, text) {
  writeFileSync(join(root, path), `${text(1)}enum Added { ADDED = 1 };\n`);
  git(root, "add", "--all");
  const hook = cli(root, "hook", "pre-commit");
  run(hook);
  return hook;
}

function history(root, path, text, versions) {
  const data = (content) => `data ${content.length}\n${content}\n`;
  const policy = `M 100644 inline policy/policy.toml\n${data(`schema = 1\n[[ledger]]\npath = "${path}"\n`)}`;
  const commit = (n) =>
    `commit refs/heads/main\ncommitter Bench <bench@example.com> ${1_700_000_000 + n * 60} +0000\n${data(`Version ${n}`)}${policy}` +
    `M 100644 inline ${path}\n${data(`// Version ${n}\n${text(0.5 + n / versions / 2)}`)}`;
  git(root, "init", "--quiet", "--initial-branch=main");
  run({ program: "git", args: ["fast-import", "--quiet"], cwd: root, input: each(versions, commit) });
  git(root, "reset", "--quiet", "--hard");
  return root;
}

/** The loop that a user of the peer would write. abidiff exits with 4 where something was added. */
function pairs(folder, root, path, peer) {
  writeFileSync(join(folder, "symbol.c"), "void symbol(void) {}\n");
  const [old, now] = ["old", "new"].map((name) => path.replace(/^\w+/, name));
  const script = `for c in $(git -C "$1" rev-list --reverse HEAD); do git -C "$1" show $c:${path} > ${now}
    if [ -f ${old} ]; then ${PEERS[peer]} || exit; fi; mv ${now} ${old}; done; rm ${old}`;
  return { program: "sh", args: ["-c", script, "sh", root], cwd: folder };
}
