import { expect, test } from "vitest";
import { deprecate, diff, LedgerError, logId, show, versions } from "../../src/index.js";
import { ownedRepository, reword, SHARD } from "../support/owned.js";
import { Sandbox } from "../support/sandbox.js";

/** Each version is its rows, as in `add=0 mul=1`. */
function history(...versions: string[]) {
  const repo = Sandbox.repository();
  for (const rows of versions) repo.commit({ "ops.txt": `${rows.replaceAll(" ", "\n")}\n` });
  return async (id: string) => {
    const { events } = await logId({ repoRoot: repo.root, ledger: "ops.txt", id });
    return events.map(({ abi_id, catalog_id, event, details }) => [abi_id, catalog_id, event, ...details].join(" "));
  };
}

test("a name is followed to its new ID, and the rows that had or took its IDs are left out", async () => {
  const log = history("add=0 mul=1 load=2", "add=0 sub=1 mul=2 load=3", "add=0 minus=1 times=2 load=3");
  expect(await log("mul")).toEqual(["1 mul added", "2 mul changed ID: 1 => 2", "2 times changed name: mul => times"]);
  expect(await log("times")).toEqual(await log("mul"));
  expect(await log("sub")).toEqual(["1 sub added", "1 minus changed name: sub => minus"]);
  expect(await log("2")).toEqual([
    "2 load added",
    "2 mul changed name: load => mul",
    "2 times changed name: mul => times",
  ]);
});

test("a row that takes a removed row's ID is another row, and one that comes back is restored", async () => {
  const log = history("add=0 or=1 mul=2", "add=0 or=1", "add=0 or=1 div=2", "add=0 or=1 div=2 mul=3");
  expect(await log("div")).toEqual(["2 div added"]);
  expect(await log("mul")).toEqual(["2 mul added", "2 mul removed", "3 mul restored"]);
  expect(await log("2")).toEqual(["2 mul added", "2 mul removed", "2 div added"]);
});

const ops = (...rows: string[]) => ({ "ops.h": `enum Op {\n${rows.map((row) => `  ${row},\n`).join("")}};\n` });
const [ADD, PRINT] = ["ADD = 0x54", "PRINT = 0x55"];

test("show and log find a row by its name, an alias, or its ID in any notation", async () => {
  const repo = Sandbox.repository();
  repo.commit(ops(ADD, PRINT, "PUTS = PRINT"));
  for (const id of ["PRINT", "PUTS", "85", "0x55", "0X055u", "0b101_0101", "Op.PUTS", "Op::PRINT", "Op 0x55"]) {
    const options = { repoRoot: repo.root, ledger: "ops.h", id };
    expect((await logId(options)).events, id).toMatchObject([{ catalog_id: "PRINT", abi_id: "85", written: "0x55" }]);
    expect((await show(options)).rows, id).toMatchObject([{ catalog_id: "PRINT", aliases: ["PUTS"], line: 3 }]);
  }
  expect(await show({ repoRoot: repo.root, ledger: "ops.h", id: "Other.PRINT" })).toMatchObject({
    outcome: "unverified",
  });
});

test("show tells of a draft, a removed row, a counter and a misspelling", () => {
  const repo = Sandbox.repository();
  repo.commit(ops(ADD, PRINT));
  repo.commit(ops(ADD), "Drop it");
  repo.write(ops(ADD, "MUL = 0x56", "OP_COUNT"));
  const shown = (id: string) => repo.cli("show", "--ledger", "ops.h", id);
  expect(shown("MUL")).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Op 0x56 \(MUL\)\n +in +ops.h:3\n/) });
  expect(shown("PRINT").stdout).toMatch(/^No row has it today.*removed +Drop it/s);
  expect(shown("OP_COUNT")).toMatchObject({ status: 2, stderr: expect.stringContaining("not guarded: a counter") });
  expect(shown("MULL").stderr).toContain("did you mean MUL?");
});

test.each(["native", "isomorphic"] as const)(
  "%s: a merged row is its author's, even if the merge moved it, and a backport can be its first release",
  async (backend) => {
    const repo = Sandbox.repository();
    const by = (author: string, files: Record<string, string>) => {
      repo.write(files).git("commit", "--quiet", "--all", "--author", `${author} <a@example.com>`, "--message", "Add");
      return repo.git("rev-parse", "HEAD");
    };
    const policy = 'schema = 1\n[history]\nreleases = ["v*"]\n[[ledger]]\npath = "ops.h"\n';
    const first = repo.commit({ ...ops(ADD), "policy/policy.toml": policy });
    repo.git("tag", "v1.0");
    repo.git("checkout", "--quiet", "-b", "work");
    const div = by("Zoë Ada", ops(ADD, "DIV = 0x55"));
    const rem = by("Bo", ops(ADD, "DIV = 0x55", "REM = 0x56"));
    repo.git("checkout", "--quiet", "main");
    const print = by("Cy", ops(ADD, PRINT));
    repo.run("git", ["merge", "work"]);
    const merged = [ADD, PRINT, "DIV = 0x56", "REM = 0x57", "OWN = 0x58"];
    const merge = repo.commit(ops(...merged));
    repo.git("tag", "v2.0");
    const last = by("Di", ops(...merged, "NEW = 0x59"));
    repo.git("checkout", "--quiet", first);
    repo.run("git", ["cherry-pick", "-x", print], { GIT_COMMITTER_DATE: repo.git("log", "-1", "--format=%cI") });
    repo.git("tag", "v1.1");
    repo.git("checkout", "--quiet", "main");

    const all = [];
    for await (const version of versions({ repoRoot: repo.root, backend })) all.push(version);
    expect(all.map(({ commit, rows, release }) => [commit, rows.length, release])).toEqual([
      [first, 1, "v1.0"],
      [print, 2, "v2.0"],
      [merge, 5, "v2.0"],
      [last, 6, undefined],
    ]);
    const changes = all.flatMap((version) => version.changes);
    expect(changes.map(({ catalog_id, author, origin, release }) => [catalog_id, author, origin, release])).toEqual([
      ["ADD", "Test", first, "v1.0"],
      ["PRINT", "Cy", print, "v1.1"],
      ["DIV", "Zoë Ada", div, "v2.0"],
      ["REM", "Bo", rem, "v2.0"],
      ["OWN", "Test", merge, "v2.0"],
      ["NEW", "Di", last, undefined],
    ]);
    expect((await logId({ repoRoot: repo.root, backend, id: "DIV" })).events).toEqual([changes[2]]);
    expect(repo.cli("log", "DIV").stdout).toContain(`by Zoë Ada in ${div.slice(0, 7)}; first released in v2.0`);
  },
);

test("versions rejects where there is no ledger", async () => {
  const repo = Sandbox.repository();
  repo.commit(ops(ADD));
  await expect(versions({ repoRoot: repo.root }).next()).rejects.toBeInstanceOf(LedgerError);
});

test("an entry's log has each change that diff shows, at the commit that made it", async () => {
  const repo = await ownedRepository();
  const [repoRoot, id] = [repo.root, "dp4a_s32"];
  const cautious = repo.replace(SHARD, "[[form]]", '[[form]]\neffects = "volatile"').commit();
  repo.git("checkout", "--quiet", "-b", "work");
  expect(await deprecate({ repoRoot, id, reason: "It is slow." })).toMatchObject({ outcome: "pass" });
  const origin = repo.commit();
  reword(repo).commit();
  repo.git("checkout", "--quiet", "main");
  repo.git("merge", "--quiet", "--no-ff", "work");

  const { changes } = await diff({ repoRoot, from: `${cautious}~`, to: "HEAD" });
  expect(changes.filter(({ catalog_id }) => catalog_id === id).map(({ kind }) => kind)).toEqual([
    "effects",
    "deprecated",
  ]);
  expect((await logId({ repoRoot, id })).events).toMatchObject([
    { event: "added" },
    {
      event: "meaning-changed",
      commit: cautious,
      details: expect.arrayContaining([expect.stringContaining("volatile")]),
    },
    { event: "deprecated", commit: repo.git("rev-parse", "HEAD"), origin, details: ["It is slow."] },
  ]);
});
