// Branches and releases that left the published branch before it retired, changed or moved something.
import { describe, expect, test } from "vitest";
import type { Report } from "../../../src/index.js";
import { add, div, faults, mul, Story, unsafe, waiverOf } from "../../support/history.js";
import { ledgerText } from "../../support/ledger.js";
import { files, SHARD, shard } from "../../support/meaning.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import { header, policy, ROWS, Team, verdicts } from "../../support/team.js";

const RELEASES = 'schema = 1\n[history]\nreleases = ["release/*"]\n';

const withCatalog = () => Story.start({ ...files, [POLICY]: RELEASES });
const giving = (opcode: string) => ({ [SHARD]: shard.replace("sub.u32", `${opcode}.u32`) });

/** Lands the waiver that a report offers. */
function waive(repo: Story, { findings }: Report) {
  repo.on("main").commit({ [POLICY]: `${repo.read(POLICY)}\n${waiverOf(findings[0])}` });
}

test("a release cannot give another meaning to an ID that main has since retired", async () => {
  const repo = withCatalog();
  repo.git("branch", "release/1");
  repo.replace(LEDGER, '"active"', '"tombstone"').commit({ [SHARD]: null });
  expect(faults(await repo.audit())).toEqual([]);

  const changed = repo.on("release/1").commit(giving("add"));
  expect(faults(await repo.on("main").audit())).toEqual([`catalog/meaning-changed i0001 ${changed}`]);
});

test("a waived change of meaning excuses the releases from before it, and no third meaning", async () => {
  const repo = withCatalog();
  repo.git("branch", "release/1");
  repo.on("fix", "main").commit(giving("add"));
  waive(repo, await repo.check());
  repo.commit(giving("add"));
  expect(faults(await repo.audit())).toEqual([]);

  const third = repo.on("release/1").commit(giving("min"));
  expect(faults(await repo.on("main").audit())).toEqual([`catalog/meaning-changed i0001 ${third}`]);
});

test("a waived change of a row excuses the releases from before it, and no third signature", async () => {
  const repo = Story.start({ [POLICY]: RELEASES });
  repo.git("branch", "release/1");
  repo.on("fix", "main").rows(add, unsafe(mul));
  waive(repo, await repo.check());
  repo.rows(add, unsafe(mul));
  expect(faults(await repo.audit())).toEqual([]);

  const third = repo.on("release/1").rows(add, { ...mul, signature: { ...mul.signature, result: "bool" } });
  expect(faults(await repo.on("main").audit())).toEqual([`ledger/entry-changed i0002 ${third}`]);
});

test("a branch may take back its own copy of a change that has landed with a waiver", async () => {
  const repo = Story.start({ [POLICY]: "schema = 1\n" });
  repo.on("fix", "main").rows(add, unsafe(mul));
  waive(repo, await repo.check());
  repo.rows(add, unsafe(mul));
  repo.on("fix").rows(add, mul);

  expect(faults(await repo.check())).toEqual([]);
});

test("a release that has moved the project is still held against main", async () => {
  const repo = Story.start({ [POLICY]: RELEASES }).on("release/1", "main");
  repo.write({ "gpu/README.md": "" }).git("mv", "catalog", "policy", "gpu");
  repo.commit();
  const broke = repo.commit({ [`gpu/${LEDGER}`]: ledgerText([add, unsafe(mul)]) });

  expect(faults(await repo.on("main").audit())).toEqual([`ledger/entry-changed i0002 ${broke}`]);
});

test("a branch keeps its rows when main has moved the project, and starts its audit after the move", async () => {
  const repo = Story.start({ [POLICY]: "schema = 1\n" });
  const broke = repo.on("old", "main").rows(add, unsafe(mul));
  repo.on("main").write({ "gpu/README.md": "" }).git("mv", "catalog", "policy", "gpu");
  const moved = repo.commit();
  repo.commit({ [`gpu/${POLICY}`]: `schema = 1\n[history]\nstart = "${moved}"\n` });

  expect(faults(await repo.on("old").check())).toEqual([`ledger/entry-changed i0002 ${broke}`]);
});

test("a new branch named main does not displace trunk in a clone", async () => {
  const origin = Story.start();
  origin.git("branch", "--move", "trunk");
  const tip = origin.rows(add, mul, div);
  const clone = origin.clone();
  origin.git("branch", "main", "trunk~");
  clone.git("fetch", "--quiet");

  expect((await clone.check()).notes[0]).toContain(tip.slice(0, 7));
});

test("a merge answers for an old value of a row that it brings back", async () => {
  const repo = Story.start({ [POLICY]: "schema = 1\n" });
  repo.on("old", "main").commit({ "README.md": "Hello." });
  repo.on("fix", "main").rows(add, unsafe(mul));
  waive(repo, await repo.check());
  repo.rows(add, unsafe(mul));
  expect(faults(await repo.on("old").check())).toEqual([]);

  const merge = repo.merge("main", add, mul);
  expect(faults(await repo.check())).toEqual([`ledger/entry-changed i0002 ${merge}`]);
});

test("a release cannot take back a waived change that it has shipped", async () => {
  const repo = Story.start({ [POLICY]: RELEASES });
  repo.git("branch", "release/1");
  repo.on("fix", "main").rows(add, unsafe(mul));
  waive(repo, await repo.check());
  repo.rows(add, unsafe(mul));
  repo.on("release/1").rows(add, unsafe(mul));

  const back = repo.on("undo", "release/1").rows(add, mul);
  expect(faults(await repo.check())).toEqual([`ledger/entry-changed i0002 ${back}`]);
});

test("a release branch may be mended after a tag on it", async () => {
  const repo = Story.start({ [POLICY]: 'schema = 1\n[history]\nreleases = ["release/*", "v*"]\n' });
  repo.on("release/1", "main").rows(add, mul, div);
  repo.git("tag", "v1");
  const broke = repo.rows(add, mul, unsafe(div));
  expect(faults(await repo.on("main").audit())).toEqual([`ledger/entry-changed i0003 ${broke}`]);

  repo.on("repair", "release/1").rows(add, mul, div);
  expect(faults(await repo.check())).toEqual([]);
});

test("a waived change of a row excuses a release, though the row's meaning is at fault on main", async () => {
  const repo = withCatalog();
  repo.git("branch", "release/1");
  const broke = repo.commit(giving("add"));
  repo.on("fix", "main").replace(LEDGER, "safe = true", "safe = false").commit();
  waive(repo, await repo.check());
  repo.replace(LEDGER, "safe = true", "safe = false").commit();

  expect(faults(await repo.audit())).toEqual([`catalog/meaning-changed i0001 ${broke}`]);
});

test("a branch that uses a removed row's ID is offered the waiver that its landing needs", async () => {
  const repo = Story.start({ [POLICY]: "schema = 1\n" });
  repo.rows(add);
  const reused = [add, { ...div, abiId: mul.abiId }];
  repo.on("work", "main").rows(...reused);
  waive(repo, await repo.check());
  expect((await repo.on("work").check()).outcome).toBe("pass");

  repo.on("main").rows(...reused);
  expect(faults(await repo.audit({ range: "HEAD^!" }))).toEqual([]);
});

describe("a branch that a release ref points into", () => {
  function renumberedUnderTag() {
    const team = Team.publish().on("work", "main");
    const commit = team.force(header("PING = 1, PONG = 2, DATA = 9"));
    team.git("tag", "v1");
    return { team, fault: `ledger/renumbered 3 ${commit}` };
  }

  test("answers for its commits if it ends there", async () => {
    const { team, fault } = renumberedUnderTag();
    expect(faults(await team.check())).toEqual([fault]);
  });

  test("answers for the release's commits only where it would bring them to its base", async () => {
    const { team, fault } = renumberedUnderTag();
    team.force({ "README.md": "Hello" });
    expect(faults(await team.check({ baseRef: "main" }))).toEqual([fault]);
    expect(faults(await team.check({ baseRef: "v1" }))).toEqual([]);
    expect(faults(await team.check())).toEqual([]);
  });
});

test("a release's own provisional row may not take an ID that the published branch gave out", async () => {
  const team = Team.publish();
  team.force(header(`${ROWS}, PING2 = 4`));
  team.on("stable", "main~").force({ ...header(`${ROWS}, TRY = 4`), ...policy('provisional = ["TRY"]') });
  team.git("tag", "v1");
  expect(verdicts(await team.on("main").audit())).toEqual(["error ledger/diverged TRY"]);
});

test("a push is held against the releases that it is the first to list", () => {
  const team = Team.publish({ [POLICY]: policy()[POLICY].replace('["v*"]', "[]") }).served();
  team.on("stable", "main").force(header(`${ROWS}, OLD = 4`));
  team.git("tag", "v1");
  team.git("push", "--quiet", "--no-verify", "origin", "v1");
  team.on("main").force({ ...policy(), ...header(`${ROWS}, NEW = 4`) });
  expect(team.refusalsOfPush()).toEqual(["ledger/diverged"]);
});
