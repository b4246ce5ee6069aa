import { describe, expect, test } from "vitest";
import { readImported } from "../../../src/intrinsics/catalog/llvm/imported.js";
import { readShard } from "../../../src/intrinsics/catalog/shard/read.js";
import { overlayFiles } from "../../support/catalog.js";
import { form } from "../../support/proofs.js";
import { Sandbox } from "../../support/sandbox.js";

describe("with no catalog at hand", { timeout: 120_000 }, () => {
  const shipped = [expect.stringContaining("ships with the package")];

  test("show, list and manual describe the shipped one, say so, and leave nothing behind", () => {
    const folder = new Sandbox();
    expect(folder.json("show", "dp4a_s32")).toMatchObject({ status: 0, entry: { id: "dp4a_s32" }, notes: shipped });
    expect(folder.json("list", "--family", "dotprod").entries).toHaveLength(12);
    expect(folder.json("manual", "--out", "site", "--to", "md")).toMatchObject({ status: 0, notes: shipped });
    expect(folder.run("ls", ["-A"]).stdout).toBe("site\n");
  });

  test("so they do in a repository that is about something else", () => {
    const repo = Sandbox.repository();
    repo.commit({ "kernel.cu": "" });
    expect(repo.json("list", "--family", "dotprod")).toMatchObject({ status: 0, notes: shipped });
  });

  test("a root that was named, or a choice between projects, is still an error", () => {
    expect(new Sandbox().json("show", "dp4a_s32", "--repo-root", ".").status).toBe(2);
    const repo = Sandbox.repository().write({
      "a/policy/policy.toml": "schema = 1\n",
      "b/policy/policy.toml": "schema = 1\n",
    });
    expect(repo.json("show", "dp4a_s32").findings).toMatchObject([{ help: expect.stringContaining("a, b") }]);
  });

  test("bindings takes single entries, beside whole families", () => {
    const folder = new Sandbox();
    const write = (...flags: string[]) => folder.json("bindings", "--out", "ptx", ...flags);
    expect(write("--intrinsic", "tid_x, add_cc_u32_x4", "--family", "dotprod").checked.entries).toBe(14);
    expect(folder.read("ptx/cuda/ptx/sreg.h")).toContain("ptx_tid_x");
    expect(folder.read("ptx/cuda/ptx/sreg.h")).not.toContain("ptx_tid_y");
    expect(write("--intrinsic", "i0001").checked.entries).toBe(1);
    expect(write("--intrinsic", "tidx")).toMatchObject({
      status: 2,
      findings: [{ help: expect.stringContaining("tid_x") }],
    });
  });

  test.each([
    ["wgmma_mma_async_m64n8k32_f32_e4m3_e4m3_ss", "scale_d, 1, 1);", "%p1, 1, 1;"],
    ["wgmma_mma_async_m64n8k16_f32_f16_f16_ss", "scale_d, 1, 1, 0, 0);", "%p1, 1, 1, 0, 0;"],
    ["setmaxnreg_inc", "ptx_setmaxnreg_inc(232);", "u32 232;"],
  ])("the example of %s passes constants that a reader can copy", (id, call, ptx) => {
    const { stdout } = new Sandbox().cli("show", id);
    expect(stdout).toContain(call);
    expect(stdout).toContain(ptx);
  });
});

test.each([
  ["n = 9", "`n` cannot be 9"],
  ["a = 1", "is no immediate"],
])("the typical value %s is refused", (value, message) => {
  const imported = readImported(Buffer.from(overlayFiles([])["catalog/imported.json"]), "imported.json");
  const fields = { id: "shift", args: "a: u32, const n: u32 in 0..8", result: "d: u32", ptx: "shl.b32 $d, $a, $n" };
  const text = `${form({ ...fields, effects: "pure", targets: "all" })}typical.${value}\n`;
  expect(readShard(Buffer.from(text), "overlay/test.toml", imported).faults).toMatchObject([
    { message: expect.stringContaining(message) },
  ]);
});
