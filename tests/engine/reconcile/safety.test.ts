import { readFileSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { reconcile } from "../../../src/index.js";
import { addServer, expectBlocked, expectPassed, install } from "../../support/hooks.js";
import { finish, mend } from "../../support/landings.js";
import { POLICY } from "../../support/paths.js";
import { prepared } from "../../support/prepared.js";
import { Sandbox } from "../../support/sandbox.js";
import { enumOf, guard, HEADER, header, policy, ROWS, Team } from "../../support/team.js";

type Files = Record<string, string | Uint8Array | null>;

const [MAIN, WORK, MERGED] = ["P = 4", "X = 4", "P = 4, X = 5"].map((rows) => header(`${ROWS}, ${rows}`));

/** Main and the branch `work`, which is checked out, each with one commit. */
const diverged = (...changes: Files[]) => new Team(divergedOnce(...changes).root);
const divergedOnce = prepared((base: Files = {}, main: Files = MAIN, work: Files = WORK) => {
  const repo = Team.publish();
  repo.commit(base);
  repo.git("branch", "work");
  repo.commit(main);
  repo.git("checkout", "--quiet", "work");
  repo.commit(work);
  return repo;
});

const merge = (repo: Sandbox, ref = "main") => repo.run("git", ["merge", "--no-edit", ref]);
const warnings = async (repo: Sandbox) => (await mend(repo)).findings.map(({ path, line }) => `${path}:${line}`);

describe("a row that has shipped is no draft", () => {
  test("in a release", async () => {
    const repo = diverged();
    repo.git("tag", "v1");
    expectBlocked(merge(install(repo)), "Msg 4 (X) is published in v1, and Msg 4 (P) in the published branch");
    expect(await reconcile({ repoRoot: repo.root, baseRef: "main" })).toMatchObject({ outcome: "fail", moves: [] });
    expect(repo.read(HEADER)).toContain("<<<<<<<");
  });

  test("on a fork's own main, until --base-ref says otherwise", () => {
    const repo = diverged();
    repo.git("update-ref", "refs/remotes/upstream/main", "main");
    repo.git("update-ref", "refs/remotes/origin/main", "work");
    expectBlocked(merge(install(repo), "upstream/main"), "(X) is published in origin/main");
    expectBlocked(repo.cli("reconcile"), "--base-ref upstream/");
    expectPassed(repo.cli("reconcile", "--base-ref", "upstream/main"));
    expect(repo.read(HEADER)).toBe(MERGED[HEADER]);
  });
});

test("a pull on main stops with a command whose result can be pushed", () => {
  const repo = diverged();
  repo.git("checkout", "--quiet", "main");
  guard(addServer(repo));
  repo.git("reset", "--quiet", "--hard", "work");
  expectBlocked(install(repo).run("git", ["pull", "--no-rebase", "origin", "main"]), "git pull --rebase");
  expectBlocked(repo.cli("reconcile"), "git pull --rebase");
  repo.git("merge", "--abort");
  repo.git("pull", "--rebase", "origin", "main");
  repo.git("push", "origin", "main");
  expect(repo.read(HEADER)).toBe(MERGED[HEADER]);
});

describe("a moved number that the branch wrote", () => {
  const USES = "uses.py";
  const uses = (...ids: number[]) => `OLD = 4\n${ids.map((id, n) => `call${n}(\n    ${id},\n)\n`).join("")}`;
  const scene = (rest = "") =>
    diverged({ ...policy(rest), [USES]: uses() }, MAIN, {
      [HEADER]: `${enumOf(`${ROWS}, X = 4, Y = 5`)}static_assert(Y == 0x5);\n`,
      [USES]: uses(4, 5),
    });

  test("stops the driver, and is reported until it is mended", async () => {
    const repo = install(scene());
    expectBlocked(merge(repo), `may still be used in ${HEADER}, ${USES}`);
    expect((await warnings(repo)).sort()).toEqual([`${USES}:3`, `${USES}:6`, `${HEADER}:9`]);
    repo
      .write({ [USES]: uses(5, 5) })
      .replace(HEADER, "0x5", "0x6")
      .git("add", "--all");
    expect(await warnings(repo)).toEqual([`${USES}:6`]);
    repo.write({ [USES]: uses(5, 6) }).git("add", "--all");
    expect(await warnings(repo)).toEqual([]);
  });

  test.each([["merge", "main"], ["rebase", "main"], []])(
    "is rewritten, once, in the files that the policy lists: %s",
    async (...args) => {
      const repo = install(scene('[catalog]\nreferences = ["*.py", "*.h"]'));
      if (args.length > 0) repo.run("git", args);
      for (const _ of [1, 2]) {
        expect(await warnings(repo)).toEqual([]);
        expect(repo.read(USES)).toBe(uses(5, 6));
        expect(repo.read(HEADER)).toContain("X = 5,\n  Y = 6,\n};\nstatic_assert(Y == 0x6);");
      }
    },
  );

  test("is reported if a later commit of a rebase has it", async () => {
    const repo = diverged();
    repo.commit({ [USES]: "send(4)\n" });
    install(repo).run("git", ["rebase", "main"]);
    expect((await mend(repo)).findings).toMatchObject([
      { path: USES, message: expect.stringContaining("later commit") },
    ]);
  });
});

describe.each(["with", "without"])("%s the driver", (driver) => {
  const land = (repo: Sandbox) => finish(driver === "with" ? install(repo) : repo, "merge", "main");

  test("bytes that are not UTF-8 survive", async () => {
    const file = (rows: string) => ({ [HEADER]: Buffer.from(`// \xa9 M\xfcller\n${enumOf(ROWS + rows)}`, "latin1") });
    const repo = diverged(file(""), file(", /* \xe9 */ P = 4"), file(", /* \xe8\xff */ X = 4"));
    await land(repo);
    expect(readFileSync(repo.path(HEADER))).toEqual(file(", /* \xe9 */ P = 4, /* \xe8\xff */ X = 5")[HEADER]);
  });

  test("each file of a glob is merged, with the files that it includes", async () => {
    const files = (rows: string, note: string) => ({
      "inc/a.h": `#include "base.h"\n${enumOf(`A = BASE, B = BASE + 1${rows}`)}`,
      "inc/none.h": `void f();\n\n\n${note}`,
    });
    const base = { ...policy("", "inc/*.h"), "inc/base.h": "#define BASE 40\n", ...files("", "") };
    const main = { ...files(", P = 42", ""), "inc/none.h": "void g();\n\n\n" };
    const repo = diverged(base, main, files(", X = BASE + 2", "// Mine.\n"));
    await land(repo);
    expect(repo.read("inc/a.h")).toBe(files(", P = 42, X = BASE + 3", "")["inc/a.h"]);
    expect(repo.read("inc/none.h")).toBe("void g();\n\n\n// Mine.\n");
  });

  test("an included file is read through its symbolic link", async () => {
    const file = (rows: string) => ({ [HEADER]: `#include "base.h"\n${enumOf(`A = BASE${rows}`)}` });
    const repo = new Team(Sandbox.repository().root);
    symlinkSync("real.h", repo.path("base.h"));
    repo.commit({ ...policy(), "real.h": "#define BASE 40\n", ...file("") });
    repo.git("branch", "work");
    repo.commit(file(", P = 41"));
    repo.on("work").commit(file(", X = BASE + 1"));
    await land(repo);
    expect(repo.read(HEADER)).toBe(file(", P = 41, X = BASE + 2")[HEADER]);
  });

  test("what each side has accepted stands, and so do both sides' waivers", async () => {
    const repo = diverged({}, {}, {});
    await repo.write(header("PING = 1, DATA = 3, X = 4")).accept();
    repo.commit();
    repo.git("checkout", "--quiet", "main");
    await repo.write(header("HELLO = 1, PONG = 2, DATA = 3, P = 4")).accept();
    repo.commit();
    repo.git("checkout", "--quiet", "work");
    await land(repo);
    expect(repo.read(HEADER)).toBe(enumOf("HELLO = 1, DATA = 3, P = 4, X = 5"));
    expect(repo.read(POLICY).match(/ledger\/[\w-]+/g)).toEqual(["ledger/entry-removed", "ledger/renamed"]);
    expectPassed(repo.cli("check-abi-history"));
  });
});

test("a fault that the branch brought along is reported with the staged result, until it is mended", async () => {
  const repo = diverged({}, MAIN, header(`${ROWS}, X = 4, Y = 4`));
  merge(repo);
  expect(await reconcile({ repoRoot: repo.root })).toMatchObject({
    outcome: "fail",
    findings: [{ rule: "ledger/duplicate", catalog_id: "Y" }],
    notes: expect.arrayContaining(["next, resolve those and run: git commit"]),
  });
  repo.replace(HEADER, "Y = 5", "Y = 6").git("add", HEADER);
  expect(await warnings(repo)).toEqual([]);
  expect(repo.read(HEADER)).toBe(enumOf(`${ROWS}, P = 4, X = 5, Y = 6`));
});

describe.each(["merge", "diff3"])("a ledger with conflict markers in the style %s", (style) => {
  const file = (rows: string) => ({ [HEADER]: `// Note.\n\n// Note.\n${enumOf(ROWS + rows)}` });
  async function savedAfter(edit: (conflicted: string) => string) {
    const repo = diverged(file(""), file(", P = 4"), file(", X = 4, Y = 5"));
    repo.run("git", ["-c", `merge.conflictStyle=${style}`, "merge", "main"]);
    const edited = edit(repo.read(HEADER));
    const copy = /is saved as (.*)/.exec((await mend(repo.write({ [HEADER]: edited }))).notes.join("\n"))?.[1];
    return { edited, saved: copy && readFileSync(copy, "utf8") };
  }

  test("is not saved as Git left it", async () => {
    expect((await savedAfter((text) => text)).saved).toBeUndefined();
  });

  test.each(["// Note.\n", "  Y = 5,\n", "  P = 4,\n"])("is saved if only %j was deleted", async (line) => {
    const { edited, saved } = await savedAfter((text) => text.replace(line, ""));
    expect(saved).toBe(edited);
  });
});

test("a policy with conflict markers is left alone if a line was deleted from it", async () => {
  const waiver = (after: string) =>
    policy(`# Old.\n\n[[waiver]]\nrule = "ledger/renamed"\nid = "1"\nafter = "${after}"\nreason = "So."`);
  const repo = diverged(policy("# Old."), waiver("A"), waiver("B"));
  merge(repo);
  const edited = repo.replace(POLICY, "# Old.\n", "").read(POLICY);
  expect([(await reconcile({ repoRoot: repo.root })).outcome, repo.read(POLICY)]).toEqual(["unverified", edited]);
});

test("two waivers about one ID stay two", async () => {
  const waiver = (after: string) =>
    policy(`\n[[waiver]]\nrule = "ledger/renamed"\nid = "1"\nafter = "${after}"\nreason = "So."`);
  const repo = diverged({}, waiver("A"), waiver("B"));
  await finish(repo, "merge", "main");
  expect(repo.read(POLICY).match(/id = "1"\nafter = "\w"/g)).toHaveLength(2);
});

test("a file that cannot be read never passes the driver", () => {
  const repo = diverged({}, { [HEADER]: `${enumOf(ROWS)}\n\nenum Cut {\n` }, { [HEADER]: `// Top.\n${enumOf(ROWS)}` });
  expectBlocked(merge(install(repo)), "merge/conflict");
});

describe("the driver follows a move of the project", () => {
  const move = (repo: Sandbox) => {
    repo.write({ "gpu/.keep": "" }).git("mv", HEADER, "policy", "gpu");
    repo.git("add", "--all");
    repo.git("commit", "--no-verify", "--message", "Move");
  };

  test.each([[["main"]], [["work"]], [["main", "work"]]])("on %j", (branches) => {
    const repo = install(diverged());
    for (const branch of branches) {
      repo.git("checkout", "--quiet", branch);
      move(repo);
    }
    repo.git("checkout", "--quiet", "work");
    expectPassed(merge(repo));
    expect(repo.read(`gpu/${HEADER}`)).toBe(MERGED[HEADER]);
  });

  test("and leaves another file of that name to Git", () => {
    const other = (files: Files) => ({ [`vendor/${HEADER}`]: files[HEADER] });
    const repo = install(diverged(other(header(ROWS)), other(MAIN), other(WORK)));
    expectBlocked(merge(repo), "CONFLICT");
    expect(repo.read(`vendor/${HEADER}`)).toMatch(/<<<<<<<[\s\S]*X = 4[\s\S]*P = 4/);
  });
});
