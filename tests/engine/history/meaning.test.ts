import { expect, test } from "vitest";
import { openRepository } from "../../../src/engine/git/repository.js";
import { checkPendingLedgers } from "../../../src/engine/history/pending.js";
import { logId } from "../../../src/index.js";
import { projectAt } from "../../../src/project/open.js";
import { catalogFiles } from "../../support/catalog.js";
import { faults, Story } from "../../support/history.js";

const SHARD = "catalog/overlay/dotprod.toml";
const [RIGHT, WRONG] = [
  '{ when = { a = "s", b = "s" }, ',
  '{ when = { a = "s", b = "s" }, targets = "sm_75+", minimum_ptx = "6.3", ',
];
const FAULT = "catalog/meaning-changed i0001";

const start = async () => Story.start((await catalogFiles(["dotprod"])) as Record<string, string>);

test("a published ID that loses a target is found once: on disk, in the index, on a branch and in an audit", async () => {
  const repo = (await start()).on("work", "main").replace(SHARD, RIGHT, WRONG);
  expect(faults(await repo.check())).toEqual([FAULT]);

  repo.git("add", SHARD);
  const repository = await openRepository({ repoRoot: repo.root });
  expect(
    faults(await checkPendingLedgers(projectAt({ repoRoot: repository.root, backend: repository.backend }), {})),
  ).toEqual([FAULT]);

  const broke = repo.commit();
  repo.replace(SHARD, "title =", "# A comment.\ntitle =").commit();
  expect(faults(await repo.check())).toEqual([`${FAULT} ${broke}`]);

  repo.replace(SHARD, WRONG, RIGHT).commit();
  expect([faults(await repo.check()), faults(await repo.audit())]).toEqual([
    [`${FAULT} ${broke}`],
    [`${FAULT} ${broke}`],
  ]);
  const { events } = await logId({ repoRoot: repo.root, id: "i0001" });
  expect(events).toMatchObject([
    { event: "added" },
    { event: "meaning-changed", commit: broke },
    { event: "meaning-changed", commit: repo.git("rev-parse", "HEAD") },
  ]);
});

test("a branch may put back a meaning that main itself broke", async () => {
  const repo = await start();
  const narrowed = 'ptx = "dp4a.{a}32.{b}32 $d, $b, $a, $c"';
  repo.replace(SHARD, 'ptx = "dp4a.{a}32.{b}32 $d, $a, $b, $c"', narrowed).commit();
  repo.on("mend", "main").git("revert", "--no-edit", "HEAD");

  expect(faults(await repo.audit({ range: "main" }))).toHaveLength(4);
  expect(faults(await repo.check())).toEqual([]);
});
