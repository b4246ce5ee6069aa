import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeBindings } from "../../src/commands/bindings.js";
import { projectRoot, Sandbox } from "../support/sandbox.js";

test("chosen families come out as the project's own outputs, with no repository", async () => {
  const folder = new Sandbox();
  const report = await writeBindings({ out: folder.path("ptx"), family: "dotprod, warp", route: "nvrtc,rust" });

  expect(report.outcome).toBe("pass");
  for (const path of ["cuda/ptx/warp.h", "cuda/ptx_prelude.h", "rust/src/dotprod.rs", "llvm/dotprod.ll"]) {
    expect(folder.read(`ptx/${path}`)).toBe(readFileSync(join(projectRoot, "catalog/generated", path), "utf8"));
  }
  expect(folder.read("ptx/cuda/ptx_intrinsics.h").match(/ptx\/\w+/g)).toEqual(["ptx/dotprod", "ptx/warp"]);
  expect(existsSync(folder.path("ptx/rust/table"))).toBe(false);
});

test("a file of the user's is not overwritten", async () => {
  const folder = new Sandbox().write({ "cuda/ptx_intrinsics.h": "mine" });
  expect((await writeBindings({ out: folder.root, family: "dotprod" })).outcome).toBe("unverified");
  expect(folder.read("cuda/ptx_intrinsics.h")).toBe("mine");
});

test.each([
  [{ family: "dotprd" }, "there is no family dotprd"],
  [{ route: "cude" }, 'there is no route "cude"'],
  [{ out: undefined }, "the bindings need a folder"],
])("%o is refused, and nothing is written", async (options, message) => {
  const out = new Sandbox().path("ptx");
  expect((await writeBindings({ out, ...options })).findings).toMatchObject([{ message }]);
  expect(existsSync(out)).toBe(false);
});
