import { describe, expect, test } from "vitest";
import { waiverOf } from "../../support/history.js";
import { HEADER, header, policy, Team, verdicts } from "../../support/team.js";

const MOVED = header("PING = 1, PONG = 8, DATA = 3");

test.each([
  ["a name", 'id = "PONG"'],
  ["an ID", 'id = "2"'],
  ["a path", `path = "${HEADER}"`],
])("a published waiver that gives only %s excuses nothing", async (_, terms) => {
  const waiver = `[[waiver]]\nrule = "ledger/renumbered"\n${terms}\nreason = "Before 1.0."`;
  const team = Team.publish(policy(waiver)).served();
  team.force(MOVED);
  expect(team.refusalsOfPush()).toEqual(["ledger/renumbered"]);
  expect((await team.verdictsOn()).sort()).toEqual(["error ledger/renumbered PONG", "warning policy/broad-waiver"]);
});

describe("the waiver that a finding offers", () => {
  async function offered() {
    const team = Team.publish().served();
    const [finding] = (await team.write(MOVED).check()).findings;
    team.git("checkout", "--", HEADER);
    return { team, finding };
  }

  test("excuses nothing while its reason is the placeholder", async () => {
    const { team, finding } = await offered();
    team.land(policy(finding.waiver));
    team.force(MOVED);
    expect(team.refusalsOfPush()).toEqual(["ledger/renumbered"]);
    expect(await team.verdictsOn()).toContain("warning policy/broad-waiver");
  });

  test("excuses that change once it has a reason, and no other", async () => {
    const { team, finding } = await offered();
    team.land(policy(waiverOf(finding)));
    expect(await team.verdictsOn(header("PING = 1, PONG = 9, DATA = 3"))).toEqual(["error ledger/renumbered PONG"]);
    team.land(MOVED);
    expect(verdicts(await team.audit())).toEqual([]);
  });
});

test("a question is not answered by a broad waiver, or by the placeholder", async () => {
  const team = Team.publish().on("work", "main");
  const [finding] = (await team.write(header("PING = 1, QUIT = 2, DATA = 3")).check()).findings;
  for (const waiver of [finding.waiver, '[[waiver]]\nrule = "ledger/renamed"\nid = "2"\nreason = "Any name."']) {
    expect(await team.verdictsOn(policy(waiver))).toContain("error ledger/renamed QUIT");
  }
  expect(await team.verdictsOn(policy(waiverOf(finding)))).toEqual(["note ledger/renamed QUIT"]);
});
