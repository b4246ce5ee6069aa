import { expect, test } from "vitest";
import { reconcile } from "../../../src/index.js";
import { installHooks } from "../../support/commands.js";
import { finish, LANDING_CASES, LANDINGS, mend } from "../../support/landings.js";
import { POLICY } from "../../support/paths.js";
import { prepared } from "../../support/prepared.js";
import { Sandbox } from "../../support/sandbox.js";

const FILE = "registry.yml";

/** The file with these rows, such as `a=0 b=1`. */
function registry(rows: string, title = "IDs") {
  const pairs = rows.split(" ").map((row) => row.split("="));
  const highest = Math.max(...pairs.map(([, id]) => Number(id)));
  const text = pairs.map(([name, id]) => `- name: ${name}\n  value: '${id}'\n`).join("");
  return `title: ${title}\nkind: enum\netors:\n${text}max_id: '${highest}'\n`;
}

/** Each string is one commit's rows. Main is checked out. */
const diverged = prepared((base: string, main: string[], side: string[], keys = "") => {
  const repo = Sandbox.repository();
  const ledger = `path = "${FILE}"\nrows = "etors[]"\nid = "value"\nname = "name"\ncounters = ["max_id"]\nremoval = true`;
  repo.commit({ [POLICY]: `schema = 1\n[[ledger]]\n${ledger}\n${keys}\n`, [FILE]: registry(base) });
  repo.git("checkout", "--quiet", "-b", "side");
  for (const rows of side) repo.commit({ [FILE]: registry(rows), "notes.txt": "2 or 3\n" });
  repo.git("checkout", "--quiet", "main");
  for (const rows of main) repo.commit({ [FILE]: registry(rows) });
  return repo;
});

test.each(LANDING_CASES)(
  "%s, %s the driver, passes over an ID that main gave out and removed",
  async (name, driver) => {
    const side = ["a=0 renamed=1 x=2 both=3", "a=0 renamed=1 x=2 both=3 y=4"];
    const answer = '[[waiver]]\nrule = "ledger/renamed"\nbefore = "b"\nafter = "renamed"\nreason = "Clearer."';
    const repo = diverged("a=0 b=1", ["a=0 b=1 both=2 c=3 gone=4", "a=0 b=1 both=2 c=3"], side, answer);
    if (driver === "with") await installHooks({ repoRoot: repo.root });
    await LANDINGS[name]?.(repo);
    expect(repo.read(FILE)).toBe(registry("a=0 renamed=1 both=2 c=3 x=5 y=6"));
    expect(repo.read("notes.txt")).toBe("2 or 3\n");
    expect(repo.json("audit")).toMatchObject({ status: 0, findings: [] });
  },
);

test("a clean merge with two rows on one ID is mended, before its commit or after, and only once", async () => {
  for (const flag of ["--no-commit", "--commit"]) {
    const repo = diverged("a=0 b=1 c=2", ["a=0 b=1 d=3 c=2"], ["x=3 a=0 b=1 c=2"]);
    repo.git("checkout", "--quiet", "side");
    repo.git("merge", flag, "main");
    expect(await mend(repo)).toMatchObject({
      moves: [{ table: "etors", catalog_id: "x", from: "3", to: "4" }],
      findings: [{ rule: "merge/moved-id", path: "notes.txt" }],
    });
    await mend(repo);
    expect(repo.git("show", `:${FILE}`)).toBe(registry("x=4 a=0 b=1 d=3 c=2").trim());
  }
});

test("a branch that is only behind main has its drafts moved, and its other rows left", async () => {
  const repo = diverged("a=0 b=1 c=2", ["a=0 c=2 d=3"], ["z=0 b=1 c=2 x=3"]);
  repo.git("checkout", "--quiet", "side");
  expect((await reconcile({ repoRoot: repo.root })).findings).toMatchObject([
    { rule: "merge/moved-id" },
    { rule: "ledger/renamed" },
  ]);
  expect(repo.read(FILE)).toBe(registry("z=0 b=1 c=2 x=4"));
});

test("a conflict elsewhere in the file is left, and the drafts move once it is resolved", async () => {
  const repo = diverged("a=0", [], []);
  repo.commit({ [FILE]: registry("a=0 b=1", "Main") });
  repo.git("checkout", "--quiet", "side");
  repo.commit({ [FILE]: registry("a=0 x=1", "Side") });
  repo.run("git", ["merge", "main"]);
  const conflicted = repo.read(FILE);
  expect((await reconcile({ repoRoot: repo.root })).findings).toMatchObject([
    { rule: "merge/conflict", message: expect.stringMatching(/title: Main/) },
  ]);
  expect(repo.read(FILE)).toBe(conflicted);

  repo.write({ [FILE]: registry("a=0 b=1 x=1", "Both") }).git("add", FILE);
  await mend(repo);
  expect(repo.read(FILE)).toBe(registry("a=0 b=1 x=2", "Both"));
});

test("a release's IDs are taken too", async () => {
  const repo = diverged("a=0", ["a=0 b=1"], ["a=0 x=1"], '[history]\nreleases = ["v*"]');
  repo.git("checkout", "--quiet", "-b", "v1");
  repo.commit({ [FILE]: registry("a=0 b=1 fix=2") });
  repo.git("checkout", "--quiet", "side");
  await finish(repo, "merge", "main");
  expect(repo.read(FILE)).toBe(registry("a=0 b=1 x=3"));
});

test("where files are derived from the table, the driver stops Git, and reconcile names the command", async () => {
  const repo = diverged("a=0", ["a=0 b=1"], ["a=0 x=1"], 'regenerate = ["make", "all headers"]');
  await installHooks({ repoRoot: repo.root });
  expect(repo.run("git", ["merge", "side"]).status).toBe(1);
  expect((await mend(repo)).notes.join("\n")).toContain("derived from registry.yml: make 'all headers'");
  expect(repo.read(FILE)).toBe(registry("a=0 b=1 x=2"));
});

test("a row that a version's tag has moves only by hand", async () => {
  const repo = diverged("a=0 b=1", ["a=0 b=1 c=2"], ["a=0 b=1 x=2"]);
  await installHooks({ repoRoot: repo.root });
  repo.git("checkout", "--quiet", "side");
  repo.git("tag", "v1.0.0");
  expect(repo.run("git", ["merge", "main"]).status).toBe(1);
  expect(JSON.stringify(repo.json("reconcile").findings)).toContain("the tag v1.0.0 has");
  repo.write({ [FILE]: registry("a=0 b=1 c=2 x=7") });
  repo.git("add", FILE);
  expect(repo.json("reconcile").status).toBe(0);
});

test("among a glob's files with tables of one name, a draft passes over what its own file gave out", async () => {
  const header = (rows: string) => `enum Op {\n${rows.replaceAll(" ", ",\n")},\n};\n`;
  const repo = Sandbox.repository();
  const policy = 'schema = 1\n[[ledger]]\npath = "ids/*.h"\nremoval = true\n';
  repo.commit({ [POLICY]: policy, "ids/a.h": header("A=0 B=1 C=2 D=3 E=4"), "ids/b.h": header("A=0 B=1") });
  repo.git("branch", "side");
  repo.commit({ "ids/b.h": header("A=0 B=1 C=2 GONE=3") });
  repo.commit({ "ids/b.h": header("A=0 B=1 C=2") });
  repo.git("checkout", "--quiet", "side");
  repo.commit({ "ids/b.h": header("A=0 B=1 X=2") });
  repo.run("git", ["merge", "main"]);
  expect((await mend(repo)).moves).toEqual([{ table: "Op", catalog_id: "X", from: "2", to: "4" }]);
});
