import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { MAX_DUMP_VALUES, readJson } from "../../../core/document.js";
import { CannotCheck } from "../../../core/errors.js";
import { readNamedFile } from "../../../core/files.js";
import { describeEnd, runProcess } from "../../../core/process.js";
import { MAX_TEXT_BYTES } from "../../../core/text.js";
import type { Tool } from "../../toolchain/find.js";
import type { Dump } from "./tablegen.js";

const INTRINSICS = "llvm/IR/Intrinsics.td";

export interface Dumps {
  intrinsics: Dump;
  nvptx?: Dump;
}

/** `source` is LLVM's source tree or an install prefix; by default, the tool's own. Only a source tree has the back end. */
export async function dumpLlvm(tblgen: Tool, source?: string): Promise<Dumps> {
  const folders =
    source === undefined
      ? [tblgen.includeFolder]
      : ["llvm/include", "include", "."].map((folder) => resolve(source, folder));
  const include = folders.find((folder) => folder !== undefined && existsSync(join(folder, INTRINSICS)));
  if (!include) {
    throw new CannotCheck({
      message: `${INTRINSICS} was not found ${source === undefined ? `beside ${tblgen.path}` : `in ${source}`}`,
      help: "run: intrinsic-ledger toolchain install, or give --llvm-src a source tree or an install prefix of LLVM",
    });
  }
  const backEnd = join(dirname(include), "lib/Target/NVPTX/NVPTX.td");
  const [intrinsics, nvptx] = await Promise.all([
    dump(tblgen, join(include, INTRINSICS), include),
    existsSync(backEnd) ? dump(tblgen, backEnd, include) : undefined,
  ]);
  return { intrinsics, nvptx };
}

export function readDump(path: string): Dump {
  const help = "name the output of llvm-tblgen --dump-json";
  const { data } = readJson(readNamedFile(path, MAX_TEXT_BYTES, help), path, MAX_DUMP_VALUES);
  if (typeof data === "object" && data !== null && "!tablegen_json_version" in data) return data as Dump;
  throw new CannotCheck({ path, message: "the file is no TableGen dump", help });
}

async function dump(tblgen: Tool, file: string, include: string): Promise<Dump> {
  const ran = await runProcess(tblgen.path, ["--dump-json", "-I", include, "-I", dirname(file), file], {
    timeoutMs: 600_000,
  });
  if (ran.status === 0) return JSON.parse(ran.stdout);
  throw new CannotCheck({
    message: `llvm-tblgen ${describeEnd(ran)} on ${file}`,
    excerpt: ran.stderr.trim().split("\n").slice(0, 5),
    help: "use the llvm-tblgen of the same LLVM version as these files",
  });
}
