import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheFolder, findProgram } from "../../../src/intrinsics/toolchain/find.js";
import { lacks, Sandbox } from "../../support/sandbox.js";
import { ptxas } from "../../support/tools.js";

const cached = join(dirname(cacheFolder()), "disassembler/bin/nvdisasm");
const nvdisasm = existsSync(cached) ? cached : findProgram("nvdisasm");

export const lacksDisassembler = lacks(nvdisasm);

/** The machine instructions that ptxas makes of PTX, without padding, and whatever it says on the way. */
export function machineCode(ptx: string, target: string) {
  const sandbox = new Sandbox().write({ "k.ptx": ptx });
  const assembled = sandbox.run(ptxas?.path ?? "ptxas", [`-arch=${target}`, "k.ptx", "-o", "k.cubin"]);
  if (assembled.status !== 0) throw new Error(assembled.output);
  const listing = sandbox.run(nvdisasm ?? "nvdisasm", ["-c", "k.cubin"]).stdout;
  const all = [...listing.matchAll(/^\s+\/\*[\da-f]{4,}\*\/\s+(?:@\S+ )?([\w.]+)/gm)].map(([, opcode = ""]) => opcode);
  return { opcodes: all.filter((opcode) => opcode !== "NOP"), remarks: assembled.output };
}
