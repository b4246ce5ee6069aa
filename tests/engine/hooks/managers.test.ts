import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { lintStaged } from "../../../src/index.js";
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
  tryCommit,
} from "../../support/hooks.js";
import { append } from "../../support/ledger-text.js";
import { ownedRepository, PROBES, SHARD } from "../../support/owned.js";
import { lacks, projectRoot, Sandbox } from "../../support/sandbox.js";
import { hasProgram } from "../../support/tools.js";

const own = (path: string) => readFileSync(join(projectRoot, path), "utf8");

/** The code blocks under a heading of the manual, so that what is tried is what users copy. */
function snippets(heading: string) {
  const section = own("docs/guides/hooks.md").split(`\n## ${heading}\n`)[1]?.split("\n## ")[0] ?? "";
  return [...section.matchAll(/```\w+\n([\s\S]*?)```/g)].map((match) => match[1] as string);
}

/** Builds today's library as one file, which finds the package's other files wherever it lies. */
function bundleLibrary(outfile: string) {
  const entry = join(projectRoot, "src/index.ts");
  const define = { "import.meta.url": JSON.stringify(pathToFileURL(entry)) };
  buildSync({
    entryPoints: [entry],
    bundle: true,
    packages: "external",
    format: "esm",
    platform: "node",
    define,
    outfile,
  });
}

/** A commit that only deletes, an edit, and a push of a branch that is not checked out. */
function expectGuarded(repo: Sandbox, manager: string, env = {}) {
  const hook = repo.read(".git/hooks/pre-commit");
  expect(install(repo).read(".git/hooks/pre-commit")).toBe(hook);
  expect(repo.cli("hooks", "status").output.match(new RegExp(`through ${manager}`, "g"))).toHaveLength(3);

  repo.git("rm", "--quiet", LEDGER);
  expectBlocked(tryCommit(repo, [], env), "ledger/deleted");
  repo.git("reset", "--quiet", "--hard");
  expectPassed(tryCommit(repo.write({ "README.md": "more\n" }), ["--all"], env));
  expectPassed(repo.run("git", ["push", "--set-upstream", "origin", "main"], env));

  repo.git("checkout", "--quiet", "-b", "bad");
  expectPassed(tryCommit(breakLedger(repo), ["--all", "--no-verify"], env));
  repo.git("checkout", "--quiet", "main");
  expectBlocked(repo.run("git", ["push", "origin", "bad"], env));
  expectBlocked(repo.run("git", ["merge", "--no-ff", "bad"], env));
}

test.skipIf(lacks(hasProgram("lefthook")))("the lefthook snippet guards commits, merges and pushes", () => {
  const repo = linkPackage(ledgerRepository());
  const [settings = "", line = ""] = snippets("lefthook");
  repo.commit({ "lefthook.yml": settings, ".lefthook/pre-push/intrinsic-ledger.sh": line });
  repo.git("add", "--chmod=+x", ".lefthook/pre-push/intrinsic-ledger.sh");
  repo.git("commit", "--quiet", "--message", "Make the script executable");
  repo.git("reset", "--quiet", "--hard");
  addServer(repo);
  expectPassed(repo.run("lefthook", ["install"]));
  expectGuarded(repo, "lefthook");
});

test.skipIf(lacks(hasProgram("pre-commit")))(
  "the pre-commit framework's hooks guard commits, merges and pushes",
  () => {
    const source = Sandbox.repository();
    script(source, "hooks/from-checkout", own("hooks/from-checkout"));
    const rev = source.commit({ ".pre-commit-hooks.yaml": own(".pre-commit-hooks.yaml") });
    const repo = linkPackage(ledgerRepository());
    const settings = snippets("pre-commit")[0]
      ?.replace("URL_OF_THIS_REPOSITORY", source.root)
      .replace("A_TAG", `"${rev}"`);
    repo.commit({ ".pre-commit-config.yaml": settings ?? "" });
    addServer(repo);
    const env = { PRE_COMMIT_HOME: new Sandbox().root };
    expectPassed(repo.run("pre-commit", ["install"], env));
    expectGuarded(repo, "pre-commit", env);
  },
);

const prek = join(projectRoot, "node_modules/.bin/prek");

/** A clone with three published rows, whose pushes go through a manager that reads `.pre-commit-config.yaml`. */
function pushingThrough(manager: string) {
  const repo = linkPackage(ledgerRepository());
  const entry = "sh node_modules/intrinsic-ledger/hooks/pre-push";
  const hook = { id: "gate", name: "gate", entry, language: "system", always_run: true, pass_filenames: false };
  repo.commit({ ".pre-commit-config.yaml": JSON.stringify({ repos: [{ repo: "local", hooks: [hook] }] }) });
  repo.commit({ [LEDGER]: append(repo.read(LEDGER), "div") });
  const server = addServer(repo);
  const env = { PRE_COMMIT_HOME: new Sandbox().root, PREK_HOME: new Sandbox().root };
  expectPassed(repo.run(manager, ["install", "--hook-type", "pre-push"], env));
  return { repo, server, push: () => repo.run("git", ["push", "--force", "origin", "main"], env) };
}

test.skipIf(lacks(hasProgram("pre-commit"))).each([
  ["pre-commit", "pre-commit"],
  ["prek", prek],
])("under %s, a forced push is judged against the remote's tip", (_, manager) => {
  const { repo, server, push } = pushingThrough(manager);
  repo.commit({ "README.md": "more\n" });
  expectPassed(push());
  repo.git("commit", "--quiet", "--amend", "--message", "Reworded");
  expectPassed(push());

  const published = repo.git("rev-parse", "HEAD");
  repo.git("reset", "--quiet", "--hard", "HEAD~2");
  repo.commit({ "README.md": "other\n" });
  expectBlocked(push(), "ledger/entry-removed");

  repo.git("reset", "--quiet", "--hard", published);
  repo.commit({ "README.md": "mine\n" });
  server.git("update-ref", "refs/heads/main", server.git("commit-tree", "-p", "main", "-m", "Unseen", "main^{tree}"));
  expectBlocked(push(), "this clone lacks that commit");
});

test.skipIf(lacks(hasProgram("pre-commit"))).each([
  ["pre-commit", "pre-commit"],
  ["prek", prek],
])("%s run judges what is committed, and a commit still answers only for itself", (_, manager) => {
  const repo = linkPackage(ledgerRepository());
  const entry = "sh node_modules/intrinsic-ledger/hooks/pre-commit";
  const hook = { id: "gate", name: "gate", entry, language: "system", always_run: true, pass_filenames: false };
  const good = repo.commit({
    ".pre-commit-config.yaml": JSON.stringify({ repos: [{ repo: "local", hooks: [hook] }] }),
  });
  const env = { PRE_COMMIT_HOME: new Sandbox().root, PREK_HOME: new Sandbox().root };
  const run = (...flags: string[]) => repo.run(manager, ["run", ...flags], env);
  expectPassed(run("--all-files"));

  const bad = breakLedger(repo).commit();
  expectBlocked(run("--all-files"), "ledger/entry-changed");
  expectBlocked(run("--from-ref", good, "--to-ref", "HEAD"), "ledger/entry-changed");

  expectPassed(repo.run(manager, ["install"], env));
  repo.write({ "README.md": "more\n" }).git("add", "README.md");
  expectPassed(repo.run("git", ["commit", "--message", "More"], env));
  expectPassed(run("--from-ref", bad, "--to-ref", "HEAD"));
  repo.git("checkout", "--quiet", good);
  expectBlocked(run("--from-ref", good, "--to-ref", bad), "is not checked out");
});

test("after hooks install, a forced push that only drops commits is blocked under prek too", () => {
  const { repo, push } = pushingThrough(prek);
  install(repo).git("reset", "--quiet", "--hard", "HEAD~");
  expectBlocked(push(), "ledger/entry-removed");
});

test("a push through a manager does not pass if the remote cannot be asked", () => {
  const repo = ledgerRepository();
  const env = { PRE_COMMIT_REMOTE_BRANCH: "refs/heads/main", PRE_COMMIT_REMOTE_URL: repo.path("no-such-remote") };
  expectBlocked(repo.run("sh", [join(projectRoot, "hooks/pre-push")], env), "the remote did not answer");
});

test("lint-staged's tasks see no generated file, and its gate blocks a hand edit", async () => {
  const repo = await ownedRepository();
  const outfile = join(projectRoot, "dist/test/lint-staged.mjs");
  bundleLibrary(outfile);
  repo.commit({
    "lint-staged.config.mjs": `import { lintStaged } from ${JSON.stringify(outfile)};\nexport default lintStaged({ "*.rs": "node format.cjs" });\n`,
    "format.cjs":
      'for (const file of process.argv.slice(2)) require("node:fs").appendFileSync(file, "; formatted\\n");\n',
  });
  const runTasks = () => repo.run(process.execPath, [join(projectRoot, "node_modules/lint-staged/bin/lint-staged.js")]);

  repo.replace(SHARD, "to an accumulator", "to a sum").write({ "it's mine.rs": "" });
  expectPassed(repo.cli("generate"));
  repo.git("add", "--all");
  expect(repo.git("diff", "--cached", "--name-only")).toMatch(/generated.*\.rs/);
  expectPassed(runTasks());
  expect(repo.read("it's mine.rs")).toBe("; formatted\n");
  expect(repo.run("git", ["grep", "; formatted", "catalog"]).stdout).toBe("");

  repo.replace(PROBES, "define ", "define  ").git("add", PROBES);
  expectBlocked(runTasks(), "generated/hand-edit");
});

test("lint-staged's tasks see no file of a ledger that is a glob", async () => {
  const repo = Sandbox.repository().write({
    "policy/policy.toml": 'schema = 1\n[[ledger]]\npath = "ids/*.h"\n',
    "ids/op.h": "",
    "other.h": "",
  });
  const [task] = lintStaged({ "*.h": (files) => [...files] }, { repoRoot: repo.root })["*.h"];
  expect(await task(["ids/op.h", "other.h"].map(repo.path))).toEqual([repo.path("other.h")]);
});

test("this repository's own husky hook formats with Biome, and then runs the gate", () => {
  const repo = ledgerRepository();
  const names = [
    ".husky/pre-commit",
    ".husky/pre-merge-commit",
    ".husky/pre-push",
    "lint-staged.config.mjs",
    "package.json",
  ];
  repo.write({
    ...Object.fromEntries(names.map((name) => [name, own(name)])),
    ".gitignore": "node_modules\nhooks\ndist\n",
  });
  bundleLibrary(repo.path("dist/lib/index.js"));
  for (const name of ["node_modules", "hooks", "dist/bin"]) repo.run("ln", ["-s", join(projectRoot, name), name]);

  repo.commit({ "code.ts": "export const a = 1;\n" });
  expectPassed(repo.run(process.execPath, ["node_modules/husky/bin.js"]));

  expectPassed(tryCommit(repo.write({ "code.ts": "export   const a=2" })));
  expect(repo.git("show", "HEAD:code.ts")).toBe("export const a = 2;");
  expectBlocked(tryCommit(breakLedger(repo)));
});
