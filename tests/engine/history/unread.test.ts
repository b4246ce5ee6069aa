import { describe, expect, test } from "vitest";
import { add, BACKENDS, div, mul, Story } from "../../support/history.js";
import { POLICY } from "../../support/paths.js";
import { Sandbox } from "../../support/sandbox.js";

const NO_OBJECT = `${"1".repeat(40)}\n`;
const damaged = (ref: string) => ({
  outcome: "unverified",
  findings: [{ message: expect.stringContaining(`${ref} is damaged`) }],
});

describe.each(BACKENDS)("with the %s back end", (backend) => {
  const withReleases = () => Story.start({ [POLICY]: 'schema = 1\n[history]\nreleases = ["v*"]\n' });

  describe.each([
    ["is empty", ""],
    ["names a missing object", NO_OBJECT],
  ])("a ref that %s is not taken for absent", (_, content) => {
    test("if it is the published branch", async () => {
      const repo = Story.start().clone().write({ ".git/refs/remotes/origin/main": content });
      repo.rows(add);
      expect(await repo.check({ backend })).toMatchObject(damaged("refs/remotes/origin/main"));
    });

    test("if it is a release", async () => {
      const repo = withReleases().write({ ".git/refs/tags/v1": content });
      expect(await repo.check({ backend })).toMatchObject(damaged("refs/tags/v1"));
      expect(await repo.audit({ backend })).toMatchObject(damaged("refs/tags/v1"));
    });
  });

  test("an annotated release tag whose commit is lost is damaged", async () => {
    const repo = withReleases();
    const lost = repo.on("work", "main").rows(add, mul, div);
    repo.git("tag", "--annotate", "--message", "Release", "v1");
    repo.on("main").git("branch", "-D", "work");
    repo.write({ [`.git/objects/${lost.slice(0, 2)}/${lost.slice(2)}`]: null });
    expect(await repo.audit({ backend })).toMatchObject(damaged("refs/tags/v1"));
  });

  test("a tag of a tree, a dangling origin/HEAD and damage to a ref that publishes nothing are no obstacle", async () => {
    const repo = withReleases().clone();
    repo.git("tag", "v1-tree", "HEAD^{tree}");
    repo.write({ ".git/refs/remotes/origin/HEAD": "ref: refs/remotes/origin/gone\n", ".git/refs/heads/topic": "" });
    expect(await repo.check({ backend })).toMatchObject({ outcome: "pass", findings: [] });
  });

  test("a shallow clone cannot tell a new ID from a removed one", async () => {
    const ids = (rows: object) => ({ "ids.json": JSON.stringify(rows) });
    const policy = { [POLICY]: 'schema = 1\n[[ledger]]\npath = "ids.json"\nrows = "*"\nremoval = true\n' };
    const origin = new Story(Sandbox.repository().root);
    origin.commit({ ...ids({ a: 1, b: 2 }), ...policy });
    origin.commit(ids({ a: 1 }));
    const repo = origin.clone("--depth=1").on("work", "main");

    repo.commit({ "README.md": "hello\n" });
    const unrelated = await repo.check({ backend });
    expect([unrelated.outcome, unrelated.notes[1]]).toEqual(["pass", expect.stringContaining("this clone is shallow")]);

    repo.commit(ids({ a: 1, c: 2 }));
    const unverified = { outcome: "unverified", findings: [{ help: expect.stringContaining("--unshallow") }] };
    expect(await repo.check({ backend })).toMatchObject(unverified);
    expect(await repo.audit({ backend, range: "main..work" })).toMatchObject(unverified);

    repo.git("fetch", "--quiet", "--unshallow");
    expect(await repo.check({ backend })).toMatchObject({ outcome: "fail", findings: [{ rule: "ledger/reused" }] });
  });
});
