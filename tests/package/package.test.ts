// One file, so that one `npm pack` serves every test.
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { TUNING } from "../../scripts/steps.mjs";
import { expectBlocked, expectPassed, tryCommit } from "../support/hooks.js";
import { lacks, projectRoot, Sandbox } from "../support/sandbox.js";
import { llc } from "../support/tools.js";
import { type PackageManager, packageManagers } from "./managers.js";
import { NEXT, release } from "./release.js";

const HOME = "node_modules/intrinsic-ledger";
const BIN = "node_modules/.bin/intrinsic-ledger";
const runTool = (folder: Sandbox, name: string, ...args: string[]) =>
  folder.run(process.execPath, [...TUNING, join(projectRoot, "node_modules/.bin", name), ...args]);

let made: ReturnType<typeof release>;
let packed: ReturnType<typeof made.install>;
let managers: ReturnType<typeof packageManagers>;
beforeAll(() => {
  made = release();
  managers = packageManagers(made.root);
  packed = made.install("from-tarball", made.tarball);
});
afterAll(() => made?.remove());

/** An empty repository that shares the tarball's installation. */
function consumer() {
  const repo = Sandbox.repository().write({ "package.json": '{ "type": "module" }\n', ".gitignore": "node_modules\n" });
  symlinkSync(packed.repo.path("node_modules"), repo.path("node_modules"));
  return repo;
}

/** `init`, a commit, the main job, and a commit that the new hooks must block. */
function firstDay(repo: Sandbox, env = {}) {
  const commit = () => repo.run("git", ["commit", "--all", "--message", "Change"], env);
  expectPassed(repo.run(repo.path(BIN), ["init"], env));
  repo.git("add", "--all");
  expectPassed(commit());
  const report = JSON.parse(expectPassed(repo.run(repo.path(BIN), ["check-intrinsics", "--format", "json"], env)));
  expect(report).toMatchObject({ outcome: "pass", findings: [], checked: { entries: 12 } });
  expect(report.gates.map(({ name }: { name: string }) => name)).toEqual(["check", "probe", "check-abi-history"]);

  repo.replace("catalog/abi-v1.toml", "safe = true", "safe = false");
  expect(commit()).toMatchObject({ status: 1, output: expect.stringContaining("ledger/entry-changed") });
  repo.git("checkout", "--", ".");
}

/** Each of two branches adds a family, and so takes the same IDs. Returns what Git printed as it merged them. */
function mergeTwoFamilies(project: Sandbox, { direct: cli }: PackageManager) {
  project.git("branch", "side");
  for (const [branch, family] of Object.entries({ side: "debug", main: "movmatrix" })) {
    project.git("checkout", "--quiet", branch);
    expectPassed(cli(project, "init", "--no-hooks", "--family", family));
    project.commit();
  }
  project.git("checkout", "--quiet", "side");
  const { output } = project.run("git", ["merge", "--no-edit", "main"]);
  expect(output).toMatch(/merge: catalog\/abi-v1.toml: \d+ rows, [1-9]\d* drafts? renumbered/);
  expect(project.read("catalog/abi-v1.toml")).not.toContain("<<<<<<<");
  expectPassed(cli(project, "reconcile"));
  expectPassed(tryCommit(project));
  expectPassed(cli(project, "check-intrinsics", "--recorded"));
  expect(project.git("rev-list", "--merges", "--count", "HEAD")).toBe("1");
  return output;
}

function expectGuarded(project: Sandbox) {
  const blocked = tryCommit(project.replace("catalog/abi-v1.toml", "safe = true", "safe = false"));
  expectBlocked(blocked);
  project.git("checkout", "--", ".");
  return blocked.output;
}

/** A repository whose path holds what a shell, and Git in a driver's command, would each take for syntax. */
function emptyProject(files: Record<string, string> = { "package.json": "{}" }) {
  const repo = new Sandbox(new Sandbox().path("my repo's 100%A"));
  mkdirSync(repo.root);
  repo.git("init", "--quiet", "--initial-branch=main");
  return repo.write({ ...files, ".gitignore": "node_modules\n.yarn\n.pnp.*\n" });
}

describe.each(["npm", "pnpm", "yarn"] as const)("under %s", (name) => {
  test("init, a commit, a blocked commit and a merge work", () => {
    const [manager, repo] = [managers[name], emptyProject()];
    manager.add(repo, made.tarball);
    expect(repo.exists(".pnp.cjs")).toBe(name === "yarn");
    expectPassed(manager.cli(repo, "init"));
    repo.commit();
    expectGuarded(repo);
    mergeTwoFamilies(repo, manager);
  });

  test("a workspace's hooks and drivers follow an upgrade, into a linked worktree, and to a new place", () => {
    const manager = managers[name];
    const repo = emptyProject({ ...manager.workspace("libs/gpu"), "libs/gpu/package.json": '{ "name": "gpu" }' });
    const project = new Sandbox(repo.path("libs/gpu"));
    manager.add(project, made.tarball);
    expectPassed(manager.cli(project, "init"));
    manager.add(project, made.nextTarball);
    expectPassed(manager.cli(project, "hooks", "status"));
    expectPassed(manager.direct(project, "generate"));
    repo.commit();
    expect(expectGuarded(project)).toContain(`${NEXT} pre-commit`);
    const merged = mergeTwoFamilies(project, manager);
    for (const driver of ["merge-ledger", "merge-output"]) expect(merged).toContain(`${NEXT} ${driver}`);

    const moved = new Sandbox(`${repo.root} moved`);
    renameSync(repo.root, moved.root);
    const linked = new Sandbox();
    moved.git("worktree", "add", "--quiet", "-b", "linked", linked.root);
    for (const top of [moved, linked]) expect(expectGuarded(new Sandbox(top.path("libs/gpu")))).toContain(NEXT);
  });
});

describe("under Plug'n'Play", () => {
  test("a hook finds our parsers, and a policy's module finds its packages", () => {
    const repo = emptyProject().write({ "ids.yaml": "ops:\n  add: 1\n  mul: 2\n" });
    managers.yarn.add(repo, made.tarball);
    // Yarn finds its cache by a relative path, so the copy lies beside it.
    const owned = new Sandbox(`${repo.root} too`);
    expectPassed(repo.run("cp", ["-Rp", repo.root, owned.root]));
    repo.commit();
    expectPassed(managers.yarn.cli(repo, "init", "--ledger", "ids.yaml"));
    repo.commit();
    expectBlocked(tryCommit(repo.replace("ids.yaml", "mul: 2", "mul: 3")), "ledger/renumbered");

    expectPassed(managers.yarn.cli(owned, "init"));
    owned.write({
      "policy/rule.mjs": `import "intrinsic-ledger/ledger";\nconsole.error("imported");\nexport default [];\n`,
      "policy/policy.toml": `${owned.read("policy/policy.toml")}rule_modules = ["policy/rule.mjs"]\n`,
    });
    owned.git("add", "--all");
    expect(expectPassed(tryCommit(owned))).toContain("imported");
  });

  test("a package that is kept in its zip file reads its own files, and installs no hook that could not run", () => {
    const dependenciesMeta = { "intrinsic-ledger": { unplugged: false } };
    const repo = emptyProject({ "package.json": JSON.stringify({ dependenciesMeta }) });
    managers.yarn.add(repo, made.tarball);
    expect(repo.exists(".yarn/unplugged")).toBe(false);
    const cli = (...args: string[]) => managers.yarn.cli(repo, ...args);
    expectBlocked(cli("init"), "in a zip file");
    expectBlocked(cli("hooks", "status"), "will not fire");
    repo.commit();
    expectPassed(cli("check-intrinsics", "--recorded"));
    expectPassed(cli("manual", "--out", "site"));
  });

  test("yarn dlx installs no hook, as its copy of the package is about to go", () => {
    const repo = emptyProject();
    const ran = managers.runYarn(
      repo,
      "dlx",
      "--package",
      `intrinsic-ledger@${made.tarball}`,
      "intrinsic-ledger",
      "init",
    );
    expectBlocked(ran, "yarn add --dev");
    expect(repo.exists(".git/hooks/pre-commit")).toBe(false);
  });
});

describe.each(["a tarball", "a Git URL"])("installed from %s", (source) => {
  let installed: typeof packed;
  beforeAll(() => {
    installed = source === "a tarball" ? packed : made.install("from-git", made.gitUrl);
  });

  test("it changes no hook and no Git setting", () => {
    expect(installed.hooks.after).toEqual(installed.hooks.before);
    expect(installed.files).toBe("?? .gitignore\n?? package-lock.json\n?? package.json\n!! node_modules/");
  });

  test.skipIf(lacks(llc))("init, a commit, the main job and a merge work, and the hooks block a changed row", () => {
    firstDay(installed.repo);
    mergeTwoFamilies(installed.repo, managers.npm);
  });

  test("it writes the bindings of chosen families under the shipped IDs, outside any repository", () => {
    const folder = new Sandbox();
    const program = installed.repo.path(`${HOME}/dist/bin/intrinsic-ledger.js`);
    expectPassed(folder.run(process.execPath, [program, "bindings", "--out", "ptx", "--family", "dotprod"]));
    const path = "rust/src/dotprod.rs";
    expect(folder.read(`ptx/${path}`)).toBe(new Sandbox(projectRoot).read(`catalog/generated/${path}`));
  });

  test("it has the library, its types and its licence, and no source or test", () => {
    const { repo } = installed;
    const script = 'import { explain } from "intrinsic-ledger"; console.log((await explain()).outcome)';
    expect(repo.run(process.execPath, ["--input-type=module", "--eval", script]).output).toBe("pass\n");
    const paths = ["dist/lib/index.d.ts", "LICENSE", "src", "tests", "catalog/generated"];
    expect(paths.filter((path) => repo.exists(`${HOME}/${path}`))).toEqual(["dist/lib/index.d.ts", "LICENSE"]);
  });
});

test("the library is built again once it or a source has changed, and not before", () => {
  const { source } = made;
  const builtAt = () => statSync(source.path("dist/library-id")).mtimeMs;
  const before = builtAt();
  expectPassed(source.run(process.execPath, ["scripts/library.mjs"]));
  expect(builtAt()).toBe(before);

  // With so few sources it takes no time.
  const small = new Sandbox().write({ "src/index.ts": "export const a = 1;", "src/ledger.ts": "export {};" });
  for (const path of ["scripts", "tsconfig.json", "package.json", "src/cli/v8-flags.json"])
    cpSync(source.path(path), small.path(path), { recursive: true });
  symlinkSync(source.path("node_modules"), small.path("node_modules"));
  const built = (files = {}) => {
    expectPassed(small.write(files).run(process.execPath, ["scripts/library.mjs"]));
    return small.read("dist/lib/index.js");
  };
  expect(built()).toContain("a = 1");
  expect(built({ "src/index.ts": "export const a = 2;" })).toContain("a = 2");
  expect(built({ "dist/lib/index.js": "" })).toContain("a = 2");
});

test("publint finds nothing", () => {
  expectPassed(runTool(new Sandbox(), "publint", "run", made.tarball, "--strict"));
});

test("the types resolve wherever an ES module can be imported", () => {
  expectPassed(runTool(new Sandbox(), "attw", made.tarball, "--profile", "esm-only", "--no-definitely-typed"));
});

test("a strict TypeScript program type-checks against the shipped declarations alone", () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: "nodenext",
    target: "es2022",
    types: [],
    skipDefaultLibCheck: true,
  };
  const repo = consumer().write({
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["consumer.ts"] }),
    "consumer.ts": readFileSync(join(projectRoot, "tests/fixtures/package/consumer.ts")),
  });
  expect(expectPassed(runTool(repo, "tsc"))).toBe("");
});

const newest = process.env.INTRINSIC_LEDGER_NEWEST_NODE;
describe.each([
  {
    name: "the Node of these tests, which is 20 in CI",
    node: process.execPath,
    major: process.env.CI ? /^v20\./ : /^v/,
  },
  { name: "the newest Node", node: newest, major: /^v(2[6-9]|[3-9]\d)\./ },
])("on $name", ({ node = "", major }) => {
  test.skipIf(lacks(node && llc))("the command line, the hooks and the library run, with no warning", () => {
    expect(node, "set INTRINSIC_LEDGER_NEWEST_NODE to the path of a node program").not.toBe("");
    const env = { PATH: dirname(node) + delimiter + process.env.PATH };
    const repo = consumer();
    expect(repo.run("node", ["--version"], env).stdout).toMatch(major);
    firstDay(repo, env);

    repo.write({
      "use.js": `import * as ledger from "intrinsic-ledger";
        for (const backend of ["native", "isomorphic"]) console.log((await ledger.auditHistory({ backend })).outcome);
        for (const run of [ledger.checkAbiHistory, ledger.checkStaged, ledger.check, ledger.generate]) console.log((await run({})).outcome);
        console.log((await ledger.probe({ all: true, skipTerminal: true })).outcome);
        console.log((await ledger.buildManual({ out: "site" })).outcome);
        console.log((await ledger.readLedger({ ref: "HEAD" })).rows.length, (await ledger.readCatalog({ ref: "HEAD" })).entries.length);`,
    });
    expect(repo.run(node, ["use.js"], env).output).toBe(`${"pass\n".repeat(8)}12 12\n`);
  });
});

const shards = join(projectRoot, "catalog/overlay");
const families = readdirSync(shards).map((file) => ({
  family: file.replace(/\.toml$/, ""),
  hasEntries: /^\[\[form\]\]/m.test(readFileSync(join(shards, file), "utf8")),
}));

test.each(families.filter(({ hasEntries }) => hasEntries))("init can start from $family", async ({ family }) => {
  const repo = Sandbox.repository();
  expectPassed(repo.run(packed.repo.path(BIN), ["init", "--no-hooks", "--family", family]));
  expect(readdirSync(repo.path("catalog/overlay"))).toEqual([`${family}.toml`]);
  const { checkIntrinsics } = await import(packed.repo.path(`${HOME}/dist/lib/index.js`));
  const { outcome, findings, checked } = await checkIntrinsics({ repoRoot: repo.root, recorded: true });
  expect({ outcome, findings }).toEqual({ outcome: "pass", findings: [] });
  expect(checked.entries).toBeGreaterThan(0);
});

test("a shard that only lists exclusions is refused alone, and taken beside another", () => {
  for (const { family } of families.filter(({ hasEntries }) => !hasEntries)) {
    const repo = Sandbox.repository();
    const { status, output } = repo.run(packed.repo.path(BIN), ["init", "--family", family]);
    expect({ status, output }).toEqual({ status: 2, output: expect.stringContaining("no entries") });
    expect(repo.git("status", "--porcelain")).toBe("");
    expectPassed(repo.run(packed.repo.path(BIN), ["init", "--family", `dotprod,${family}`]));
    expectPassed(repo.run(packed.repo.path(BIN), ["check"]));
  }
});
