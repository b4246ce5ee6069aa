import { describe, expect, test } from "vitest";
import { packagePath } from "../../../src/core/package.js";
import { valuesToTry } from "../../../src/intrinsics/ptx/immediates.js";
import { add, sync } from "../../support/commands.js";
import { POLICY } from "../../support/paths.js";
import { EVIDENCE, project, rules, SHARD } from "../../support/proofs.js";
import { lacks } from "../../support/sandbox.js";
import { llc, ptxas } from "../../support/tools.js";

const REGISTERS = "llvm.nvvm.setmaxnreg.inc.sync.aligned.u32";
const registers = (values: string) => ({
  id: "registers",
  llvm: REGISTERS,
  args: `const n in ${values}`,
  ptx: "setmaxnreg.inc.sync.aligned.u32 $n",
  // All that have it, since a narrow claim is measured on every target.
  targets: "sm_90a sm_100f+ sm_101f+ sm_110f+ sm_120f+",
});

test("all of a small set is tried, and the ends and some inner values of a large one", () => {
  const type = { kind: "scalar", scalar: "u32" };
  expect(valuesToTry({ type, range: [3, 6] })).toEqual([3, 4, 5]);
  expect(valuesToTry({ type, range: [4, 17], values: [4, 8, 16] })).toEqual([4, 8, 16]);
  expect(valuesToTry({ type, range: [0, 1000] })).toEqual([0, 1, 2, 3, 250, 251, 500, 501, 750, 751, 998, 999]);
  expect(valuesToTry({ type }).at(-1)).toBe(2 ** 32 - 1);
});

describe.skipIf(lacks(llc && ptxas))("an immediate", { timeout: 120_000 }, () => {
  test("may not claim a value that the tools refuse, and the finding gives those that they take", async () => {
    const { findings } = await sync({ repoRoot: project(registers("24..65")).root });
    expect(findings).toMatchObject([
      {
        rule: "probe/rejected",
        message: expect.stringContaining("where n = 25"),
        help: "the tools accept: const n: u32 in 24..65 step 8",
      },
    ]);
  });

  test("of plain PTX is tried inside its set, beside another immediate", async () => {
    const copy = {
      id: "copy",
      args: "to: *mut u8 shared, from: *const u8 global, const size: u32 in 4|12|16, const used: u32 in 0..2",
      ptx: "cp.async.ca.shared.global [$to], [$from], $size, $used",
      effects: "reads writes",
      targets: "sm_80",
    };
    const { findings } = await sync({ repoRoot: project(copy).root });
    expect(findings).toMatchObject([{ help: "the tools accept: const size: u32 in 4|16" }]);
  });

  test("is proven again when it claims more, with a record that names no values too", () => {
    const repo = project(registers("24..65 step 8")).write({ [POLICY]: "schema = 1\n" });
    expect(repo.json("sync").status).toBe(0);
    repo.replace(SHARD, " step 8", "");
    expect(rules(repo.json("check"))).toContain("evidence/stale registers");

    repo
      .replace(SHARD, "24..65", "24..65 step 8")
      .replace(EVIDENCE, /,"immediates":"\w+"/, "")
      .commit();
    expect(repo.json("sync", "--llc", "/no/such/llc").status).toBe(0);
    repo.replace(SHARD, " step 8", "");
    expect(rules(repo.json("sync"))).toEqual(["probe/rejected registers"]);
  });

  test("gets its step from `add`, which names the shipped family that has the entry", async () => {
    const repo = project();
    repo.write({ [SHARD]: null });
    const { notes } = await add({ repoRoot: repo.root, name: REGISTERS, family: "test" });
    expect(repo.read(SHARD)).toMatch(/args = "const \w+: u32 in 24\.\.257 step 8"/);
    expect(notes.join()).toMatch(/the shipped family control already has .* as setmaxnreg_inc/);
    expect(notes.join()).toContain(`see ${packagePath("catalog/overlay/control.toml")}`);
    expect(notes.join()).toContain("run: intrinsic-ledger init --family control");
  });
});
