import { describe, expect, test } from "vitest";
import { rules, Story, waiverOf } from "../../support/history.js";
import { addServer, expectBlocked, expectPassed, push } from "../../support/hooks.js";
import { POLICY } from "../../support/paths.js";
import { Sandbox } from "../../support/sandbox.js";
import { guard } from "../../support/team.js";

const op = (rows = "A = 1, B = 2, C = 3") => `enum Op { ${rows} };\n`;
const ty = (rows = "X = 1, Y = 2") => `enum Ty { ${rows} };\n`;

/** Lists each file with the same keys. */
function policy(paths: string[], keys = "", history = "") {
  const ledgers = paths.map((path) => `[[ledger]]\npath = "${path}"\nformat = "enum"\n${keys}\n`);
  return { [POLICY]: `schema = 1\n[history]\nreleases = ["v*", "release/*"]\n${history}\n${ledgers.join("")}` };
}

function start(files: Record<string, string>) {
  const repo = new Story(Sandbox.repository().root);
  repo.commit(files, "Start");
  return repo;
}

describe("files that a policy lists in place of others are paired by their rows", () => {
  const TWO = { "ops.h": op(), "ty.h": ty(), ...policy(["ops.h", "ty.h"]) };
  const moved = (rows?: string) => ({
    "ops.h": null,
    "ty.h": null,
    "inc/a.h": ty(rows),
    "inc/b.h": op(),
    ...policy(["inc/a.h", "inc/b.h"]),
  });

  test.each<[string, Record<string, string | null>, string[]]>([
    ["in another order", moved(), []],
    ["in another order, with a renumbering", moved("X = 2, Y = 1"), ["ledger/renumbered"]],
    ["with a new key", { "ops.h": null, "o.h": op(), ...policy(["o.h", "ty.h"], 'ignore = ["None"]') }, []],
    [
      "beside an unrelated one",
      { "reg.h": "enum Reg { R0, R1 };\n", ...policy(["ops.h", "reg.h"]) },
      ["ledger/unguarded"],
    ],
  ])("%s", async (_, files, expected) => {
    const repo = start(TWO).on("work", "main");
    repo.commit(files);
    expect([rules(await repo.check()), rules(await repo.audit())]).toEqual([expected, expected]);
  });

  test("when a rename is merged with an edit of the policy", async () => {
    const repo = start({ "ops.h": op(), ...policy(["ops.h"]) });
    repo.on("old", "main").commit(policy(["ops.h"], 'ignore = ["None"]'));
    repo.on("main").commit({ "ops.h": null, "o.h": op(), ...policy(["o.h"]) });
    repo.git("merge", "--no-edit", "old");
    expect([rules(await repo.check()), rules(await repo.audit())]).toEqual([[], []]);
  });
});

describe("where rows may be removed, no ID is forgotten", () => {
  const REMOVAL = { "ops.h": op(), ...policy(["ops.h"], "removal = true") };
  const withD = { "ops.h": op("A = 1, B = 2, C = 3, D = 4") };

  function served() {
    const repo = start(REMOVAL);
    guard(addServer(repo));
    return repo;
  }

  test("by a forced push, though a removal may be amended", () => {
    const repo = served();
    repo.commit(withD);
    expectPassed(push(repo, "main"));
    expectBlocked(push(repo, "--force", "main~:main"), "Op 4 (D) would be forgotten");

    repo.commit({ "README.md": "hello\n" });
    expectPassed(push(repo, "main"));
    repo.git("reset", "--quiet", "--hard", "main~");
    repo.commit({ "ops.h": op() });
    expectPassed(push(repo, "--force", "main"));
  });

  test("by a release that alone has had it", async () => {
    const repo = served();
    repo.on("release/1", "main").commit(withD);
    repo.commit({ "ops.h": op() });
    expectPassed(push(repo, "release/1"));
    expectBlocked(push(repo, ":release/1"), "the only ref that has Op 4 (D)");
    expect(
      rules(
        await repo
          .on("main")
          .write({ "ops.h": op("A = 1, B = 2, C = 3, E = 4") })
          .check(),
      ),
    ).toEqual(["ledger/id-collision"]);
  });

  test("by a table that vanishes, or moves to another file", async () => {
    const repo = start({ ...REMOVAL, "ops.h": op() + ty() });
    const split = { "ops.h": op(), "ty.h": ty(), ...policy(["ops.h", "ty.h"], "removal = true") };
    for (const files of [{ "ops.h": op() }, split]) {
      expect((await repo.write(files).check()).findings).toMatchObject([{ rule: "ledger/unguarded", table: "Ty" }]);
    }
    const [finding] = (await repo.check()).findings;
    repo.commit({ [POLICY]: split[POLICY] + waiverOf(finding) });
    expect(rules(await repo.audit())).toEqual([]);
    expect(rules(await repo.write({ "ops.h": op() + ty("Z = 1") }).check())).toEqual(["ledger/reused"]);
  });
});

test.each<[string, (start: string) => Record<string, string>]>([
  ["the ledger's", (commit) => policy(["ops.h"], `start = "${commit}"`)],
  ["the history's", (commit) => policy(["ops.h"], "", `start = "${commit}"`)],
])("a release that forked before %s start may keep its rows, and make no new disagreement", async (_, startingAt) => {
  const repo = start({ "ops.h": op(), ...policy(["ops.h"]) });
  repo.on("release/1", "main").commit({ "README.md": "hello\n" });
  repo.commit(startingAt(repo.on("main").commit({ "ops.h": op("A = 2, B = 1, C = 3, E = 4") })));
  expect(rules(await repo.audit())).toEqual([]);

  repo.on("release/1").commit({ "ops.h": op("A = 1, B = 2, C = 3, D = 4") });
  expect(rules(await repo.on("main").audit())).toEqual(["ledger/diverged"]);
});
