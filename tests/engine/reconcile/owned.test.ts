import { describe, expect, test } from "vitest";
import { assign, check, generate, probe, reconcile } from "../../../src/index.js";
import { installHooks } from "../../support/commands.js";
import { LANDING_CASES, LANDINGS, mend } from "../../support/landings.js";
import { ledgerText, row } from "../../support/ledger.js";
import { outline } from "../../support/ledger-text.js";
import { ownedRepository, PROBES } from "../../support/owned.js";
import { LEDGER } from "../../support/paths.js";
import { prepared } from "../../support/prepared.js";
import { lacks, Sandbox } from "../../support/sandbox.js";
import { llc } from "../../support/tools.js";

const SHARD = "catalog/overlay/integer.toml";
const INTEGER = `title = "Integers"
introduction = "Arithmetic on integers."

[defaults]
args = "a, b"
result = "d"
targets = "sm_75"
safety = "safe"
summary = "Multiplies."
operands = { a = "A factor.", b = "The other factor.", d = "The product." }

[axes.type]
s16 = { llvm = "s" }
u16 = { llvm = "us" }
s32 = { llvm = "i" }
u32 = { llvm = "ui" }

[[form]]
count = 1
axes = { type = ["s32"] }
id = "mulhi_{type}"
llvm = "llvm.nvvm.mulhi.{type.llvm}"
ptx = "mul.hi.{type} $d, $a, $b"
`;

const addVariant = (type: string) => (repo: Sandbox) =>
  repo.replace(SHARD, '"s32"', `"s32", "${type}"`).replace(SHARD, "count = 1", "count = 2");
const addForm = (type: string, llvm: string) => (repo: Sandbox) =>
  repo.write({
    [SHARD]: `${repo.read(SHARD)}\n[[form]]\nid = "mul24_${type}"\nllvm = "llvm.nvvm.mul24.${llvm}"\nptx = "mul24.lo.${type} $d, $a, $b"\n`,
  });

async function develop(repo: Sandbox, ...edits: ((repo: Sandbox) => unknown)[]) {
  for (const edit of edits) edit(repo);
  const repoRoot = repo.root;
  for (const step of [assign, generate, () => probe({ repoRoot, all: true, record: true, skipTerminal: true })]) {
    expect((await step({ repoRoot })).findings).toEqual([]);
  }
  repo.commit();
}

/** Both branches add a variant to one form, and a form at the end of the same shard. */
const diverged = prepared(async () => {
  const repo = await ownedRepository({ families: [], shards: { integer: INTEGER } });
  await develop(repo);
  repo.git("checkout", "--quiet", "-b", "side");
  await develop(repo, addVariant("u32"));
  await develop(repo, (repo) => repo.replace(SHARD, "Multiplies.", "Multiplies two integers."));
  await develop(repo, addForm("u32", "ui"));
  repo.git("checkout", "--quiet", "main");
  await develop(repo, addVariant("s16"), addForm("s32", "i"));
  return repo;
});

const MERGED = "1:mulhi_s32 2:mulhi_s16 3:mul24_s32 4:mulhi_u32 5:mul24_u32";

describe.skipIf(lacks(llc))("two branches that add entries to one family", () => {
  test.each(LANDING_CASES)("land by %s, %s hooks and driver, with no file edited by hand", async (name, hooks) => {
    const repo = await diverged();
    const published = repo.read(LEDGER);
    if (hooks === "with") await installHooks({ repoRoot: repo.root });
    await LANDINGS[name]?.(repo);

    expect(outline(repo.read(LEDGER))).toBe(MERGED);
    expect(repo.read(LEDGER).startsWith(published)).toBe(true);
    expect(repo.read(SHARD)).toContain('count = 3\naxes = { type = ["s32", "s16", "u32"] }');
    expect(repo.json("check-intrinsics")).toMatchObject({ status: 0, findings: [] });
    expect(repo.json("audit")).toMatchObject({ status: 0, findings: [] });
    if (name !== "a rebase") return;
    for (const step of ["main~1", "main~2"]) {
      repo.git("checkout", "--quiet", step);
      expect((await check({ repoRoot: repo.root })).findings).toEqual([]);
    }
  });

  test("get the evidence that recording again would write, and the moves are printed", async () => {
    const repo = await diverged();
    repo.run("git", ["merge", "side"]);
    expect(repo.cli("reconcile").output).toMatch(/i0002 → i0004 +mulhi_u32\n.*i0003 → i0005 +mul24_u32/);
    await probe({ repoRoot: repo.root, all: true, record: true, skipTerminal: true });
    expect(repo.git("diff", "--name-only")).toBe("");
    expect(repo.exists(".git/MERGE_HEAD")).toBe(true);
  });

  test("have one conflict among their outputs with the driver, and no markers in them", async () => {
    const repo = await diverged();
    await installHooks({ repoRoot: repo.root });
    repo.run("git", ["merge", "side"]);
    expect(repo.git("diff", "--name-only", "--diff-filter=U", "catalog/generated").split("\n")).toHaveLength(1);
    expect(repo.run("git", ["grep", "^<<<<<<<", "--", "catalog/generated", LEDGER]).stdout).toBe("");
  });

  test.each([[["main"]], [["side"]], [["main", "side"]]])(
    "have no markers in their outputs after a move of the project on %j",
    async (branches) => {
      const repo = await diverged();
      await installHooks({ repoRoot: repo.root });
      for (const branch of branches) {
        repo.git("checkout", "--quiet", branch);
        repo.write({ "gpu/.keep": "" }).git("mv", "catalog", "policy", "gpu");
        repo.git("commit", "--no-verify", "--all", "--message", "Move");
      }
      repo.git("checkout", "--quiet", "main");
      // These files are so small that Git would otherwise not know them again.
      expect(repo.run("git", ["merge", "-Xfind-renames=20%", "side"]).output).toContain(
        "both sides changed this generated file",
      );
      expect(repo.run("git", ["grep", "^<<<<<<<", "--", "gpu/catalog/generated"]).stdout).toBe("");
      const moved = new Sandbox(repo.path("gpu"));
      await mend(moved);
      repo.git("commit", "--no-edit");
      expect(outline(moved.read(LEDGER))).toBe(MERGED);
    },
  );

  test("leave to Git a generated file elsewhere that only has an output's name", async () => {
    const repo = await ownedRepository();
    const copy = (first: string, last: string) => ({ [`vendor/${PROBES}`]: `; @generated\n${first}\n\n\n${last}\n` });
    await installHooks({ repoRoot: repo.root });
    repo.commit(copy("a", "z"));
    repo.git("branch", "side");
    repo.commit(copy("b", "z"));
    repo.git("checkout", "--quiet", "side");
    repo.commit(copy("a", "y"));
    repo.git("merge", "--no-edit", "main");
    expect(repo.read(`vendor/${PROBES}`)).toBe(copy("b", "y")[`vendor/${PROBES}`]);
  });

  test("keep a conflict where they really disagree, until it is resolved", async () => {
    const repo = await diverged();
    await develop(repo, (repo) => repo.replace(SHARD, "Multiplies.", "Takes a product."));
    repo.run("git", ["merge", "side"]);
    expect(await reconcile({ repoRoot: repo.root })).toMatchObject({
      outcome: "fail",
      findings: [{ rule: "merge/conflict", path: SHARD, message: expect.stringContaining("`summary`") }],
    });
    expect(repo.run("git", ["commit", "--no-edit"]).status).not.toBe(0);

    repo.write({ [SHARD]: INTEGER.replace('["s32"]', '["s32", "s16", "u32"]').replace("count = 1\n", "") });
    addForm("u32", "ui")(addForm("s32", "i")(repo)).git("add", SHARD);
    await mend(repo);
    expect(outline(repo.read(LEDGER))).toBe(MERGED);
    expect(repo.json("check", "--staged").findings).toEqual([]);
  });

  test("lose no edit that was made to a conflicted output", async () => {
    const repo = await diverged();
    repo.run("git", ["merge", "side"]);
    repo.write({ [PROBES.replace("dotprod", "integer")]: "; my own work\n" });
    const copy = (await mend(repo)).notes.join("\n").match(/saved as (.*)/)?.[1];
    expect(repo.run("cat", [copy as string]).stdout).toBe("; my own work\n");
  });

  test("reach the same result wherever reconcile is killed", async () => {
    const stopped = await diverged();
    stopped.run("git", ["merge", "side"]);
    const attempt = (killAt: number) => {
      const repo = stopped.copy();
      return { repo, killed: repo.killedAt(killAt, "reconcile") };
    };
    const expected = attempt(0).repo.git("write-tree");
    let kills = 0;
    // Every step while the inputs are written, and then every third of the many outputs.
    for (let at = 1; ; at += at < 5 ? 1 : 3, kills++) {
      const { repo, killed } = attempt(at);
      if (!killed) break;
      await mend(repo);
      expect([repo.git("write-tree"), repo.git("status", "--porcelain").match(/^.[^ ].*/gm)]).toEqual([expected, null]);
    }
    expect(kills).toBeGreaterThan(6);
  });
});

test("a catalog folder with a ledger alone is reconciled, and its rows retired, with nothing to generate", async () => {
  const repo = Sandbox.repository();
  repo.commit({ [LEDGER]: ledgerText([row(1)]) });
  repo.git("branch", "work");
  repo.commit({ [LEDGER]: ledgerText([row(1), row(2)]) });
  repo.git("checkout", "--quiet", "work");
  repo.commit({ [LEDGER]: ledgerText([row(1), row(2, "mine")]) });
  repo.run("git", ["merge", "main"]);

  expect(repo.json("reconcile")).toMatchObject({ status: 0, moves: [{ from: "i0002", to: "i0003" }] });
  expect(repo.json("retire", "i0001").status).toBe(0);
  expect(repo.read(LEDGER)).toBe(ledgerText([row(1, "op1", { status: "tombstone" }), row(2), row(3, "mine")]));
});
