import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { auditHistory } from "../../../src/commands/audit.js";
import { checkAbiHistory } from "../../../src/commands/check-abi-history.js";
import { checkRefUpdate } from "../../../src/engine/history/ref-update.js";
import { projectAt } from "../../../src/project/open.js";
import { header, policy, ROWS, Team, verdicts } from "../../support/team.js";

const rowsUpTo = (last: number) => Array.from({ length: last + 1 }, (_, n) => `R${n} = ${n}`).join(", ");

/** A command's verdicts, and how many versions it had to fetch from Git. */
async function check(team: Team, command = checkAbiHistory) {
  const project = projectAt({ repoRoot: team.root });
  const repository = await project.repository();
  const [fetched, readBlob] = [new Set<string>(), repository.readBlob.bind(repository)];
  repository.readBlob = (id) => fetched.add(id) && readBlob(id);
  return { verdicts: verdicts(await command(project, {})), fetched: fetched.size };
}

function longHistory() {
  const team = Team.publish({ ...header(`${rowsUpTo(0)}, GONE = 99`), ...policy("removal = true") });
  for (let last = 1; last <= 20; last++) team.force(header(rowsUpTo(last)));
  return team;
}

test("a gate reads only the versions since its last run, and still knows the first one's IDs", async () => {
  const team = longHistory().write(header(`${rowsUpTo(20)}, NEW = 99`));
  expect(await check(team)).toEqual({ verdicts: ["error ledger/reused NEW"], fetched: 21 });
  expect(await check(team)).toEqual({ verdicts: ["error ledger/reused NEW"], fetched: 0 });
  team.force(header(rowsUpTo(21)));
  expect(await check(team.write(header(`${rowsUpTo(21)}, NEW = 99`)))).toEqual({
    verdicts: ["error ledger/reused NEW"],
    fetched: 1,
  });
});

test("an audit reads only the versions since the last one, and still tells the old faults", async () => {
  const team = longHistory();
  team.force(header(`${rowsUpTo(20)}, NEW = 99`));
  const fault = "error ledger/reused NEW";
  expect(await check(team, auditHistory)).toEqual({ verdicts: [fault], fetched: 22 });
  expect(await check(team, auditHistory)).toEqual({ verdicts: [fault], fetched: 0 });
  team.force(header(`${rowsUpTo(20)}, NEW = 98`));
  expect(await check(team, auditHistory)).toEqual({ verdicts: [fault, "error ledger/renumbered NEW"], fetched: 1 });
});

test("with a release, a gate asks Git only for the commits since its last run", async () => {
  const team = longHistory();
  team.git("tag", "v1", "HEAD~10");
  await check(team);
  team.force(header(rowsUpTo(21)));
  const project = projectAt({ repoRoot: team.root });
  const [repository, listed] = [await project.repository(), new Set<string>()];
  for (const question of ["commits", "firstParentChanges"]) {
    const ask = repository[question].bind(repository);
    repository[question] = async (...args) => (await ask(...args)).filter(({ id }) => listed.add(id));
  }
  expect((await checkAbiHistory(project, {})).outcome).toBe("pass");
  expect([...listed]).toEqual([team.git("rev-parse", "HEAD")]);
});

test("what was kept of a history that is rewritten counts for nothing", async () => {
  const team = longHistory();
  await check(team);
  team.git("reset", "--hard", "HEAD~1");
  team.force(header(`${rowsUpTo(19)}, OTHER = 20`));
  expect((await check(team.write(header(rowsUpTo(20))))).verdicts).toEqual(["error ledger/renamed R20"]);
});

test("a branch's fault is still found once a commit of the published branch is lost from the clone", async () => {
  const team = Team.publish();
  team.git("checkout", "--quiet", "-b", "work");
  team.force(header("PING = 1, PONG = 2"));
  team.git("checkout", "--quiet", "main");
  const [lost] = [team.force(), team.force(), team.force()];
  team.git("checkout", "--quiet", "work");
  await check(team);
  rmSync(join(team.root, ".git/objects", lost.slice(0, 2), lost.slice(2)));
  expect((await check(team)).verdicts).toEqual(["error ledger/entry-removed DATA"]);
});

test("a line that stands twice is a duplicate, whether or not the published version is read beside it", async () => {
  const team = Team.publish().write(header("PING = 1, PONG = 2, PONG = 2, DATA = 3"));
  for (const _ of ["cold", "warm"]) expect((await check(team)).verdicts).toEqual(["error ledger/duplicate PONG"]);
});

test("a new tag on the published line is passed unread, and one on a branch that was merged is judged", async () => {
  const team = Team.publish().on("work", "main");
  const [aside] = [team.force(header("PING = 1, PONG = 8, DATA = 3")), team.force(header(ROWS))];
  team.on("main").git("merge", "--no-ff", "--no-edit", "work");
  const tagging = (after: string) =>
    check(team, async (project) => (await checkRefUpdate(project, { ref: "refs/tags/v1", after })).report);
  expect(await tagging(team.git("rev-parse", "main~"))).toEqual({ verdicts: [], fetched: 0 });
  expect((await tagging(aside)).verdicts).toContain("error ledger/renumbered PONG");
});

test("what was kept counts for nothing once a later policy accepts the old faults", async () => {
  const team = longHistory();
  const start = team.force(header(`${rowsUpTo(20)}, NEW = 99`));
  team.force(header(`${rowsUpTo(21)}, NEW = 99`));
  expect((await check(team, auditHistory)).verdicts).toEqual(["error ledger/reused NEW"]);
  team.force(policy(`removal = true\naccepted_until = "${start}"`));
  expect((await check(team, auditHistory)).verdicts).toEqual([]);
});
