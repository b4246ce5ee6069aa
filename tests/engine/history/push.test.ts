import { describe, expect, test } from "vitest";
import { checkRefUpdate } from "../../../src/engine/history/ref-update.js";
import { projectAt } from "../../../src/project/open.js";
import { add, BACKENDS, div, faults, mul, Story } from "../../support/history.js";
import { ledgerText, row } from "../../support/ledger.js";
import { LEDGER, POLICY } from "../../support/paths.js";

describe.each(BACKENDS)("a push, %s", (backend) => {
  async function push(repo: Story, ref: string, before?: string, after?: string, remote?: string) {
    const [old, next] = [before, after].map((name) => (name ? repo.git("rev-parse", name) : "0".repeat(40)));
    return (
      await checkRefUpdate(projectAt({ repoRoot: repo.root, backend }), { ref, before: old, after: next, remote })
    ).report;
  }

  test("of a branch that renumbered its drafts may land by a merge, but not by a fast-forward", async () => {
    const repo = Story.start();
    repo.rows(add, mul, div);
    repo.on("work", "main~1").rows(add, mul, row(3, "sub"));
    repo.merge("main", add, mul, div, row(4, "sub"));
    repo.on("landed", "main").merge("work", add, mul, div, row(4, "sub"));

    expect(faults(await push(repo, "refs/heads/work", undefined, "work"))).toEqual([]);
    expect(faults(await push(repo, "refs/heads/main", "main", "landed"))).toEqual([]);
    const refused = await push(repo, "refs/heads/main", "main", "work");
    expect(refused.outcome).toBe("fail");
    for (const { help } of refused.findings) expect(help).toContain("git merge --no-ff");
  });

  test("must keep what the old tip published, wherever that tip ends up", async () => {
    const repo = Story.start();
    repo.rows(add, mul, div);
    const forced = repo.on("work", "main~1").commit();
    const merged = repo.merge("main", add, mul);

    for (const tip of [forced, merged, repo.git("rev-parse", "main~1")]) {
      expect(faults(await push(repo, "refs/heads/main", "main", tip))).toEqual([`ledger/entry-removed i0003 ${tip}`]);
    }
  });

  test("may delete any ref but the published branch", async () => {
    const repo = Story.start().on("work", "main");
    expect(faults(await push(repo, "refs/heads/work", "work"))).toEqual([]);
    expect(faults(await push(repo, "refs/heads/main", "main"))).toEqual(["ledger/deleted"]);
  });

  test("of a tag is judged by its commit, and one of a blob passes", async () => {
    const repo = Story.start();
    const broke = repo.on("work", "main").rows(add);
    repo.git("tag", "--annotate", "--message", "One", "v1");

    expect(faults(await push(repo, "refs/tags/v1", undefined, "v1"))).toEqual([`ledger/entry-removed i0002 ${broke}`]);
    expect(faults(await push(repo, "refs/tags/file", undefined, `HEAD:${LEDGER}`))).toEqual([]);
  });

  test("on a server, origin/trunk is its own trunk", async () => {
    const repo = Story.start({ [POLICY]: 'schema = 1\n[history]\npublished = ["origin/trunk"]\n' });
    repo.git("branch", "--move", "trunk");
    repo.on("work", "trunk").rows(add, mul, div);
    const dropped = repo.commit({ [LEDGER]: ledgerText([add, mul]) });
    const server = repo.on("trunk").clone("--bare");

    expect(faults(await push(server, "refs/heads/trunk", "trunk", "work"))).toEqual([
      `ledger/entry-removed i0003 ${dropped}`,
    ]);
    expect(await push(server, "refs/heads/work", undefined, "work")).toMatchObject({ outcome: "pass" });
  });

  test("is refused while the ledger that an earlier push deleted is still gone", async () => {
    const repo = Story.start();
    const deleted = repo.commit({ [LEDGER]: null });
    const later = repo.commit({ "README.md": "hello" });
    expect(faults(await push(repo, "refs/heads/main", deleted, later))).toEqual([`ledger/deleted ${deleted}`]);
    expect(faults(await push(repo, "refs/heads/main", later, repo.rows(add, mul)))).toEqual([]);
  });

  test("over a published tip that was never fetched cannot be judged", async () => {
    const repo = Story.start();
    const report = await push(repo, "refs/heads/main", "f".repeat(40), "main", "origin");
    expect(report).toMatchObject({
      outcome: "unverified",
      findings: [{ help: expect.stringContaining("git fetch origin") }],
    });
  });
});
