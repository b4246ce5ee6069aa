import { describe, expect, test } from "vitest";
import { renderText } from "../../../src/engine/report/text.js";
import { header, policy, ROWS, Team, verdicts } from "../../support/team.js";

const until = (commit: string) => policy(`accepted_until = "${commit}"`);

/** PONG moved from 2 to 5, and DATA was removed. */
function troubled() {
  const team = Team.publish();
  team.force(header("PING = 1, PONG = 5, DATA = 3"));
  return { team, tip: team.force(header("PING = 1, PONG = 5")) };
}

/** A tag on a side branch, with a commit of the given date. */
function release(team: Team, name: string, rows: string, date: string) {
  team.git("checkout", "--quiet", "--detach");
  team.write(header(rows)).git("add", "--all");
  team.run("env", [`GIT_COMMITTER_DATE=${date}`, "git", "commit", "--no-verify", "--message", name]);
  team.git("tag", name);
  team.git("checkout", "--quiet", "main");
}

describe("accepted_until", () => {
  test("accepts the faults up to it, keeps their steps, and accepts no later one", async () => {
    const { team, tip } = troubled();
    expect(verdicts(await team.audit())).toEqual(["error ledger/renumbered PONG", "error ledger/entry-removed DATA"]);
    team.force(until(tip));
    const audit = await team.audit();
    expect([verdicts(audit), audit.timeline.length]).toEqual([[], 3]);
    team.force(header("PING = 9, PONG = 5"));
    expect(verdicts(await team.audit())).toEqual(["error ledger/renumbered PING"]);
  });

  test("keeps the old IDs taken, and leaves nothing to pay back", async () => {
    const { team, tip } = troubled();
    team.force(until(tip));
    expect(await team.verdictsOn(header("PING = 1, PONG = 5, NEW = 3"))).toEqual(["error ledger/reused NEW"]);
    expect(await team.verdictsOn(header("PING = 1, PONG = 2"))).toEqual(["error ledger/renumbered PONG"]);
  });

  test("cannot accept a fault of the push that sets it", () => {
    const team = Team.publish().served();
    team.force(until(team.force(header("PING = 1, PONG = 5, DATA = 3"))));
    expect(team.refusalsOfPush()).toEqual(["ledger/renumbered"]);
  });

  test("must name a published commit", async () => {
    const { findings } = await Team.publish().write(until("abcdef0")).check();
    expect(findings).toMatchObject([{ rule: "check/unverified", help: expect.stringContaining("`accepted_until`") }]);
  });

  test("accepts a disagreement with an older release, and not one that a later commit makes", async () => {
    const team = Team.publish();
    release(team, "v1", "PING = 1, PONG = 2, DATA = 3, FIX = 4, MORE = 5", "2001-01-01T00:00:00Z");
    const tip = team.force(header("PING = 1, PONG = 2, DATA = 3, DIV = 4"));
    expect(verdicts(await team.audit())).toEqual(["error ledger/diverged FIX"]);
    team.force(until(tip));
    expect(verdicts(await team.audit())).toEqual([]);
    team.force(header("PING = 1, PONG = 2, DATA = 3, DIV = 4, REM = 5"));
    expect(verdicts(await team.audit())).toEqual(["error ledger/diverged MORE"]);
  });

  test("accepts no newer release, nor one that is pushed with an old date", async () => {
    const team = Team.publish().served();
    team.land(until(team.git("rev-parse", "HEAD")));
    release(team, "v1", "PING = 1, PONG = 7, DATA = 3", "2001-01-01T00:00:00Z");
    expect(team.run("git", ["push", "--no-verify", "origin", "v1"]).output).toContain("error[ledger/renumbered]");
    release(team, "v2", "PING = 8, PONG = 2, DATA = 3", "2099-01-01T00:00:00Z");
    expect(verdicts(await team.audit())).toEqual(["error ledger/renumbered PING"]);
  });
});

describe("an audit's finding", () => {
  test("says which of its rows still stand, and which releases shipped their old IDs", async () => {
    const team = Team.publish();
    for (const name of ["v1.9", "v1.10"]) team.git("tag", name);
    team.force(header("PING = 11, PONG = 12, DATA = 13"));
    team.force(header("PING = 1, PONG = 2, DATA = 13"));
    expect((await team.audit()).findings).toMatchObject([
      {
        message: "3 published rows of Msg were renumbered; 2 no longer stand, and 1 still does",
        standing: ["DATA"],
        releases: ["v1.9", "v1.10"],
        excerpt: ["DATA: 3 → 13 (was in v1.9, v1.10)", expect.stringContaining("put back"), expect.anything()],
        help: expect.stringMatching(/^for DATA alone/),
      },
    ]);
  });

  test("comes after those that stand, once all of it is put right", async () => {
    const team = Team.publish();
    for (const rows of ["PING = 1, PONG = 2", `${ROWS}, DUP = 2`, "PING = 6, PONG = 2, DATA = 3, DUP = 2"])
      team.force(header(rows));
    const audit = await team.audit();
    expect(audit.findings.map(({ rule, standing }) => [rule, standing])).toEqual([
      ["ledger/entry-removed", []],
      ["ledger/duplicate", ["DUP"]],
      ["ledger/renumbered", ["PING"]],
    ]);
    expect(renderText(audit)).toMatch(
      /^error\[ledger\/duplicate\].*renumbered.*DATA\) was removed; nothing of it stands today/s,
    );
  });
});
