// What a push or a commit answers for, where something is already wrong or a release disagrees.
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { checkPendingLedgers } from "../../../src/engine/history/pending.js";
import { checkRefUpdate } from "../../../src/engine/history/ref-update.js";
import { prePush } from "../../../src/engine/hooks/push.js";
import { projectAt } from "../../../src/project/open.js";
import { add, div, faults, mul, Story, unsafe, waiverOf } from "../../support/history.js";
import { ledgerText, row } from "../../support/ledger.js";
import { files, SHARD, shard } from "../../support/meaning.js";
import { LEDGER, POLICY } from "../../support/paths.js";

const RELEASES = 'schema = 1\n[history]\nreleases = ["release/*", "v*"]\n';

const giving = (opcode: string) => ({ [SHARD]: shard.replace("sub.u32", `${opcode}.u32`) });
const linking = (...externs: string[]) => ({ [SHARD]: `${shard}externs = ${JSON.stringify(externs)}\n` });

/** What the server finds when a branch goes from one commit to another. */
async function push(repo: Story, branch: string, before: string, after: string) {
  const update = { ref: `refs/heads/${branch}`, before, after };
  return faults((await checkRefUpdate(projectAt({ repoRoot: repo.root }), update)).report);
}

test("a tag that is pushed with its branch does not vouch for it", async () => {
  const repo = Story.start({ [POLICY]: RELEASES });
  const before = repo.on("release/1", "main").rows(add, mul, div);
  repo.git("update-ref", "refs/remotes/origin/release/1", before);
  const broke = repo.rows(add, mul, unsafe(div));
  const after = repo.rows(add, mul, div);
  repo.git("tag", "v1");

  const input = Readable.from([
    `refs/tags/v1 ${after} refs/tags/v1 ${"0".repeat(40)}\n`,
    `refs/heads/release/1 ${after} refs/heads/release/1 ${before}\n`,
  ]);
  const report = await prePush(projectAt({ repoRoot: repo.root }), { repoRoot: repo.root, input });
  expect(faults(report)).toContain(`ledger/entry-changed i0003 ${broke}`);
});

test("a release cannot be rewound to a value that its merge base has", async () => {
  const repo = Story.start({ [POLICY]: RELEASES });
  const fork = repo.git("rev-parse", "HEAD");
  repo.on("fix", "main").rows(add, unsafe(mul));
  const [finding] = (await repo.check()).findings;
  repo.on("main").commit({ [POLICY]: `${RELEASES}${waiverOf(finding)}` });
  repo.rows(add, unsafe(mul));
  expect(faults(await repo.audit())).toEqual([]);
  const shipped = repo.on("release/1", fork).commit({ [LEDGER]: ledgerText([add, unsafe(mul)]) }, "Backport");

  expect(await push(repo, "release/1", shipped, fork)).toEqual([`ledger/entry-changed i0002 ${fork}`]);
});

test("a release that forked before the start answers for the meanings that it goes on with", async () => {
  const repo = Story.start(files);
  const old = repo.git("rev-parse", "HEAD");
  const start = repo.commit(giving("add"));
  repo.commit({ [POLICY]: `${RELEASES}start = "${start}"\n` });
  const later = repo.on("release/1", old).commit({ "README.md": "Hello." });

  expect(await push(repo, "release/1", old, later)).toEqual([`ledger/diverged i0001 ${later}`]);
  expect(faults(await repo.on("main").audit())).toEqual([`ledger/diverged i0001 ${later}`]);
});

test("a push to main answers for a disagreement that it makes, and not for one that it only carries over", async () => {
  const repo = Story.start({ [POLICY]: RELEASES });
  const fork = repo.git("rev-parse", "HEAD");
  const release = repo.on("release/1", "main").rows(add, mul, div);
  const clash = repo.on("main").rows(add, mul, row(3, "sub"));
  const squash = repo.on("again", fork).commit({ [LEDGER]: ledgerText([add, mul, row(3, "sub")]) }, "Squash");

  expect(await push(repo, "main", fork, clash)).toEqual([`ledger/diverged i0003 ${release}`]);
  expect(await push(repo, "main", clash, squash)).toEqual([]);
});

test("main may put a row back, until a tag has shipped the faulty one", async () => {
  const repo = Story.start({ [POLICY]: RELEASES });
  const broke = repo.rows(add, unsafe(mul));
  const back = repo.rows(add, mul);
  expect(await push(repo, "main", broke, back)).toEqual([]);

  repo.git("tag", "v1", broke);
  expect(await push(repo, "main", broke, back)).toEqual([`ledger/revived i0002 ${back}`]);
});

test("a push that touches nothing is refused while a ledger that the policy has dropped is gone", async () => {
  const listing = (...abis: number[]) =>
    `schema = 1\n${abis.map((abi) => `[[ledger]]\npath = "catalog/abi-v${abi}.toml"\n`).join("")}`;
  const second = "catalog/abi-v2.toml";
  const repo = Story.start({ [POLICY]: listing(1) });
  repo.commit({
    [POLICY]: listing(1, 2),
    [second]: ledgerText([add]).replace("intrinsic_abi = 1", "intrinsic_abi = 2"),
  });
  const deleted = repo.commit({ [POLICY]: listing(1), [second]: null });

  expect(await push(repo, "main", deleted, repo.commit({ "README.md": "Hello." }))).toEqual([
    `ledger/deleted ${deleted}`,
  ]);
});

test("a row that was revived keeps the meaning that it was published with", async () => {
  const repo = Story.start(files);
  repo.replace(LEDGER, '"active"', '"tombstone"').commit({ [SHARD]: null });
  const revived = repo.commit({ [LEDGER]: files[LEDGER], [SHARD]: shard });
  const changed = repo.commit(giving("add"));

  expect(await push(repo, "main", revived, changed)).toEqual([`catalog/meaning-changed i0001 ${changed}`]);
});

test("an entry that has lost a symbol may gain another, on main and in the index, and may not lose more", async () => {
  const repo = Story.start({ ...files, ...linking("one", "two") });
  repo.git("branch", "work");
  const lost = repo.commit(linking("one"));
  const gained = repo.commit(linking("one", "three"));
  const worse = repo.commit(linking("three"));
  expect(await push(repo, "main", lost, gained)).toEqual([]);
  expect(await push(repo, "main", gained, worse)).toEqual([`catalog/meaning-changed i0001 ${worse}`]);

  repo.on("work").commit(linking("two"));
  const staged = async (...externs: string[]) => {
    repo.write(linking(...externs)).git("add", "--all");
    return faults(await checkPendingLedgers(projectAt({ repoRoot: repo.root })));
  };
  expect(await staged("two", "four")).toEqual([]);
  expect(await staged("four")).toEqual(["catalog/meaning-changed i0001"]);
});

test("whoever brings back an entry that was at fault answers for it", async () => {
  const repo = Story.start(files);
  repo.commit(giving("add"));
  const gone = repo.commit({ [SHARD]: null });
  const back = repo.commit(giving("add"));

  expect(await push(repo, "main", gone, back)).toEqual([`catalog/meaning-changed i0001 ${back}`]);
});
