import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkRefUpdate } from "../../src/engine/history/ref-update.js";
import { projectAt } from "../../src/project/open.js";
import { corpus, corpusLedger, lacksCorpus } from "../support/corpus.js";
import { BACKENDS, faults, Story } from "../support/history.js";

const LEDGER = "intrinsics/abi-v1.toml";

function corpusRepository() {
  const repo = new Story();
  expect(repo.run(process.execPath, [join(corpus, "make-repo.mjs"), repo.root]).status).toBe(0);
  return repo;
}

function withLedger(text: string) {
  const repo = new Story();
  repo.git("init", "--quiet", "--initial-branch=main");
  repo.commit({ [LEDGER]: text });
  return repo;
}

const block = (id: string) => new RegExp(`\\[\\[entry\\]\\]\\nabi_id = "${id}"\\n(.+\\n)+`);
const edit = (id: string, change: (row: string) => string) => (text: string) => text.replace(block(id), change);
const retire = (row: string) => row.replace('"active"', '"tombstone"');
const newRow = (id: string, name: string, status = "active") => `
[[entry]]
abi_id = "${id}"
status = "${status}"
catalog_id = "${name}"
operation_key = "planted.${name}"
raw_rust_signature = { safe = true, arguments = [], result = "u32" }
`;

/** Every version has i0007 retired, since the real ledger has no tombstone to revive. */
const published = (rows: number) => edit("i0007", retire)(corpusLedger(rows));

const PLANTED: [string, (text: string) => string | null][] = [
  ["ledger/invalid", (text) => `${text}<<<<<<< HEAD\n`],
  ["ledger/deleted", () => null],
  ["ledger/header-changed", (text) => text.replace("intrinsic_abi = 1", "intrinsic_abi = 2")],
  ["ledger/entry-removed i0030", edit("i0030", () => "")],
  ["ledger/entry-changed i0040", edit("i0040", (row) => row.replace(/result = ".*"/, 'result = "u8"'))],
  [
    "ledger/out-of-order i0050",
    (text) => edit("i0060", (row) => `${row}\n${block("i0050").exec(text)?.[0]}`)(edit("i0050", () => "")(text)),
  ],
  ["ledger/revived i0007", edit("i0007", (row) => row.replace("tombstone", "active"))],
  ["ledger/duplicate i0900", (text) => text + newRow("i0900", "thread_idx_x")],
  ["ledger/born-retired i0901", (text) => text + newRow("i0901", "stillborn", "tombstone")],
];

describe.skipIf(lacksCorpus)("cuda-oxide's history", () => {
  test.each(BACKENDS)("main is clean, in six steps (%s)", async (backend) => {
    const report = await corpusRepository().audit({ backend });
    expect(report).toMatchObject({ outcome: "pass", findings: [], checked: { commits: 862, entries: 857 } });
    expect(report.timeline.map(({ rows }) => rows)).toEqual([781, 818, 821, 829, 853, 857]);
  });

  test("all 467 pull request heads pass against main", async () => {
    const repo = corpusRepository();
    const heads = repo.git("for-each-ref", "--format=%(objectname)", "refs/pull").split("\n");
    expect(heads).toHaveLength(467);
    // As the branches of one push, they need no checkout.
    const project = projectAt({ repoRoot: repo.root });
    for (const head of heads) {
      const { report } = await checkRefUpdate(project, { ref: "refs/heads/proposed", after: head });
      expect([head, report.outcome, faults(report), report.checked.ledgers]).toEqual([head, "pass", [], 1]);
    }
  });

  test.each(PLANTED)("%s, planted at an old commit, is found once and at that commit", async (fault, plant) => {
    const repo = withLedger(corpusLedger(781));
    repo.commit({ [LEDGER]: published(818) });
    // A new row with a high ID would put every later one out of order.
    const canGrow = !/i09/.test(fault);
    repo.commit({ [LEDGER]: published(821) });
    const commit = repo.commit({ [LEDGER]: plant(published(821)) });
    repo.commit({ "README.md": "hello" });
    const lasting = plant(published(829));
    if (canGrow && lasting) repo.commit({ [LEDGER]: lasting });
    if (canGrow) repo.commit({ [LEDGER]: published(853) });

    for (const report of [await repo.audit(), await repo.check({ baseRef: `${commit}~` })]) {
      expect(faults(report)).toEqual([`${fault} ${commit}`]);
      expect(report.findings[0]).toMatchObject({ path: LEDGER, line: expect.any(Number) });
    }
  });

  test("many faults in the 857-row ledger are reported at once, each with its line and commit", async () => {
    const repo = withLedger(published(857));
    repo.commit({ [LEDGER]: published(857) + newRow("i0858", "landed") });
    repo.on("work", "main~");
    const drafts = published(857) + newRow("i0858", "mine");
    const draft = repo.commit({ [LEDGER]: drafts + newRow("i0859", "first") });
    const planted = PLANTED.slice(2);
    const text = planted.reduce((edited, [, plant]) => plant(edited) as string, drafts + newRow("i0859", "second"));
    const commit = repo.commit({ [LEDGER]: text });

    const report = repo.json("check-abi-history");
    const expected = [...planted.map(([fault]) => fault), "ledger/draft-changed i0859"].map(
      (fault) => `${fault} ${commit}`,
    );
    expect(report.status).toBe(1);
    expect(faults(report).sort()).toEqual([...expected, `ledger/id-collision i0858 ${draft}`].sort());
    for (const { rule, abi_id, line } of report.findings) {
      const at = text
        .split("\n")
        .slice(line - 1, line + 1)
        .join("\n");
      expect(at).toContain(
        rule === "ledger/header-changed" ? "intrinsic_abi" : rule === "ledger/entry-removed" ? "i0031" : abi_id,
      );
    }
  });
});
