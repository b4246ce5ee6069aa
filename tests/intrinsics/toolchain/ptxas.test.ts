import { expect, test } from "vitest";
import { Ptxas } from "../../../src/intrinsics/toolchain/ptxas.js";
import { lacks } from "../../support/sandbox.js";
import { ptxas } from "../../support/tools.js";

test.skipIf(lacks(ptxas))("functions of one name that meet in a batch are each judged by themselves", async () => {
  const assembler = new Ptxas(ptxas);
  const probe = (opcode: string) =>
    `.visible .func (.param .b32 result) probe()\n{\n.reg .b32 r;\n${opcode} r, 1, 2;\nst.param.b32 [result], r;\nret;\n}\n`;
  const failures = await Promise.all(
    ["add.u32", "sub.u32", "nonsense.u32"].map((opcode) =>
      assembler.assemble(probe(opcode), { target: "sm_80", ptx: "7.0" }),
    ),
  );

  expect(failures.slice(0, 2)).toEqual([undefined, undefined]);
  expect(failures[2]?.words.join()).toContain("nonsense");
});
