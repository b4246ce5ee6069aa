import { expect, test, vi } from "vitest";
import { runProcess } from "../../../src/core/process.js";
import { operationFromRecord } from "../../../src/intrinsics/catalog/record-operation.js";
import { withFixed } from "../../../src/intrinsics/proofs/explore.js";
import { Llc } from "../../../src/intrinsics/toolchain/llc.js";
import { lacks } from "../../support/sandbox.js";
import { llc } from "../../support/tools.js";

vi.mock("../../../src/core/process.js", { spy: true });

test.skipIf(lacks(llc))(
  "the probes that LLVM's verifier refuses without naming them are found in one run",
  async () => {
    const symbol = "llvm.nvvm.setmaxnreg.inc.sync.aligned.u32";
    const params = [{ type: "i32", immediate: true as const }];
    const bare = operationFromRecord({ symbol, params, results: [], attributes: [] });
    const counts = Array.from({ length: 30 }, (_, n) => 20 + n);
    const lowerer = new Llc(llc);
    vi.mocked(runProcess).mockClear();

    const verdicts = await Promise.all(
      counts.map((count) =>
        lowerer.lower(
          { ...withFixed(bare, bare.args, () => count), id: `n${count}` },
          { target: "sm_90a", ptx: "8.0" },
        ),
      ),
    );

    expect(counts.filter((_, n) => verdicts[n].value)).toEqual([24, 32, 40, 48]);
    expect(verdicts[counts.indexOf(25)].failure).toMatchObject({
      kind: "refused",
      words: [expect.stringContaining("multiples of 8"), expect.stringContaining("cannot be verified")],
    });
    // All of them, all of them with markers, and those that are left.
    expect(runProcess).toHaveBeenCalledTimes(3);
  },
);
