import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Script } from "node:vm";
import { expect, onTestFinished, test } from "vitest";
import { packageVersion } from "../../src/core/package.js";
import { projectRoot } from "../support/sandbox.js";

/** Runs a copy of the command line, after `change` has had its bytecode file. */
function versionWith(change: (bytecode: string) => void, ...nodeFlags: string[]) {
  const home = mkdtempSync(join(tmpdir(), "intrinsic-ledger-bundle-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  for (const path of ["dist/bin", "package.json", "policy/presets", "assets"])
    cpSync(join(projectRoot, path), join(home, path), { recursive: true });
  change(join(home, "dist/bin/main.bytecode"));
  const args = [...nodeFlags, join(home, "dist/bin/intrinsic-ledger.js"), "--version"];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  return { status, stdout, stderr };
}

const answer = { status: 0, stdout: `${packageVersion()}\n`, stderr: "" };

test("the command line runs from its bytecode, and says nothing about it", () => {
  expect(versionWith(() => {})).toEqual(answer);
});

test("it runs from its source when the bytecode is missing, cut short, or for another V8 or other flags", () => {
  // The header's second word is V8's version.
  const foreign = (file: string) => writeFileSync(file, readFileSync(file).fill(7, 4, 8));
  const cut = (file: string) => writeFileSync(file, readFileSync(file).subarray(0, 100_000));
  for (const change of [rmSync, cut, foreign]) expect(versionWith(change)).toEqual(answer);
  expect(versionWith(() => {}, "--no-opt")).toEqual(answer);
});

test("the build's rehearsal has added the gates' functions to the bytecode", () => {
  const bare = new Script(readFileSync(join(projectRoot, "dist/bin/main.js"), "utf8")).createCachedData();
  expect(readFileSync(join(projectRoot, "dist/bin/main.bytecode")).length).toBeGreaterThan(1.5 * bare.length);
});
