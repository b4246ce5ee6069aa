import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify as toToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { stringify as toYaml } from "yaml";
import {
  addServer,
  breakLedger,
  expectBlocked,
  expectPassed,
  install,
  LEDGER,
  ledgerRepository,
  linkPackage,
  script,
  storedHook,
  tryCommit,
} from "../../support/hooks.js";
import { append } from "../../support/ledger-text.js";
import { bin, lacks, projectRoot, Sandbox } from "../../support/sandbox.js";
import { hasProgram } from "../../support/tools.js";

const PREK = join(projectRoot, "node_modules/.bin/prek");
const GATE = "sh node_modules/intrinsic-ledger/hooks/pre-commit";
const MINE = '#!/bin/sh\necho "mine ran as $(basename "$0")"\n';

const count = (text: string, part: string) => text.split(part).length - 1;
const hookFiles = (repo: Sandbox) =>
  readdirSync(repo.path(".git/hooks"))
    .filter((name) => !name.endsWith(".sample"))
    .map((name) => [name, repo.read(`.git/hooks/${name}`)]);
const status = (repo: Sandbox, env = {}) => JSON.parse(repo.cliWith(env, "hooks", "status", "--format", "json").stdout);
const commitStatus = (repo: Sandbox, env = {}) => status(repo, env).hooks[0];

function written(name: string, settings: object) {
  if (name.endsWith(".toml")) return toToml(settings);
  return name.includes(".json") ? JSON.stringify(settings) : toYaml(settings);
}

/** A bad commit is refused by one run of the gate. Returns what Git printed. */
function expectJudgedOnce(repo: Sandbox, env = {}, folder = "") {
  const { status, output } = tryCommit(breakLedger(repo, folder), ["--all"], env);
  expect({ status, runs: count(output, "error[ledger/entry-changed]") }, output).toEqual({ status: 1, runs: 1 });
  repo.git("reset", "--quiet", "--hard");
  return output;
}

const localHook = (entry: string, more = {}) => ({
  repos: [
    {
      repo: "local",
      hooks: [
        { id: "step", name: "step", entry, language: "system", always_run: true, pass_filenames: false, ...more },
      ],
    },
  ],
});

function managedBy(program: string, files: Record<string, object>, folder = "") {
  const repo = linkPackage(ledgerRepository(folder));
  repo.commit(Object.fromEntries(Object.entries(files).map(([name, settings]) => [name, written(name, settings)])));
  const env = { PRE_COMMIT_HOME: new Sandbox().root, PREK_HOME: new Sandbox().root };
  return { repo, env, manage: (...args: string[]) => expectPassed(repo.run(program, args, env)) };
}

describe.skipIf(lacks(hasProgram("pre-commit"))).each([
  ["pre-commit", "pre-commit"],
  ["prek", PREK],
])("beside %s", (name, program) => {
  function withOwnHook() {
    const managed = managedBy(program, { ".pre-commit-config.yaml": localHook("echo theirs ran", { verbose: true }) });
    script(managed.repo, ".git/hooks/pre-commit", MINE);
    const expectAllRunOnce = () => {
      expect(status(managed.repo)).toMatchObject({ outcome: "pass", notes: [] });
      expect(expectJudgedOnce(managed.repo, managed.env).match(/mine ran as .*/g)).toEqual(["mine ran as pre-commit"]);
      expect(count(tryCommit(managed.repo, ["--allow-empty"], managed.env).output, "theirs ran")).toBe(1);
    };
    return { ...managed, expectAllRunOnce };
  }

  test.each(["ours theirs", "theirs ours theirs", "ours theirs ours"])(
    "after installing %s, each hook runs once, and uninstalling both leaves the user's own",
    (order) => {
      const { repo, manage, expectAllRunOnce } = withOwnHook();
      for (const step of order.split(" ")) step === "ours" ? install(repo) : manage("install");
      expectAllRunOnce();
      expectPassed(repo.cli("hooks", "uninstall"));
      manage("uninstall");
      expect(hookFiles(repo)).toEqual([["pre-commit", MINE]]);
    },
  );

  test("uninstalling the manager leaves the gate, and its forced install is seen to drop it", () => {
    const { repo, env, manage } = withOwnHook();
    manage("install");
    install(repo);
    manage("uninstall");
    expect(expectJudgedOnce(repo, env)).toContain("mine ran");
    manage("install", "-f");
    expect(commitStatus(repo)).toMatchObject({ fires: false });
  });

  test.each(["old theirs", "theirs old"])(
    "after installing %s, a hook of 0.1 runs the gate, and installing afresh puts all in order",
    (order) => {
      const { repo, env, manage, expectAllRunOnce } = withOwnHook();
      const installOld = () => {
        repo.run("mv", [".git/hooks/pre-commit", ".git/hooks/pre-commit.before-intrinsic-ledger"]);
        script(repo, ".git/hooks/pre-commit", storedHook("0.1/pre-commit"));
        // It ran a manager's script directly, and had a shell read only one that goes by its own name.
        if (order === "theirs old")
          repo.replace(".git/hooks/pre-commit", /^\/bin\/sh -c .* "\$0"/m, '"$0.before-intrinsic-ledger"');
      };
      for (const step of order.split(" ")) step === "old" ? installOld() : manage("install");
      expectJudgedOnce(repo, env);
      expectJudgedOnce(install(repo), env);
      expectPassed(repo.cli("hooks", "uninstall"));
      install(repo);
      manage("install");
      expectAllRunOnce();
    },
  );

  test("once its settings call the gate, status sees the double run, and install ends it", () => {
    const { repo, env, manage } = managedBy(program, { "other.yaml": localHook(GATE) });
    install(repo);
    manage("install", "--config", "other.yaml");
    expect(status(repo).notes).toEqual([expect.stringContaining("pre-commit runs the gate twice")]);
    expect(commitStatus(install(repo))).toMatchObject({ fires: true, detail: `through ${name}` });
    expectJudgedOnce(repo, env);
    expect(commitStatus(repo, { SKIP: "lint,step" })).toMatchObject({ fires: false });
  });

  test("a push of two refs is judged once, and whole", () => {
    const { repo, env, manage } = managedBy(program, {
      ".pre-commit-config.yaml": localHook("sh node_modules/intrinsic-ledger/hooks/pre-push"),
    });
    addServer(repo);
    repo.git("checkout", "--quiet", "-b", "bad");
    breakLedger(repo).commit();
    repo.git("checkout", "--quiet", "-b", "a-good-one", "main");
    repo.commit({ [LEDGER]: append(repo.read(LEDGER), "div") });
    manage("install", "--hook-type", "pre-push");
    expect(status(install(repo)).notes).toEqual([]);
    for (const refs of [["bad"], ["a-good-one", "bad"]]) {
      const { status, output } = repo.run("git", ["push", "origin", ...refs], env);
      expect({ status, runs: count(output, "error[ledger/entry-changed]") }).toEqual({ status: 1, runs: 1 });
    }
  });

  test("a step for another stage is no call", () => {
    const { repo, env, manage } = managedBy(program, {
      ".pre-commit-config.yaml": localHook(GATE, { stages: ["manual"] }),
    });
    manage("install");
    expect(commitStatus(repo)).toMatchObject({ fires: false });
    expectJudgedOnce(install(repo), env);
  });
});

describe("prek", () => {
  test.each(["prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml"])("is read in %s", (file) => {
    const { repo, env, manage } = managedBy(PREK, { [file]: localHook(GATE) });
    manage("install");
    expect(commitStatus(repo)).toMatchObject({ fires: true, detail: "through prek" });
    expectJudgedOnce(install(repo), env);
  });

  test("is read in the catalog's own folder, unless it was told to skip that", () => {
    const files = { "prek.toml": localHook("true"), "gpu/prek.toml": localHook(GATE.replace("sh ", "sh ../")) };
    const { repo, env, manage } = managedBy(PREK, files, "gpu/");
    manage("install", "--skip", "gpu/");
    expect(commitStatus(repo)).toMatchObject({ fires: false });
    manage("install");
    expect(commitStatus(repo)).toMatchObject({ fires: true, detail: "through prek" });
    expectJudgedOnce(install(repo), env, "gpu/");
  });
});

describe.skipIf(lacks(hasProgram("lefthook")))("lefthook", () => {
  const calling = (more = {}) => ({ "pre-commit": { commands: { gate: { run: GATE, ...more } } } });
  const other = { "pre-commit": { commands: { lint: { run: "true" } } } };
  const group = { "pre-commit": { jobs: [{ name: "all", group: { jobs: [{ run: GATE }] } }] } };
  const stems = ["lefthook", ".lefthook", ".config/lefthook"];
  const names = stems.flatMap((stem) => ["yml", "yaml", "toml", "json", "jsonc"].map((type) => `${stem}.${type}`));

  test.each<[string, Record<string, object>]>([
    ...names.map((name): [string, Record<string, object>] => [name, { [name]: calling() }]),
    ["a local file alone", { "lefthook-local.yml": calling() }],
    ["a local file beside the main one", { ".lefthook.yaml": other, ".lefthook-local.toml": calling() }],
    ["a file that it extends", { "lefthook.yml": { extends: ["tools/*.yml"] }, "tools/gate.yml": calling() }],
    ["a group of jobs", { "lefthook.yml": group }],
  ])("is seen to call the gate from %s", (_, files) => {
    const { repo, manage } = managedBy("lefthook", files);
    manage("install");
    expect(commitStatus(repo)).toMatchObject({ fires: true, detail: "through lefthook" });
    expectJudgedOnce(repo);
  });

  test.each<[string, Record<string, object>, object]>([
    ["a local file skips it", { "lefthook.yml": calling(), "lefthook-local.yml": calling({ skip: true }) }, {}],
    ["it stands under another hook", { "lefthook.yml": { ...other, "post-merge": calling()["pre-commit"] } }, {}],
    ["LEFTHOOK=0", { "lefthook.yml": calling() }, { LEFTHOOK: "0" }],
    ["its tag is excluded", { "lefthook.yml": calling({ tags: ["slow"] }) }, { LEFTHOOK_EXCLUDE: "slow" }],
  ])("status says that the gate will not fire if %s", (_, files, env) => {
    const { repo, manage } = managedBy("lefthook", files);
    manage("install");
    expect(commitStatus(repo, env)).toMatchObject({ fires: false });
    expectPassed(tryCommit(breakLedger(repo), ["--all"], env));
  });

  test("status sees a call of a script that is not there, and a lefthook that is gone", () => {
    const { repo } = managedBy("lefthook", { "lefthook.yml": calling() });
    const tools = new Sandbox();
    const pathOf = (name: string) => repo.run("sh", ["-c", `command -v ${name}`]).stdout.trim();
    cpSync(pathOf("lefthook"), tools.path("lefthook"), { dereference: true });
    symlinkSync(pathOf("git"), tools.path("git"));
    expectPassed(repo.run(tools.path("lefthook"), ["install"]));
    const env = { PATH: tools.root };
    expect(commitStatus(repo, env)).toMatchObject({ fires: true });
    expect(commitStatus(repo.write({ node_modules: null }), env).detail).toContain("which is not there");
    tools.write({ lefthook: null });
    expect(commitStatus(repo, env)).toMatchObject({ fires: false, detail: "lefthook is not installed" });
  });

  test("the hook of ours that it moved aside is removed, so that its uninstall restores the user's own", () => {
    const { repo, manage } = managedBy("lefthook", { "lefthook.yml": calling() });
    script(repo, ".git/hooks/pre-commit", MINE);
    install(repo);
    manage("install");
    expectJudgedOnce(install(repo));
    expectPassed(repo.cli("hooks", "uninstall"));
    manage("uninstall");
    expect(hookFiles(repo)).toEqual([["pre-commit", MINE]]);
  });
});

test("a line that calls the command line by its name fires only where that is installed", () => {
  const repo = ledgerRepository();
  script(repo, ".git/hooks/pre-commit", "#!/bin/sh\nintrinsic-ledger hook pre-commit\n");
  const tools = new Sandbox();
  symlinkSync(repo.run("sh", ["-c", "command -v git"]).stdout.trim(), tools.path("git"));
  expect(commitStatus(repo, { PATH: tools.root })).toMatchObject({ fires: false });
  symlinkSync(bin, tools.path("intrinsic-ledger"));
  expect(commitStatus(repo, { PATH: tools.root })).toMatchObject({ fires: true });
});

test("a call for one catalog of a monorepo is not taken for the other's", () => {
  const repo = linkPackage(ledgerRepository("a/"));
  repo.commit({ [`b/${LEDGER}`]: append(undefined, "add") });
  script(repo, ".git/hooks/pre-commit", `#!/bin/sh\n${GATE} --repo-root a\n`);
  install(install(repo, "--repo-root", "a"), "--repo-root", "b");
  for (const folder of ["a/", "b/"]) expectJudgedOnce(repo, {}, folder);
});

test("a hook splits its own path and Node's at a backslash too, as they are on Windows", () => {
  const [repo, box] = [breakLedger(ledgerRepository()), new Sandbox()];
  // Here a backslash is part of a name, so a file of that name stands for each path.
  cpSync(join(projectRoot, "hooks/pre-commit"), box.path("hooks\\pre-commit"));
  const links = {
    hooks: join(projectRoot, "hooks"),
    dist: join(projectRoot, "dist"),
    nodejs: dirname(process.execPath),
    "nodejs\\node.exe": process.execPath,
    git: repo.run("sh", ["-c", "command -v git"]).stdout.trim(),
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, box.path(name));
  repo.git("config", "intrinsic-ledger.node", box.path("nodejs\\node.exe"));
  repo.git("add", "--all");
  expectBlocked(repo.run("/bin/sh", [box.path("hooks\\pre-commit")], { PATH: box.root }));
});
