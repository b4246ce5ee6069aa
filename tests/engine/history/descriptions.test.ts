import { describe, expect, test } from "vitest";
import { Story } from "../../support/history.js";
import { addServer, expectBlocked, expectPassed, install, tryCommit } from "../../support/hooks.js";
import { ownedRepository, PROBES, SHARD } from "../../support/owned.js";
import { POLICY } from "../../support/paths.js";
import { Sandbox } from "../../support/sandbox.js";

type Files = Record<string, string | null>;

const policy = (path: string, keys: string) => ({ [POLICY]: `schema = 1\n[[ledger]]\npath = "${path}"\n${keys}\n` });
const json = (value: object) => ({ "ops.json": JSON.stringify(value) });
const enums = (op: string, rows: string, ty = "add = 1, sub = 2") => ({
  "ops.h": `enum ${op} { ${rows} };\nenum Ty { ${ty} };\n`,
});

const OPS = { add: 1, sub: 2 };
const SWAPPED = { add: 2, sub: 1 };
const FLAT = { ...json(OPS), ...policy("ops.json", 'rows = "*"') };
const ENUMS = { ...enums("Op", "add = 1, sub = 2"), ...policy("ops.h", 'tables = ["Op", "Ty"]') };

function start(files: Files) {
  const repo = new Story(Sandbox.repository().root);
  repo.commit(files, "Start");
  return repo;
}

const rules = ({ findings }) => findings.map(({ rule }) => rule);
const push = (repo: Sandbox, ...args: string[]) => repo.run("git", ["push", "origin", ...args]);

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
    install(addServer(repo));
    expectPassed(tryCommitting(install(repo).on("work", "main"), rewritten(OPS)));
    expect(await repo.check()).toMatchObject({ outcome: "pass", findings: [] });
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

test("a table that has left the policy is not guarded again when another joins it", async () => {
  const repo = start(ENUMS);
  repo.commit(policy("ops.h", 'tables = ["Op"]'));
  repo.commit({
    "ops.h": "enum Op { add = 1, sub = 2 };\nenum Ty { add = 2, sub = 1 };\nenum Mode { fast };\n",
    ...policy("ops.h", 'tables = ["Op", "Mode"]'),
  });
  expect(await repo.audit()).toMatchObject({ outcome: "pass", findings: [] });
});

test("an older description that leaves a table out does not hide a fault in it", async () => {
  const repo = start({ ...ENUMS, ...policy("ops.h", 'tables = ["Op"]') });
  repo.commit(ENUMS);
  repo.commit(enums("Op", "add = 1, sub = 2", "add = ELSEWHERE, sub"));
  expect(rules(await repo.audit())).toEqual(["ledger/invalid"]);
});

describe("a policy that cannot read its own file", () => {
  const wrong = policy("ops.json", 'rows = "ops.*"');

  test.each([
    ["rows", wrong, "the file has no rows"],
    ["path", policy("opz.json", 'rows = "*"'), "those rows are in ops.json"],
    ["start", policy("ops.json", 'rows = "*"\nstart = "1234567"'), "no such commit"],
  ])("cannot land with a wrong `%s`", (_, files, cause) => {
    const repo = start(FLAT);
    install(addServer(repo));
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
    repo.commit(wrong);
    install(addServer(repo));
    install(repo);
    expectBlocked(tryCommitting(repo, { ...FLAT, ...json(SWAPPED) }), "ledger/renumbered");
    expectPassed(tryCommitting(repo, FLAT));
    expectPassed(push(repo, "main"));
    expect(await repo.audit()).toMatchObject({ outcome: "pass", findings: [] });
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
  repo.on("main").commit({ ...ENUMS, [POLICY]: ENUMS[POLICY] + findings[0].waiver });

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
    install(addServer(repo));
    install(repo).replace(PROBES, "define ", "define  ");
    expectBlocked(tryCommitting(repo, astray), "catalgo");
    expectPassed(tryCommit(repo, ["--no-verify"]));
    expectBlocked(push(repo, "--no-verify", "main"), "catalgo");
  });

  test("hides no change of meaning", async () => {
    const repo = new Story((await ownedRepository({ policy: ledger })).root);
    repo.commit(astray);
    repo.on("work", "main").replace(SHARD, 'ptx = "dp4a.', 'ptx = "dp2a.lo.').commit();
    expect(rules(await repo.check())).toContain("catalog/meaning-changed");
    expect(rules(await repo.audit())).toContain("catalog/meaning-changed");
  });
});
