import { spawnSync } from "node:child_process";
import { chmodSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { applyChanges } from "../../src/core/apply.js";
import { digest } from "../../src/core/hash.js";
import { TEMPORARY_SUFFIX, withLock } from "../../src/core/lock.js";
import { Sandbox } from "../support/sandbox.js";

const apply = (box: Sandbox, changes: Record<string, string | null>) =>
  applyChanges(box.root, new Map(Object.entries(changes)));
const everything = (box: Sandbox) => readdirSync(box.root, { recursive: true }).sort();

test("it writes and removes, keeps modes, and leaves nothing else behind", async () => {
  const box = new Sandbox().write({ "run.sh": "old", "old/deep/file": "x" });
  chmodSync(box.path("run.sh"), 0o750);
  await apply(box, { "run.sh": "new", "old/deep/file": null, "new/file": "y", absent: null });

  expect(everything(box)).toEqual(["new", "new/file", "run.sh"]);
  expect(box.read("run.sh")).toBe("new");
  expect(statSync(box.path("run.sh")).mode & 0o777).toBe(0o750);
});

test.each([
  "../escaped",
  "a/../../escaped",
  "/escaped",
  "link/escaped",
  "link/new/escaped",
  ".git/config",
  "inner/config",
  "",
])("the path %j is refused before anything is written", async (path) => {
  const outside = new Sandbox();
  const box = new Sandbox(outside.write({ "repo/.git/config": "kept" }).path("repo"));
  symlinkSync(outside.root, box.path("link"));
  symlinkSync(".git", box.path("inner"));

  await expect(apply(box, { fine: "x", [path]: "x" })).rejects.toThrow("refusing to write");
  expect(readdirSync(outside.root)).toEqual(["repo"]);
  expect([box.exists("fine"), box.read(".git/config")]).toEqual([false, "kept"]);
});

test("a symlink in a file's place is replaced, and its target is left alone", async () => {
  const outside = new Sandbox().write({ target: "kept" });
  const box = new Sandbox();
  symlinkSync(outside.path("target"), box.path("file"));
  await apply(box, { file: "new" });

  expect([outside.read("target"), box.read("file"), lstatSync(box.path("file")).isFile()]).toEqual([
    "kept",
    "new",
    true,
  ]);
});

test("if one file cannot be written, none is changed", async () => {
  const box = new Sandbox().write({ first: "old", gone: "old", blocked: "a file" });
  mkdirSync(box.path("folder"));

  await expect(apply(box, { first: "new", gone: null, "blocked/file": "x" })).rejects.toThrow(
    "a file stands in the place",
  );
  await expect(apply(box, { first: "new", folder: "x" })).rejects.toThrow(
    "a folder stands in its place; no file was changed",
  );
  expect(everything(box)).toEqual(["blocked", "first", "folder", "gone"]);
  expect(box.read("first")).toBe("old");
});

test("runs at once take turns, so none loses another's change", async () => {
  const box = new Sandbox().write({ count: "0" });
  const increment = () =>
    withLock(box.root, async () => {
      const count = Number(box.read("count"));
      await sleep(5);
      await apply(box, { count: `${count + 1}` });
    });
  await Promise.all(Array.from({ length: 6 }, increment));

  expect(box.read("count")).toBe("6");
});

test("the lock and the temporary files of a dead run are cleared away", async () => {
  const box = new Sandbox().write({ [`.file${TEMPORARY_SUFFIX}`]: "half", kept: "x" });
  const { pid } = spawnSync("true");
  const noted = `${box.path(`.file${TEMPORARY_SUFFIX}`)}\0${box.path("kept")}\0`;
  box.write({ [`.intrinsic-ledger/lock-${digest(hostname())}-${pid}-0`]: noted });
  await apply(box, { other: "x" });

  expect(everything(box)).toEqual(["kept", "other"]);
});
