import { describe, expect, test } from "vitest";
import { diff, logId } from "../../../src/index.js";
import { rules, Story, waiverOf } from "../../support/history.js";
import { addServer, expectBlocked, expectPassed, install, push, tryCommit } from "../../support/hooks.js";
import { ownedRepository, PROBES, SHARD } from "../../support/owned.js";
import { POLICY } from "../../support/paths.js";
import { Sandbox } from "../../support/sandbox.js";
import { guard } from "../../support/team.js";

type Files = Record<string, string | null>;

const policy = (path: string, keys: string) => ({ [POLICY]: `schema = 1\n[[ledger]]\npath = "${path}"\n${keys}\n` });
const json = (value: object) => ({ "ops.json": JSON.stringify(value) });
const enums = (op: string, rows: string, ty = "add = 1, sub = 2") => ({
  "ops.h": `enum ${op} { ${rows} };\nenum Ty { ${ty} };\n`,
});

const header = (table: string, rows: string) => `enum ${table} {\n  ${rows.replaceAll(", ", ",\n  ")},\n};\n`;

const RELEASES = 'schema = 1\n[history]\nreleases = ["release/*"]\n';
const OPS = { add: 1, sub: 2 };
const SWAPPED = { add: 2, sub: 1 };
const FLAT = { ...json(OPS), ...policy("ops.json", 'rows = "*"') };
const ENUMS = { ...enums("Op", "add = 1, sub = 2"), ...policy("ops.h", 'tables = ["Op", "Ty"]') };

function start(files: Files) {
  const repo = new Story(Sandbox.repository().root);
  repo.commit(files, "Start");
  return repo;
}

function tryCommitting(repo: Sandbox, files: Files) {
  repo.write(files).git("add", "--all");
  return tryCommit(repo);
}

describe.each<[string, Files, (ids: typeof OPS) => Files]>([
  [
    "another format",
    FLAT,
    ({ add, sub }) => ({
      "ops.json": null,
      "ops.yaml": `add: ${add}\nsub: ${sub}\n`,
      ...policy("ops.yaml", 'rows = "*"'),
    }),
  ],
  ["another shape", FLAT, (ops) => ({ ...json({ version: 2, ops }), ...policy("ops.json", 'rows = "ops.*"') })],
  [
    "another name for an enum",
    ENUMS,
    ({ add, sub }) => ({
      ...enums("Opcode", `add = ${add}, sub = ${sub}`),
      ...policy("ops.h", 'tables = ["Opcode", "Ty"]'),
    }),
  ],
  [
    "another key for one of two maps",
    { ...json({ ops: OPS, types: { u32: 1 } }), ...policy("ops.json", 'rows = ["ops.*", "types.*"]') },
    (codes) => ({ ...json({ codes, types: { u32: 1 } }), ...policy("ops.json", 'rows = ["codes.*", "types.*"]') }),
  ],
])("%s, with the policy to match,", (_, first, rewritten) => {
  test("passes every gate, and its IDs are still guarded", async () => {
    const repo = start(first);
    guard(addServer(repo));
    expectPassed(tryCommitting(install(repo).on("work", "main"), rewritten(OPS)));
    expect(await repo.check()).toMatchObject({ outcome: "pass", findings: [] });
    expect(await diff({ repoRoot: repo.root, from: "main" })).toMatchObject({ outcome: "pass", changes: [] });
    expectPassed(push(repo, "work:main"));
    expect(await repo.audit()).toMatchObject({ outcome: "pass", findings: [] });
    const written = Object.entries(rewritten(SWAPPED)).filter(([, text]) => text !== null);
    expectBlocked(tryCommitting(repo, Object.fromEntries(written)), "ledger/renumbered");
  });

  test("hides no renumbering", async () => {
    const repo = start(first).on("work", "main");
    repo.commit(rewritten(SWAPPED));
    expect([rules(await repo.check()), rules(await repo.audit())]).toEqual([
      ["ledger/renumbered"],
      ["ledger/renumbered"],
    ]);
  });
});

describe.each<[string, Files, (table: string, rows: string) => Files]>([
  [
    "with its entry in the policy",
    { [POLICY]: `${RELEASES}[[ledger]]\npath = "ops.h"\ntables = ["Op"]\nremoval = true\n` },
    (table, rows) => ({
      "ops.h": header(table, rows),
      [POLICY]: `${RELEASES}[[ledger]]\npath = "ops.h"\ntables = ["${table}"]\nremoval = true\n`,
    }),
  ],
  [
    "where the policy lists no tables",
    { [POLICY]: `${RELEASES}[[ledger]]\npath = "ops.h"\nformat = "enum"\nremoval = true\n` },
    (table, rows) => ({ "ops.h": header(table, rows) }),
  ],
])("a table that is renamed %s", (_, first, named) => {
  const ABC = "A = 1, B = 2, C = 3";

  /** `old` forks before main renames `Op`, and gives it these rows. */
  function renamed(rows = ABC) {
    const repo = start({ ...first, ...named("Op", ABC) });
    repo.git("branch", "old");
    repo.commit(named("Opcode", rows));
    return repo;
  }

  test("still collides with the drafts of an older branch", async () => {
    const repo = renamed(`${ABC}, E = 4`).on("old");
    expect(rules(await repo.write(named("Op", `${ABC}, D = 4`)).check())).toEqual(["ledger/id-collision"]);
    expect(rules(await repo.write(named("Op", `${ABC}, D = 5`)).check())).toEqual([]);
  });

  test("is still held against an older release, in both directions", async () => {
    const repo = renamed(`${ABC}, E = 4`);
    repo.on("release/1", "old").commit(named("Op", `${ABC}, F = 5`));
    expect(rules(await repo.on("main").audit())).toEqual([]);
    repo.on("work", "main").commit(named("Opcode", `${ABC}, E = 4, G = 5`));
    expect(rules(await repo.check())).toEqual(["ledger/id-collision"]);

    repo.on("release/1").commit(named("Op", `${ABC}, D = 4, F = 5`));
    expect(rules(await repo.on("main").audit())).toEqual(["ledger/diverged"]);
  });

  test("on a release first, or as a backport, blocks no later push to it", () => {
    for (const repo of [renamed(), start({ ...first, ...named("Op", ABC) })]) {
      guard(addServer(repo));
      repo.on("release/1", repo.git("rev-list", "--max-parents=0", "main"));
      for (const files of [{}, named("Opcode", ABC), { "README.md": "hello\n" }, named("Op", ABC)]) {
        repo.commit(files);
        expectPassed(push(repo, "release/1"));
      }
      repo.commit(named("Opcode", "A = 2, B = 1, C = 3"));
      expectBlocked(push(repo, "release/1"), "ledger/renumbered");
    }
  });

  test("on a branch frees no removed ID, and is no new ID to a shallow clone", async () => {
    const repo = start({ ...first, ...named("Op", `${ABC}, D = 4`) });
    repo.commit(named("Op", ABC));
    const shallow = repo.clone("--depth=1").on("work", "main");
    shallow.commit(named("Opcode", ABC));
    expect([rules(await shallow.check()), rules(await shallow.audit({ range: "main..work" }))]).toEqual([[], []]);
    expect(rules(await repo.write(named("Opcode", `${ABC}, X = 4`)).check())).toEqual(["ledger/reused"]);
  });

  test("is one table to diff and log", async () => {
    const repoRoot = renamed(`${ABC}, E = 4`).root;
    expect((await diff({ repoRoot, from: "old", to: "main" })).changes).toMatchObject([{ kind: "added", abi_id: "4" }]);
    expect((await logId({ repoRoot, id: "B" })).events).toMatchObject([{ event: "added" }]);
  });

  test("merges, and a collision is mended, at the latest once it is staged", () => {
    const repo = install(renamed());
    repo.on("old").commit(named("Op", `${ABC}, D = 4`));
    expectPassed(repo.run("git", ["merge", "--no-edit", "main"]));
    expect(repo.read("ops.h")).toBe(header("Opcode", `${ABC}, D = 4`));

    repo.git("reset", "--quiet", "--hard", "HEAD^");
    repo.on("main").commit(named("Opcode", `${ABC}, E = 4`));
    const merged = repo.on("old").run("git", ["merge", "--no-commit", "main"]);
    if (repo.read(POLICY).includes("tables")) {
      expectBlocked(merged, "settle the conflict by hand");
      repo.write(named("Opcode", `${ABC}, E = 4, D = 4`)).git("add", "--all");
      expectPassed(repo.cli("reconcile"));
    } else expectPassed(merged);
    expect(repo.read("ops.h")).toBe(header("Opcode", `${ABC}, E = 4, D = 5`));
    expectPassed(tryCommit(repo));
  });
});

describe("a new description of the same file", () => {
  const rows = {
    ops: [
      { name: "add", id: 1, code: 2 },
      { name: "sub", id: 2, code: 1 },
    ],
  };
  const by = (id: string) => policy("ops.json", `rows = "ops[]"\nname = "name"\n${id}`);

  test.each(['id = "code"', ""])("cannot land if it reads other IDs, as with `%s`, but its repair can", async (id) => {
    const repo = start({ ...json(rows), ...by('id = "id"') });
    expect(rules(await repo.write(by(id)).check())).toEqual(["ledger/renumbered"]);
    repo.commit();
    expect(await repo.write(by('id = "id"')).check()).toMatchObject({ outcome: "pass", findings: [] });
  });

  test.each([['["Op"]'], ['["Op", "Tyy"]']])("asks before a table leaves it, as with %s", async (tables) => {
    const { findings } = await start(ENUMS)
      .write(policy("ops.h", `tables = ${tables}`))
      .check();
    expect(findings).toMatchObject([{ severity: "error", rule: "ledger/unguarded", table: "Ty" }]);
  });

  test("asks about a published row that a new selector hits, and not about a new sentinel", async () => {
    const repo = start({ ...ENUMS, ...enums("Op", "add = 1, NumCast = 2") });
    const ignoring = (glob: string) => ({
      ...enums("Op", "add = 1, NumCast = 2, NumOps"),
      ...policy("ops.h", `tables = ["Op", "Ty"]\nignore = ["${glob}"]`),
    });
    expect((await repo.write(ignoring("NumOps")).check()).findings).toEqual([]);
    expect((await repo.write(ignoring("Num*")).check()).findings).toMatchObject([
      { rule: "ledger/unguarded", catalog_id: "NumCast" },
    ]);
  });
});

test("a table that has left the policy is not guarded again when another joins it", async () => {
  const repo = start(ENUMS);
  const commit = repo.commit(policy("ops.h", 'tables = ["Op"]'));
  repo.commit({
    "ops.h": "enum Op { add = 1, sub = 2 };\nenum Ty { add = 2, sub = 1 };\nenum Mode { fast };\n",
    ...policy("ops.h", 'tables = ["Op", "Mode"]'),
  });
  expect((await repo.audit()).findings).toMatchObject([{ rule: "ledger/unguarded", table: "Ty", commit }]);
});

test("an older description that leaves a table out does not hide a fault in it", async () => {
  const repo = start({ ...ENUMS, ...policy("ops.h", 'tables = ["Op"]') });
  repo.commit(ENUMS);
  repo.commit(enums("Op", "add = 1, sub = 2", "add = ELSEWHERE, sub"));
  expect(rules(await repo.audit())).toEqual(["ledger/renumbered"]);
});

describe("a policy that cannot read its own file", () => {
  const wrong = policy("ops.json", 'rows = "ops.*"');

  test.each([
    ["rows", wrong, "the file has no rows"],
    ["path", policy("opz.json", 'rows = "*"'), "those rows are in ops.json"],
    ["start", policy("ops.json", 'rows = "*"\nstart = "1234567"'), "no such commit"],
  ])("cannot land with a wrong `%s`", (_, files, cause) => {
    const repo = start(FLAT);
    guard(addServer(repo));
    expectBlocked(tryCommitting(install(repo), files), cause);
    expectPassed(tryCommit(repo, ["--no-verify"]));
    expectBlocked(push(repo, "main"), cause);
    expectBlocked(push(repo, "--no-verify", "main"), cause);
  });

  test("fails the audit, even before it is committed", async () => {
    expect(rules(await start(FLAT).write(wrong).audit())).toEqual(["ledger/invalid"]);
  });

  test("that has landed takes its repair, but no renumbering with it", async () => {
    const repo = start(FLAT);
    const commit = repo.commit(wrong);
    guard(addServer(repo));
    install(repo);
    expectBlocked(tryCommitting(repo, { ...FLAT, ...json(SWAPPED) }), "ledger/renumbered");
    expectPassed(tryCommitting(repo, FLAT));
    expectPassed(push(repo, "main"));
    expect((await repo.audit()).findings).toMatchObject([{ rule: "ledger/invalid", commit }]);
  });
});

test.each<[string, Files]>([
  ["has no policy", { [POLICY]: null }],
  ["lists another file", { "more.json": '{"x": 1}', ...policy("more.json", 'rows = "*"\nremoval = true') }],
])("the commit hook guards a published table on a branch that %s", (_, files) => {
  const repo = start(FLAT).on("work", "main");
  repo.commit(files);
  expectPassed(tryCommitting(install(repo), { "README.md": "hello\n" }));
  expectBlocked(tryCommitting(repo, json(SWAPPED)), "ledger/renumbered");
});

test("the waiver that a finding offers excuses the change in its own table alone", async () => {
  const repo = start(ENUMS).on("work", "main");
  const swapped = "add = 2, sub = 1";
  const { findings } = await repo.write(enums("Op", swapped)).check();
  repo.on("main").commit({ ...ENUMS, [POLICY]: ENUMS[POLICY] + waiverOf(findings[0]) });

  expect(await repo.write(enums("Op", swapped)).check()).toMatchObject({ outcome: "pass", findings: [] });
  expect(await repo.write(enums("Op", swapped, swapped)).check()).toMatchObject({
    findings: [{ rule: "ledger/renumbered", table: "Ty" }],
  });
});

describe("a policy that points away from its catalog", () => {
  const ledger = '[[ledger]]\npath = "catalog/abi-v1.toml"\n';
  const astray = { [POLICY]: `schema = 1\n${ledger}[catalog]\ndirectory = "catalgo"\n` };

  test("cannot land", async () => {
    const repo = await ownedRepository({ policy: ledger });
    guard(addServer(repo));
    install(repo).replace(PROBES, "define ", "define  ");
    expectBlocked(tryCommitting(repo, astray), "catalgo");
    expectPassed(tryCommit(repo, ["--no-verify"]));
    expectBlocked(push(repo, "--no-verify", "main"), "catalgo");
    expectBlocked(repo.cli("check-abi-history"), "correct `directory` under [catalog]");
  });

  test("by listing only a table cannot land either", async () => {
    const repo = new Story((await ownedRepository()).root).write(FLAT);
    expect(await repo.check()).toMatchObject({
      outcome: "unverified",
      findings: [{ message: expect.stringContaining("no longer lists catalog/abi-v1.toml") }],
    });
    expect(await repo.write({ [POLICY]: FLAT[POLICY] + ledger }).check()).toMatchObject({ outcome: "pass" });
  });

  test("hides no change of meaning", async () => {
    const repo = new Story((await ownedRepository({ policy: ledger })).root);
    repo.commit(astray);
    repo.on("work", "main").replace(SHARD, 'ptx = "dp4a.', 'ptx = "dp2a.lo.').commit();
    expect(rules(await repo.check())).toContain("catalog/meaning-changed");
    expect(rules(await repo.audit())).toContain("catalog/meaning-changed");
  });
});
