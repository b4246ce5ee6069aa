// Verdicts that take several lines of history to reach.
import { expect, test } from "vitest";
import { checkPendingLedgers } from "../../../src/engine/history/pending.js";
import { projectAt } from "../../../src/project/open.js";
import { add, faults, mul, Story } from "../../support/history.js";
import { ledgerText, row } from "../../support/ledger.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import { enumOf, HEADER, header, policy, ROWS, Team, verdicts } from "../../support/team.js";

const UNLISTED = { ...policy("", "other.h"), "other.h": enumOf("ON = 1", "Other") };
const pending = (repo: Story, kind: "index" | "work tree") =>
  checkPendingLedgers(projectAt({ repoRoot: repo.root }), {}, kind);

test("an ID is paid back, though the row that wrongly took it has since moved on", async () => {
  const repo = Story.start({ [POLICY]: "schema = 1\n" });
  const [taken, moved] = [repo.rows(add, row(2, "sub")), repo.rows(add, row(3, "sub"))];
  repo.rows(add, mul, row(3, "sub"));
  expect(faults(await repo.audit())).toEqual([
    `ledger/entry-changed i0002 ${taken}`,
    `ledger/entry-removed i0002 ${moved}`,
  ]);
});

test("a table that comes back under the guard keeps its synonyms, and gains none", async () => {
  const team = Team.publish({ ...header(`${ROWS}, BYTES = 3`), "other.h": UNLISTED["other.h"] });
  team.force({ [POLICY]: `${policy()[POLICY]}[[ledger]]\npath = "other.h"\nformat = "enum"\n` });
  team.force(UNLISTED);
  const back = { [POLICY]: team.git("show", `HEAD^:${POLICY}`) };
  expect(await team.verdictsOn(back)).toEqual([]);
  expect(await team.verdictsOn(header(`${ROWS}, BYTES = 3, ECHO = 2`))).toContain("error ledger/duplicate ECHO");
});

test("a table that was renamed while unguarded is known by its former rows, when a release is merged", async () => {
  const team = Team.publish({ "other.h": UNLISTED["other.h"] });
  team.force({ [POLICY]: `${policy()[POLICY]}[[ledger]]\npath = "other.h"\nformat = "enum"\n` });
  team.on("stable", "main").force(header(`${ROWS}, OLD = 4`));
  team.git("tag", "v1");
  team.on("main").force(UNLISTED);
  team.force({ [HEADER]: enumOf(`${ROWS}, NEW = 4`, "Message") });
  team.git("merge", "--no-commit", "--strategy=ours", "v1");
  expect(verdicts(await pending(team, "index"))).toContain("error ledger/reused NEW");
});

test("the work tree is excused by a waiver that names the commit which made the change, and by no other", async () => {
  const team = Team.publish().on("work", "main");
  const [made, later] = [team.force(header("PING = 1, PONG = 8, DATA = 3")), team.force()];
  const waiving = async (commit: string) => {
    team.on("main").force(policy(`[[waiver]]\nrule = "ledger/renumbered"\ncommit = "${commit}"\nreason = "Meant."`));
    return faults(await pending(team.on("work"), "work tree"));
  };
  expect(await waiving(later)).toEqual([`ledger/renumbered 2 ${made}`]);
  expect(await waiving(made)).toEqual([]);
  team.write(header("PING = 1, PONG = 9, DATA = 3"));
  expect(faults(await pending(team, "work tree"))).toEqual(["ledger/renumbered 2"]);
});

test("with no policy, the index may give a ledger another name, and its rows stay guarded", async () => {
  const repo = Story.start();
  repo.git("mv", LEDGER, "catalog/ids.toml");
  expect(faults(await pending(repo, "index"))).toEqual([]);
  repo.write({ "catalog/ids.toml": ledgerText([add]) }).git("add", "--all");
  expect(faults(await pending(repo, "index"))).toEqual(["ledger/entry-removed i0002"]);
});

test("an audit of a named file holds the tags that are named as versions against the published branch", async () => {
  const team = Team.publish({ [POLICY]: null });
  team.on("stable", "main").force(header(`${ROWS}, OLD = 4`));
  team.git("tag", "v1.0");
  team.on("main").force(header(`${ROWS}, NEW = 4`));
  expect(verdicts(await team.audit({ ledger: HEADER }))).toEqual(["error ledger/diverged OLD"]);
});
