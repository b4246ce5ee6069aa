import { expect, test } from "vitest";
import { check } from "../../src/workflows/check.js";
import { found, ownedRepository, PROBES, SHARD } from "../support/owned.js";

test("a hand edit is shown with its line and the shard to edit", async () => {
  const repo = await ownedRepository();
  expect(await check({ repoRoot: repo.root })).toMatchObject({ outcome: "pass", findings: [] });
  repo.replace(PROBES, "idp4a.s.s", "idp4a.x.x");
  const report = await check({ repoRoot: repo.root });
  expect(found(report)).toEqual([`generated/hand-edit ${PROBES}`]);
  expect(report.findings[0].help).toContain(SHARD);
});
