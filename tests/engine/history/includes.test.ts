// An ID may change with no edit to its own file, by way of which header an `#include` finds.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { auditHistory, checkAbiHistory, checkStaged } from "../../../src/index.js";
import { POLICY } from "../../support/paths.js";
import { enumOf, Team, verdicts } from "../../support/team.js";

const RENUMBERED = ["error ledger/renumbered ADD"];
const base = (value: number) => `#define BASE ${value}\n`;

const publish = (files = {}) =>
  Team.publish({
    [POLICY]: 'schema = 1\n[[ledger]]\npath = "inc/op.h"\n[[ledger]]\npath = "type.h"\n',
    "inc/op.h": `#include "base.h"\n${enumOf("ADD = BASE + 1")}`,
    "type.h": enumOf("I8 = 1", "Type"),
    "base.h": base(0),
    ...files,
  });

test("a header that hides another is seen in the index, and in a commit that a later one undoes", async () => {
  const team = publish();
  team.git("checkout", "--quiet", "-b", "work");
  team.write({ "inc/base.h": base(100) }).git("add", "--all");
  expect(verdicts(await checkStaged({ repoRoot: team.root }))).toEqual(RENUMBERED);
  team.force();
  team.force({ "inc/base.h": null });
  expect(verdicts(await checkAbiHistory({ repoRoot: team.root }))).toEqual(RENUMBERED);
});

test("the audit blames the commit that deleted a header, whatever came after it", async () => {
  const team = publish({ "inc/base.h": base(100) });
  const commit = team.force({ "inc/base.h": null });
  team.force({ "type.h": enumOf("I8 = 1, I16 = 2", "Type") });
  expect((await auditHistory({ repoRoot: team.root })).findings).toMatchObject([{ rule: "ledger/renumbered", commit }]);
});

test("a header that is a symbolic link stands for its target, in a commit as on disk", async () => {
  const team = Team.publish({ [POLICY]: 'schema = 1\n[[ledger]]\npath = "inc/op.h"\n', "inc/real.h": base(0) });
  symlinkSync("inc/real.h", join(team.root, "base.h"));
  team.force({ "inc/op.h": `#include "base.h"\n${enumOf("ADD = BASE + 1")}` });
  expect(verdicts(await checkAbiHistory({ repoRoot: team.root }))).toEqual([]);
  team.write({ "inc/real.h": base(5) }).git("add", "--all");
  expect(verdicts(await checkStaged({ repoRoot: team.root }))).toEqual(RENUMBERED);
  team.force();
  expect(verdicts(await auditHistory({ repoRoot: team.root }))).toEqual(RENUMBERED);
});

test("among very many included files, the audit blames the one commit that moved a value", async () => {
  const names = [...Array(40).keys()].map((n) => `lib/part${n}.h`);
  const team = publish({
    "base.h": names.map((name) => `#include "${name}"\n`).join(""),
    ...Object.fromEntries(names.map((name) => [name, name === "lib/part7.h" ? base(0) : "\n"])),
  });
  team.force({ "lib/neighbour.h": base(9) });
  const commit = team.force({ "lib/part7.h": base(100) });
  team.force({ "lib/neighbour.h": null });
  const { findings, timeline } = await auditHistory({ repoRoot: team.root });
  expect(findings).toMatchObject([{ rule: "ledger/renumbered", commit }]);
  expect(timeline.findLast(({ path }) => path === "inc/op.h").commit).toBe(commit);
});

test("a header's own library is not read, and a value from it is said to be held by its text", async () => {
  const team = publish({ "base.h": '#include "library.cpp"\n', "library.cpp": base(0) });
  expect((await auditHistory({ repoRoot: team.root })).unguarded).toMatchObject([{ names: ["ADD"] }]);
});
