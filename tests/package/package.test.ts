// One file, so that one `npm pack` serves every test.
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { lacks, projectRoot, Sandbox } from "../support/sandbox.js";
import { llc } from "../support/tools.js";
import { release } from "./release.js";

const HOME = "node_modules/intrinsic-ledger";
const BIN = "node_modules/.bin/intrinsic-ledger";
const tool = (name: string) => join(projectRoot, "node_modules/.bin", name);

let made: ReturnType<typeof release>;
let packed: ReturnType<typeof made.install>;
beforeAll(() => {
  made = release();
  packed = made.install("from-tarball", made.tarball);
});
afterAll(() => made?.remove());

/** An empty repository that shares the tarball's installation. */
function consumer() {
  const repo = Sandbox.repository().write({ "package.json": '{ "type": "module" }\n', ".gitignore": "node_modules\n" });
  symlinkSync(packed.repo.path("node_modules"), repo.path("node_modules"));
  return repo;
}

function succeed({ status, output }: { status: number | null; output: string }) {
  expect(status, output).toBe(0);
  return output;
}

/** `init`, a commit, the main job, and a commit that the new hooks must block. */
function firstDay(repo: Sandbox, env = {}) {
  const commit = () => repo.run("git", ["commit", "--all", "--message", "Change"], env);
  succeed(repo.run(repo.path(BIN), ["init"], env));
  repo.git("add", "--all");
  succeed(commit());
  const report = JSON.parse(succeed(repo.run(repo.path(BIN), ["check-intrinsics", "--format", "json"], env)));
  expect(report).toMatchObject({ outcome: "pass", findings: [], checked: { entries: 12 } });
  expect(report.gates.map(({ name }: { name: string }) => name)).toEqual(["check", "probe", "check-abi-history"]);

  repo.replace("catalog/abi-v1.toml", "safe = true", "safe = false");
  expect(commit()).toMatchObject({ status: 1, output: expect.stringContaining("ledger/entry-changed") });
  repo.git("checkout", "--", ".");
}

describe.each(["a tarball", "a Git URL"])("installed from %s", (source) => {
  let installed: typeof packed;
  beforeAll(() => {
    installed = source === "a tarball" ? packed : made.install("from-git", made.gitUrl);
  });

  test("it changes no hook and no Git setting", () => {
    expect(installed.hooks.after).toEqual(installed.hooks.before);
    expect(installed.files).toBe("?? .gitignore\n?? package-lock.json\n?? package.json\n!! node_modules/");
  });

  test.skipIf(lacks(llc))("init, a commit and the main job work, and the hooks block a changed row", () => {
    firstDay(installed.repo);
  });

  test("it writes the bindings of chosen families under the shipped IDs, outside any repository", () => {
    const folder = new Sandbox();
    const program = installed.repo.path(`${HOME}/dist/bin/intrinsic-ledger.js`);
    succeed(folder.run(process.execPath, [program, "bindings", "--out", "ptx", "--family", "dotprod"]));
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

test("publint finds nothing", () => {
  succeed(new Sandbox().run(tool("publint"), ["run", made.tarball, "--strict"]));
});

test("the types resolve wherever an ES module can be imported", () => {
  succeed(new Sandbox().run(tool("attw"), [made.tarball, "--profile", "esm-only", "--no-definitely-typed"]));
});

test("a strict TypeScript program type-checks against the shipped declarations alone", () => {
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", target: "es2022", types: [] };
  const repo = consumer().write({
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["consumer.ts"] }),
    "consumer.ts": readFileSync(join(projectRoot, "tests/fixtures/package/consumer.ts")),
  });
  expect(succeed(repo.run(tool("tsc"), []))).toBe("");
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
  succeed(repo.run(packed.repo.path(BIN), ["init", "--no-hooks", "--family", family]));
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
    succeed(repo.run(packed.repo.path(BIN), ["init", "--family", `dotprod,${family}`]));
    succeed(repo.run(packed.repo.path(BIN), ["check"]));
  }
});
