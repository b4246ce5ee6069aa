import { describe, expect, test } from "vitest";
import { probe } from "../../../src/index.js";
import { prepared } from "../../support/prepared.js";
import { EVIDENCE, form, mul24 as onEveryTarget, project, rules, SHARD, wgmmaWait } from "../../support/proofs.js";
import { lacks, type Sandbox } from "../../support/sandbox.js";
import { llc, ptxas } from "../../support/tools.js";

// Recording starts llc once for each target.
const mul24 = { ...onEveryTarget, targets: "sm_120+" };

const record = (repo: Sandbox, options = {}) =>
  probe({ repoRoot: repo.root, record: true, skipTerminal: true, ...options });
const held = (repo: Sandbox) => probe({ repoRoot: repo.root, recorded: true, llc: "/no/such/llc" });

async function recordedAfresh() {
  const repo = project(mul24, wgmmaWait);
  expect((await record(repo)).written).toEqual([EVIDENCE]);
  return repo;
}
const recorded = prepared(recordedAfresh);

test("with no evidence, --recorded fails", async () => {
  expect(rules(await held(project(mul24)))).toEqual(["evidence/missing mul24"]);
});

describe.skipIf(lacks(llc && ptxas))("evidence", () => {
  test("recording twice, or in another folder, gives the same bytes", async () => {
    const [repo, elsewhere] = [await recorded(), await recordedAfresh()];
    expect((await record(repo)).written).toEqual([]);
    expect(repo.read(EVIDENCE)).toBe(elsewhere.read(EVIDENCE));
    expect(repo.read(EVIDENCE).split("\n")).toHaveLength(5);
  });

  test("--recorded passes with no llc, and says that it did not run", async () => {
    expect(await held(await recorded())).toMatchObject({
      outcome: "pass",
      notes: [expect.stringContaining("llc did not run")],
    });
  });

  test.each([
    [/"emitted":\["mul24\.lo/, '"emitted":["mul24.hi', "mul24"],
    [/, %r\d+"\]/, '"]', "mul24"],
    [/, %r\d+"\]/, ', 0"]', "mul24"],
    [/aligned \d+"\]/, 'aligned 99"]', "wgmma_wait"],
  ])("a record whose %s became %s is stale, and is recorded again", async (from, to, id) => {
    const repo = (await recorded()).replace(EVIDENCE, from, to);
    expect(rules(await held(repo))).toEqual([`evidence/stale ${id}`]);
    await record(repo);
    expect(rules(await held(repo))).toEqual([]);
  });

  test("changing what a probe tests makes its evidence stale; changing prose does not", async () => {
    const repo = await recorded();
    const edits: [Partial<typeof wgmmaWait> & Record<string, string>, boolean][] = [
      [{ ptx: "wgmma.wait_group.sync $n" }, true],
      [{ args: "const n in 0..4" }, true],
      [{ targets: "sm_90a sm_100a" }, true],
      [{ minimum_ptx: "8.2" }, true],
      [{ maximum_ptx: "8.2" }, true],
      [{ target_option: "texmode_independent" }, true],
      [{ summary: "Other words.", targets: "SM_90A" }, false],
    ];
    for (const [edit, stale] of edits) {
      repo.write({ [SHARD]: form(mul24) + form({ ...wgmmaWait, ...edit }) });
      expect(rules(await held(repo)), JSON.stringify(edit)).toEqual(stale ? ["evidence/stale wgmma_wait"] : []);
    }
    repo.write({ [SHARD]: form({ ...mul24, llvm: "llvm.nvvm.mul24.ui" }) });
    expect(rules(await held(repo))).toEqual(["evidence/stale mul24"]);
  });

  test("pinning another LLVM makes it stale", async () => {
    const repo = (await recorded()).replace("catalog/upstream.lock", /"22\.\d+"/, '"23.1"');
    expect(rules(await held(repo))).toEqual(["evidence/stale mul24", "evidence/stale wgmma_wait"]);
  });

  test("evidence that leaves out a claimed target does not pass", async () => {
    const repo = await recorded();
    const clean = repo.read(EVIDENCE);
    const edits: [RegExp, string][] = [
      [/,"lowers":\{.*?\}/, ""],
      [/"on":".*?"/, '"on":""'],
      [/"on":".*?"/, '"on":"not run"'],
      [/"on":".*?"/, '"on":"sm_20"'],
      [/"emitted":\[.*?\]/, '"emitted":[]'],
    ];
    for (const [from, to] of edits) {
      repo.write({ [EVIDENCE]: clean }).replace(EVIDENCE, from, to);
      expect(rules(await held(repo))).toEqual(["evidence/missing mul24"]);
    }
  });

  test("an entry that fails on a later target of its claim is not recorded", async () => {
    const repo = project({ ...wgmmaWait, targets: "sm_90a sm_100a" });
    expect(rules(await record(repo))).toEqual(["probe/rejected wgmma_wait"]);
    expect(repo.exists(EVIDENCE)).toBe(false);
  });

  test("a weaker run keeps the stronger record of the same probe, but not of another", async () => {
    const repo = project(wgmmaWait);
    await record(repo, { perTarget: true, skipTerminal: false });
    const strong = repo.read(EVIDENCE);
    expect(strong).toContain('"refused":"sm_90 sm_100+"');

    await record(repo);
    await record(repo, { skipTerminal: false });
    expect(repo.read(EVIDENCE)).toBe(strong);
    await record(repo.replace(SHARD, "0..8", "0..4"));
    expect(repo.read(EVIDENCE)).not.toContain("assembles");
  });

  test("recording one entry keeps its neighbours, and drops those that are gone", async () => {
    const repo = (await recorded()).write({ [SHARD]: form(mul24) + form({ ...mul24, id: "other" }) });
    await record(repo, { intrinsic: "other" });
    expect(Object.keys(JSON.parse(repo.read(EVIDENCE)).entries)).toEqual(["ptx.mul24", "ptx.other"]);
  });

  test("a shard with a fault loses no record", async () => {
    const repo = (await recorded()).replace(SHARD, '"sm_90a"', '"sm_9a"');
    expect((await record(repo)).outcome).toBe("fail");
    expect(repo.read(EVIDENCE)).toContain("ptx.wgmma_wait");
  });

  test("evidence and the lock, as people save them, give the same result", async () => {
    const repo = await recorded();
    const { schema, entries } = JSON.parse(repo.read(EVIDENCE));
    repo.write({
      [EVIDENCE]: `\ufeff${JSON.stringify({ entries, schema }, null, 4).replaceAll("\n", "\r\n")}`,
      "catalog/upstream.lock": "\ufeffptxas = { version = '13.2' } # pinned\r\nschema = 1\r\nllvm.version = '22.1'",
    });
    expect((await held(repo)).outcome).toBe("pass");
    expect((await record(repo)).written).toEqual([]);
  });

  test("a damaged file gets a message that names the cause, and is not written over", async () => {
    const repo = await recorded();
    const clean = repo.read(EVIDENCE);
    const damaged: [string | Buffer, string][] = [
      ["", "empty"],
      [clean.slice(0, 80), "truncated"],
      [Buffer.from(`\ufeff${clean}`, "utf16le"), "UTF-16"],
      [clean.replace('"schema": 1', '"schema": 2'), "newer"],
      [clean.replace('"lowers"', '"lowres"'), "unknown key"],
      [clean.replace("\n", "\n<<<<<<< HEAD\n"), "conflict markers"],
    ];
    for (const [content, cause] of damaged) {
      repo.write({ [EVIDENCE]: content });
      expect((await held(repo)).findings).toMatchObject([{ path: EVIDENCE, message: expect.stringContaining(cause) }]);
    }
    expect((await record(repo)).outcome).toBe("unverified");
    expect(repo.read(EVIDENCE)).toContain("<<<<<<<");
  });

  test("a bad lock is named", async () => {
    const repo = (await recorded()).replace("catalog/upstream.lock", "[ptxas]", "[ptaxs]");
    expect((await held(repo)).findings).toMatchObject([{ path: "catalog/upstream.lock", help: "did you mean ptxas?" }]);
  });
});
