import { rmSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { POLICY } from "../support/paths.js";
import { Sandbox } from "../support/sandbox.js";
import { enumOf, Team, verdicts } from "../support/team.js";

const FILE = "include/ops.h";

/** A repository with no policy, whose file has had these versions. */
function withVersions(...versions: string[]) {
  const team = new Team(Sandbox.repository().root);
  for (const text of versions) team.force({ [FILE]: text });
  return team;
}

/** Runs `init`, and commits through the hooks. The audit must then pass. */
async function adopt(team: Team, ...flags: string[]) {
  const report = team.json("init", ...flags);
  expect(report.outcome).toBe("pass");
  expect(team.refusalsOfCommit()).toEqual([]);
  expect(verdicts(await team.audit())).toEqual([]);
  return { notes: report.notes.join("\n"), policy: parse(team.read(POLICY)) };
}

const upTo = (count: number, from = 0) =>
  Array.from({ length: count - from }, (_, n) => `R${from + n} = ${from + n}`).join(", ");

describe("init, for a file of tables", () => {
  test("writes only the path where the past is clean, and ends with what is guarded and the step for CI", async () => {
    const { policy, notes } = await adopt(withVersions(enumOf(upTo(3)), enumOf(`${upTo(4)}, OP_COUNT`)), "--scan");
    expect(policy).toEqual({ schema: 1, ledger: [{ path: FILE }] });
    expect(notes).toMatch(
      /^no tag counts as a release.*\nguarded in include\/ops.h: 4 rows of Msg\nunguarded .*OP_COUNT\n.*in CI.*check-abi-history$/,
    );
  });

  test("with --scan, leaves out a file of which the clone lacks an old version, and says so", () => {
    const team = withVersions(enumOf(upTo(3)), enumOf(upTo(4)), enumOf(upTo(5)));
    team.force({ "include/codes.h": enumOf("X = 7, Y = 8, Z = 9", "Code") });
    const blob = team.git("rev-parse", `HEAD~2:${FILE}`);
    rmSync(join(team.root, ".git/objects", blob.slice(0, 2), blob.slice(2)));
    expect(team.json("init", "--scan").notes[0]).toMatch(/^left out include\/ops.h, since this clone lacks/);
    expect(parse(team.read(POLICY)).ledger).toEqual([{ path: "include/codes.h" }]);
  });

  test("accepts the past by one key, whose IDs stay taken", async () => {
    const team = withVersions(enumOf("A = 1, B = 2, OLD = 3"), enumOf("A = 1, B = 5"));
    const tip = team.git("rev-parse", "HEAD");
    expect((await adopt(team, "--ledger", FILE)).policy.ledger).toEqual([{ path: FILE, accepted_until: tip }]);
    expect(team.refusalsOfCommit({ [FILE]: enumOf("A = 1, B = 5, NEW = 3") })).toEqual(["ledger/reused"]);
  });

  test("accepts no fault of a branch that is not published", () => {
    const team = withVersions(enumOf("A = 1, B = 2")).on("work", "main");
    team.force({ [FILE]: enumOf("A = 1, B = 5") });
    expect(team.json("init", "--ledger", FILE).notes).toContainEqual(expect.stringContaining("main lacks 1 commit"));
    expect(team.json("check-abi-history").findings).toMatchObject([{ rule: "ledger/renumbered" }]);
  });

  test("leaves out a table that moves by design, and a constant that is a setting, and names them", async () => {
    const version = (n: number) =>
      enumOf(upTo(3 + n), "Kind") +
      enumOf(Array.from({ length: n + 2 }, (_, at) => `S${n + 2 - at}`).join(", "), "State") +
      `#define TUNE_A 16\n#define TUNE_B 32\n#define TUNE_C ${100 + Math.min(n, 2)}\n`;
    const team = withVersions(...[0, 1, 2, 3, 4, 5].map(version));
    const { policy, notes } = await adopt(team, "--ledger", FILE);
    expect(policy.ledger[0].ignore).toEqual(["State/*", "TUNE_C"]);
    expect(notes).toContain("left out State of include/ops.h, since it has moved in 5 of its last 5 changes");
    expect(team.refusalsOfCommit({ [FILE]: version(6) })).toEqual([]);
    expect(team.refusalsOfCommit({ [FILE]: version(6).replace("R1 = 1", "R1 = 77") })).toEqual(["ledger/renumbered"]);
  });

  test("keeps a table whose appends take old IDs, and an opcode that has moved twice", async () => {
    const defines = (id: number) => `#define MSG_A 1\n#define MSG_B 2\n#define MSG_C ${id}\n`;
    const later = [1, 2, 3, 4, 5, 6].map(
      (n) => enumOf(upTo(1 + n).replaceAll(/R(?=[1-9])/g, "N")) + defines(3 + Math.min(n, 2)),
    );
    const team = withVersions(enumOf(upTo(8)) + defines(3), enumOf(upTo(1)) + defines(3), ...later);
    expect((await adopt(team, "--ledger", FILE)).policy.ledger[0].ignore).toBeUndefined();
  });

  test("accepts the past in a clone that is behind the published branch", async () => {
    const team = withVersions(enumOf("A = 1, B = 2"), enumOf("A = 1, B = 5"), enumOf("A = 1, B = 5, C = 6"));
    team.git("update-ref", "refs/remotes/origin/main", "HEAD");
    team.git("reset", "--hard", "HEAD~1");
    expect((await adopt(team, "--ledger", FILE)).policy.ledger[0].accepted_until).toBe(
      team.git("rev-parse", "origin/main"),
    );
  });

  test("refuses a file in which nothing would be left, unless its table is named", async () => {
    const team = withVersions(
      ...[2, 3, 4, 5, 6, 7].map((n) => enumOf(Array.from({ length: n }, (_, at) => `S${n - at}`).join(", "))),
    );
    expect(team.json("init", "--ledger", FILE).findings[0].help).toContain("--table");
    expect(team.json("init", "--scan").findings[0].message).toContain("recommends no file");
    expect(team.exists(POLICY)).toBe(false);
    expect((await adopt(team, "--ledger", FILE, "--table", "Msg")).policy.ledger[0].ignore).toBeUndefined();
  });

  test("allows removal where that is routine", async () => {
    const routine = withVersions(...[0, 1, 2, 3].map((from) => enumOf(upTo(9, from))));
    expect((await adopt(routine, "--ledger", FILE)).policy.ledger[0].removal).toBe(true);
    const rare = withVersions(...[0, 1, 2].map((from) => enumOf(upTo(9, from))));
    expect((await adopt(rare, "--ledger", FILE)).policy.ledger[0].removal).toBeUndefined();
  });

  test("guards the IDs of the tags that are named as releases, or says that none is", async () => {
    const team = withVersions(enumOf(upTo(3))).on("fix", "main");
    team.force({ [FILE]: enumOf(`${upTo(3)}, FIX = 3`) });
    for (const name of ["sdk-1.1", "nightly"]) team.git("tag", name);
    expect((await adopt(team.on("main"), "--ledger", FILE)).policy.history).toEqual({
      releases: ["refs/tags/sdk-[0-9]*"],
    });
    expect(team.refusalsOfCommit({ [FILE]: enumOf(upTo(4)) })).toEqual(["ledger/id-collision"]);

    const other = withVersions(enumOf(upTo(3)));
    other.git("tag", "nightly");
    expect((await adopt(other, "--ledger", FILE)).notes).toContain("no tag counts as a release");
  });

  test("keeps what a preset knows of a file that scan finds", async () => {
    const path = "source/slang/slang-ir-insts-stable-names.lua";
    const team = new Team(Sandbox.repository().root);
    for (const id of [2, 3]) team.force({ [path]: `return {\n\t["Nop"] = 1,\n\t["Add"] = ${id},\n}\n` });
    expect((await adopt(team, "--scan")).policy).toMatchObject({
      extends: "slang",
      ledger: [{ path, row: expect.any(String), accepted_until: expect.any(String) }],
    });
  });
});
