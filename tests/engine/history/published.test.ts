import { describe, expect, test } from "vitest";
import { retireRow } from "../../../src/engine/formats/abi-toml/edit.js";
import { checkRefUpdate } from "../../../src/engine/history/ref-update.js";
import { checkAbiHistory, logId } from "../../../src/index.js";
import { projectAt } from "../../../src/project/open.js";
import { add, BACKENDS, div, faults, mul, retired, Story, unsafe, waiverOf } from "../../support/history.js";
import { addServer, expectPassed } from "../../support/hooks.js";
import { ledgerText, row } from "../../support/ledger.js";
import { edited, files, SHARD } from "../../support/meaning.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import { Sandbox } from "../../support/sandbox.js";
import { guard } from "../../support/team.js";

const policy = (text = "") => ({ [POLICY]: `schema = 1\n${text}\n` });
const withCatalog = (text = "") => Story.start({ ...files, ...policy(text) });
const becomes = (opcode: string) => ({ [SHARD]: edited("sub.u32 $d", `${opcode} $d`)[SHARD] });
const verdicts = async (repo: Story) => [faults(await repo.check()), faults(await repo.audit())];
const severities = ({ findings }) => findings.map(({ severity, rule }) => `${severity} ${rule}`);

/** What a server that holds this repository says of one ref's move. */
async function received(repo: Story, ref: string, before?: string, after?: string) {
  const [old, next] = [before, after].map((name) => name && repo.git("rev-parse", name));
  return (await checkRefUpdate(projectAt({ repoRoot: repo.root }), { ref, before: old, after: next })).report;
}

describe("a row and its meaning are one fact", () => {
  test.each([
    ["its shard", [SHARD]],
    ["its row", [LEDGER]],
  ])("where %s landed a commit late", async (_, late) => {
    const repo = new Story(Sandbox.repository().root);
    repo.commit(Object.fromEntries(Object.entries(files).filter(([path]) => !late.includes(path))));
    repo.commit(files);
    const changed = repo.on("work", "main").commit(becomes("add.u32"));
    expect(await verdicts(repo)).toEqual([1, 2].map(() => [`catalog/meaning-changed i0001 ${changed}`]));
  });

  test("even where the published branch has lost the entry", async () => {
    const repo = withCatalog();
    repo.commit({ [SHARD]: null });
    const changed = repo.on("work", "main").commit(becomes("add.u32"));
    expect(await verdicts(repo)).toEqual([1, 2].map(() => [`catalog/meaning-changed i0001 ${changed}`]));
  });

  test("but nothing is pinned before the release, and no later policy takes that back", async () => {
    const released = (flag: boolean) => policy(`[[ledger]]\npath = "${LEDGER}"\nreleased = ${flag}`);
    const repo = Story.start({ ...files, ...released(false) });
    repo.commit(becomes("add.u32"));
    repo.commit(released(true));
    expect(faults(await repo.audit())).toEqual([]);

    repo.commit(released(false));
    const changed = repo.on("work", "main").commit(becomes("min.u32"));
    expect(await verdicts(repo)).toEqual([1, 2].map(() => [`catalog/meaning-changed i0001 ${changed}`]));
  });
});

describe.each(BACKENDS)("history follows a move, %s", (backend) => {
  const moves = {
    "the whole project": (repo: Story) => {
      repo.write({ "gpu/README.md": "" }).git("mv", "catalog", "policy", "gpu");
      return { root: repo.path("gpu"), shard: `gpu/${SHARD}`, ledger: `gpu/${LEDGER}` };
    },
    "the catalog": (repo: Story) => {
      repo.write(policy('catalog.directory = "isa"')).git("mv", "catalog", "isa");
      return { root: repo.root, shard: SHARD.replace("catalog", "isa"), ledger: "isa/abi-v1.toml" };
    },
    "the ledger, which leaves a copy behind": (repo: Story) => {
      repo.write({ "ids.toml": repo.read(LEDGER), ...policy('[[ledger]]\npath = "ids.toml"') });
      return { root: repo.root, shard: SHARD, ledger: "ids.toml" };
    },
  };

  test.each(Object.entries(moves))("of %s", async (_, move) => {
    const repo = withCatalog();
    const first = repo.git("rev-parse", "HEAD");
    const { root, shard, ledger } = move(repo.on("work", "main"));
    const options = { repoRoot: root, backend };
    const both = async () => [faults(await repo.check(options)), faults(await repo.audit(options))];
    repo.commit();
    expect(await both()).toEqual([[], []]);
    expect((await logId({ ...options, id: "i0001" })).events).toMatchObject([{ commit: first, event: "added" }]);

    repo
      .replace(shard, "sub.u32", "add.u32")
      .replace(ledger, "safe = true", "safe = false")
      .git("commit", "-qa", "--amend", "--no-edit");
    const moved = repo.git("rev-parse", "HEAD");
    const expected = [`ledger/entry-changed i0001 ${moved}`, `catalog/meaning-changed i0001 ${moved}`];
    expect(await both()).toEqual([expected, expected]);
  });

  test("for a branch that is older than the move, under the moved policy", async () => {
    const repo = Story.start(policy());
    moves["the whole project"](repo);
    repo.commit({ [`gpu/${LEDGER}`]: ledgerText([add, mul, div]) });
    const draft = repo
      .on("old", "main~1")
      .commit({ [LEDGER]: ledgerText([add, mul, row(3, "sub")]), ...policy('rules."ledger/id-collision" = "off"') });
    expect(faults(await repo.check({ backend }))).toEqual([`ledger/id-collision i0003 ${draft}`]);
  });

  test("but a monorepo's new catalog is not its sibling", async () => {
    const repo = Story.start();
    repo.on("work", "main").commit({ [`second/${LEDGER}`]: ledgerText([add]) });
    const options = { repoRoot: repo.path("second"), backend };
    expect([faults(await repo.check(options)), faults(await repo.audit(options))]).toEqual([[], []]);
  });
});

describe("the published branch", () => {
  test("is the server's HEAD, whatever its name and whichever branch is created beside it", async () => {
    const repo = Story.start();
    repo.git("branch", "--move", "mainline");
    repo.rows(add, mul, div);
    repo.git("branch", "main", "mainline~1");
    const dropped = repo.on("work", "mainline").rows(add, mul);
    const server = repo.on("mainline").clone("--bare");
    server.git("symbolic-ref", "HEAD", "refs/heads/mainline");
    expect(faults(await received(server, "refs/heads/mainline", "mainline", "work"))).toEqual([
      `ledger/entry-removed i0003 ${dropped}`,
    ]);
  });

  test("keeps its IDs in a clone when a branch that the policy prefers appears", async () => {
    const origin = Story.start();
    origin.git("branch", "--move", "master");
    origin.git("branch", "main");
    origin.rows(add, mul, div);
    const clone = origin.clone();
    const draft = clone.on("work", "origin/main").rows(add, mul, row(3, "sub"));
    expect(faults(await clone.check())).toEqual([`ledger/id-collision i0003 ${draft}`]);
  });

  test("must exist: that is a warning in a clone, and stops a push, but not its repair", async () => {
    const repo = Story.start(policy());
    repo.on("typo", "main").commit(policy('history.published = ["origin/mian"]'));
    expect(severities(await repo.check())).toEqual(["warning policy/unknown-ref"]);
    expect(await received(repo, "refs/heads/main", "main", "typo")).toMatchObject({ outcome: "unverified" });

    repo.git("branch", "--force", "main", "typo");
    repo.on("repair", "main").commit(policy());
    expect(await received(repo, "refs/heads/main", "main", "repair")).toMatchObject({ outcome: "pass" });
  });

  test("cannot be read in a clone that lacks one of its commits", async () => {
    const repo = Story.start();
    repo.on("work", "main").rows(add);
    const [lost] = [1, 2, 3].map(() => repo.on("main").commit()) as [string];
    repo.on("work").write({ [`.git/objects/${lost.slice(0, 2)}/${lost.slice(2)}`]: null });
    expect(await repo.check()).toMatchObject({ outcome: "unverified" });
  });
});

describe("nothing locks a team out", () => {
  test.each([
    ["a start that is no commit", 'history.start = "0123456789abcdef"'],
    ["bad syntax", "history ="],
    ["a misspelt rule", 'rules."ledger/entry-remove" = "off"'],
  ])("a policy with %s cannot land, and never refuses its repair or lets a fault by", async (_, broken) => {
    const repo = Story.start(policy());
    repo.on("broken", "main").commit(policy(broken));
    expect((await repo.check()).outcome).toBe("unverified");
    expect((await received(repo, "refs/heads/main", "main", "broken")).outcome).toBe("unverified");

    repo.git("branch", "--force", "main", "broken");
    repo.on("repair", "main").commit(policy());
    expect([faults(await repo.check()), faults(await received(repo, "refs/heads/main", "main", "repair"))]).toEqual([
      [],
      [],
    ]);
    const dropped = repo.rows(add);
    expect(faults(await received(repo, "refs/heads/main", "main", "repair"))).toEqual([
      `ledger/entry-removed i0002 ${dropped}`,
    ]);
  });

  test.each([
    ["ledger/entry-changed", [add, unsafe(mul)]],
    ["ledger/duplicate", [add, mul, row(3, "mul")]],
  ])("a published %s fails the audit, and no branch that leaves it alone", async (rule, rows) => {
    const repo = Story.start();
    repo.rows(...rows);
    repo.on("work", "main").rows(...rows, row(9));
    expect([severities(await repo.audit()), severities(await repo.check())]).toEqual([[`error ${rule}`], []]);
    expect((await received(repo, "refs/heads/main", "main", "work")).outcome).toBe("pass");
  });

  test("but an ID that the published branch lost is still not free", async () => {
    const repo = Story.start();
    repo.rows(add);
    repo.on("work", "main").rows(add, row(2, "sub"));
    expect(severities(await repo.check())).toContain("error ledger/entry-changed");
  });

  test("main and a tag on it, pushed together, get the verdict of two pushes", () => {
    const repo = Story.start();
    guard(addServer(repo));
    repo.on("topic", "main").rows(add, unsafe(mul));
    repo.rows(add, mul);
    repo.on("main").merge("topic", add, mul);
    repo.git("tag", "v1");
    expectPassed(repo.run("git", ["push", "origin", "v1", "main"]));
  });
});

describe("releases count", () => {
  const RELEASES = 'history.releases = ["v*", "release/*"]';

  test("a backport keeps its published meaning, and may be retired", async () => {
    const { [LEDGER]: ledger, [SHARD]: shard, ...rest } = files;
    const first = ledgerText([row(1)]);
    const both = first + ledger.slice(ledger.indexOf("\n[[entry]]")).replace("i0001", "i0002");
    const repo = Story.start({ ...rest, [LEDGER]: first });
    repo.commit({ [LEDGER]: both, [SHARD]: shard });
    const backport = repo.on("maintenance", "main~1").commit({ [LEDGER]: both, [SHARD]: shard }, "Backport");
    expect(faults(await repo.check())).toEqual([]);

    repo.write(becomes("add.u32"));
    expect(faults(await repo.check())).toEqual([`catalog/meaning-changed i0002 ${backport}`]);
    repo.commit({ [SHARD]: shard, [LEDGER]: retireRow(both, "i0002") });
    expect(faults(await repo.check())).toEqual([]);
  });

  test("a tag and main, or two tags, that disagree on an ID fail the audit", async () => {
    const repo = Story.start(policy(RELEASES));
    const tag = (name: string, ...rows) => {
      const commit = repo.on(`for-${name}`, "main").rows(...rows);
      repo.on("main").git("tag", name, commit);
      return commit;
    };
    tag("v1", add, mul, div);
    expect(faults(await repo.audit())).toEqual([]);
    const second = tag("v2", add, mul, row(3, "sub"));
    expect(faults(await repo.audit())).toEqual([`ledger/diverged i0003 ${second}`]);
    repo.git("tag", "--delete", "v1");
    repo.rows(add, mul, row(4, "sub"));
    expect(faults(await repo.audit())).toEqual([`ledger/diverged i0003 ${second}`]);
  });

  test("a release that gives an ID another meaning fails the audit", async () => {
    const repo = withCatalog(RELEASES);
    const release = repo.on("release/1", "main").commit(becomes("add.u32"));
    expect(faults(await repo.on("main").audit())).toEqual([`catalog/meaning-changed i0001 ${release}`]);
  });

  test("an ID that only a release has is not free, and the release must keep it", async () => {
    const repo = Story.start(policy(RELEASES));
    repo.on("release/1", "main").rows(add, mul, div);
    const draft = repo.on("work", "main").rows(add, mul, row(3, "sub"));
    expect(faults(await repo.check())).toEqual([`ledger/id-collision i0003 ${draft}`]);
    expect(faults(await received(repo, "refs/heads/main", "main", "work"))).toEqual([
      `ledger/diverged i0003 ${repo.git("rev-parse", "release/1")}`,
    ]);
    expect(faults(await received(repo, "refs/tags/v2", undefined, "work"))).toEqual([`ledger/diverged i0003 ${draft}`]);

    const dropped = repo.on("fix", "release/1").rows(add, mul);
    expect(faults(await repo.check())).toEqual([`ledger/entry-removed i0003 ${dropped}`]);
    for (const tip of ["fix", "main"]) {
      expect(severities(await received(repo, "refs/heads/release/1", "release/1", tip))).toEqual([
        "error ledger/entry-removed",
      ]);
    }
    expect(faults(await received(repo, "refs/heads/release/1", "release/1"))).toEqual(["ledger/deleted"]);
    repo.on("retire", "release/1").rows(add, mul, retired(div));
    expect(faults(await received(repo, "refs/heads/release/1", "release/1", "retire"))).toEqual([]);
  });
});

describe("a waiver excuses one change", () => {
  test.each([
    ["a meaning", becomes("add.u32"), becomes("min.u32"), { [SHARD]: files[SHARD] }],
    ...[1].map(() => {
      const result = (type: string) => ({ [LEDGER]: files[LEDGER].replace('result = "u32"', `result = "${type}"`) });
      return ["a row", result("u64"), result("u16"), result("u32")];
    }),
  ])("of %s, through a rebase, and neither the next change nor the way back", async (_, change, next, back) => {
    const repo = withCatalog();
    repo.on("fix", "main").commit(change);
    const waiver = waiverOf((await repo.check()).findings[0]);
    repo.on("main").commit(policy(waiver));
    repo.on("fix").git("rebase", "--quiet", "main");
    expect(await verdicts(repo)).toEqual([[], []]);

    repo.git("branch", "--force", "main", "fix");
    for (const later of [next, back]) {
      repo.git("reset", "--quiet", "--hard", "main");
      repo.commit(later);
      expect([(await repo.check()).outcome, (await repo.audit()).outcome]).toEqual(["fail", "fail"]);
    }
  });

  test("and one that comes after an accident leaves its repair alone", async () => {
    const repo = Story.start(policy());
    repo.rows(add, unsafe(mul));
    repo.rows(add, mul);
    repo.commit(policy(waiverOf((await repo.audit()).findings[0])));
    expect(faults(await repo.audit())).toEqual([]);
  });

  test("while a broad one excuses nothing, and offers the narrow one", async () => {
    const repo = Story.start(policy('[[waiver]]\nrule = "ledger/entry-changed"\nid = "mul"\nreason = "Wrong."'));
    repo.on("work", "main").rows(add, unsafe(mul));
    expect(await checkAbiHistory({ repoRoot: repo.root })).toMatchObject({
      outcome: "fail",
      findings: [
        { rule: "ledger/entry-changed" },
        {
          rule: "policy/broad-waiver",
          line: 2,
          waiver: expect.stringMatching(/^after = "unsafe/m),
        },
      ],
    });
  });
});
