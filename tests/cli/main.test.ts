import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { parseArguments } from "../../src/cli/arguments.js";
import { splitUsage } from "../../src/cli/command.js";
import { commands } from "../../src/cli/commands/index.js";
import { packageVersion } from "../../src/core/package.js";
import { ledgerText, row } from "../support/ledger.js";
import { bin, lacks, Sandbox } from "../support/sandbox.js";

const shown = commands.filter(({ hidden }) => !hidden);

test("the help lists every command, and --version is the package's", () => {
  const sandbox = new Sandbox();
  const { status, stdout } = sandbox.cli("--help");
  expect(status).toBe(0);
  for (const command of shown) expect(stdout).toMatch(new RegExp(`^  ${splitUsage(command).names[0]} `, "m"));
  expect(sandbox.cli("--version")).toMatchObject({ status: 0, stdout: `${packageVersion()}\n` });
});

test.each(shown.map((command) => [command.usage, command] as const))(
  "%s has help with an example that parses",
  (_, command) => {
    const { status, stdout } = new Sandbox().cli(...splitUsage(command).names, "--help");
    expect(status).toBe(0);
    for (const text of ["--repo-root", "--format", `Example:\n  ${command.example}`]) expect(stdout).toContain(text);
    const words = command.example.replace(/^.*?intrinsic-ledger | [>|#].*$/g, "").match(/"[^"]*"|\S+/g) ?? [];
    expect(parseArguments(words, commands)?.command).toBe(command);
  },
);

test.each([
  [[], "no command was given"],
  [["explian"], "did you mean explain?"],
  [["diff"], "missing required argument"],
  [["diff", "a", "b", "c"], "too many arguments"],
  [["check", "--stage"], "did you mean --staged?"],
  [["check", "--backend", "svn"], "Allowed choices"],
  [["check", "--repo-root", "nowhere"], "is not a folder"],
  [["explain", "ledger/revivd"], "did you mean ledger/revived"],
])("bad usage is exit 2, in text and as one JSON object: %j", (args, words) => {
  const sandbox = new Sandbox();
  expect(sandbox.cli(...args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(words) });
  const { status, stdout, stderr } = sandbox.cli(...args, "--format=json");
  expect([status, stderr]).toEqual([2, ""]);
  expect(JSON.parse(stdout)).toMatchObject({
    schema: 1,
    outcome: "unverified",
    findings: [{ rule: "check/unverified" }],
  });
  expect(stdout).toContain(words);
});

test("an unknown format is a usage error in text", () => {
  expect(new Sandbox().cli("check", "--format", "yaml")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("sarif"),
  });
});

test("common flags may stand before the command", () => {
  const invocation = parseArguments(["--repo-root", "diff", "--format=json", "diff", "--", "-x"], commands);
  expect(invocation).toMatchObject({ flags: { repoRoot: "diff", format: "json" }, args: ["-x", undefined] });
});

test("a pipe gets colour only when forced, and never under NO_COLOR", () => {
  const colored = (env: NodeJS.ProcessEnv) =>
    new Sandbox().run(process.execPath, [bin, "nonsense"], env).stderr.includes("\x1b[");
  expect([{}, { FORCE_COLOR: "1", NO_COLOR: "" }, { FORCE_COLOR: "1", NO_COLOR: "1" }].map(colored)).toEqual([
    false,
    true,
    false,
  ]);
});

function longAnswer() {
  const repo = Sandbox.repository();
  repo.commit();
  repo.write({ "catalog/abi-v1.toml": ledgerText(Array.from({ length: 5000 }, (_, n) => row(n + 1))) });
  return (tail: string) =>
    repo.run("bash", ["-o", "pipefail", "-c", `"$0" "$1" diff HEAD --format json ${tail}`, process.execPath, bin]);
}

test("a slow reader gets the whole of a long answer, and one that leaves early causes no error", () => {
  const run = longAnswer();
  expect(JSON.parse(run("| (sleep 1; cat)").stdout).changes).toHaveLength(5000);
  expect(run("| head -n 1")).toMatchObject({ status: 0, stdout: "{\n", stderr: "" });
});

test.skipIf(lacks(existsSync("/dev/full")))("a report that cannot be written is exit 2", () => {
  expect(longAnswer()("> /dev/full")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^[^\n]*ENOSPC[^\n]*\n$/),
  });
});

test("annotations in a monorepo name paths from Git's root", () => {
  const repo = Sandbox.repository();
  repo.commit({ "gpu/catalog/abi-v1.toml": "broken" });
  const { stdout } = spawnSync(process.execPath, [bin, "diff", "HEAD", "--format", "github"], {
    cwd: repo.path("gpu/catalog"),
    encoding: "utf8",
  });
  expect(stdout).toContain("::error file=gpu/catalog/abi-v1.toml,line=1,");
});

test("explain takes a rule's ID, its short name, a finding's head or a group", () => {
  const sandbox = new Sandbox();
  const ids = (name: string) => sandbox.json("explain", name).rules.map(({ id }) => id);
  expect(["revived", "error[ledger/revived]"].map(ids)).toEqual([["ledger/revived"], ["ledger/revived"]]);
  expect(ids("evidence")).toEqual(["evidence/missing", "evidence/stale"]);
  expect(sandbox.cli("explain", "ledger/revived").stdout).toMatch(/^ledger\/revived \(error\).*Why: .*Fix: /s);
});
