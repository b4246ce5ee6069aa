import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { readJson } from "../../../core/document.js";
import { InvalidInput } from "../../../core/errors.js";
import { readNamedFile } from "../../../core/files.js";
import { describeEnd, runProcess } from "../../../core/process.js";
import { decodeText } from "../../../core/text.js";
import type { CallProgress } from "../../toolchain/amd-calls.js";
import { askAmdGpus } from "../../toolchain/amd-gpus.js";
import { requireTool } from "../../toolchain/find.js";
import type { Manual } from "../model.js";
import { amdgpuManual } from "./amdgpu.js";
import { readBuiltinsDef } from "./amdgpu-def.js";
import type { Builtins } from "./amdgpu-model.js";
import { readBuiltinRecords } from "./amdgpu-records.js";
import { witnessesOf } from "./amdgpu-targets.js";
import { tryBuiltins, untriedNotes } from "./amdgpu-trials.js";
import { genxManual, readPlatforms } from "./genx.js";
import { licenceNotice } from "./licence-notice.js";

export type Vendor = "amdgpu" | "genx";

const WRONG_FILE = "check that this is the right file";
const MAX_SOURCE_BYTES = 4 * 2 ** 20;
const MAX_DUMP_BYTES = 32 * 2 ** 20;

export interface Source {
  manual: Manual;
  notes: string[];
}

interface ReadOptions {
  llvmTblgen?: string;
  onProgress?: CallProgress;
}

export async function readVendor(vendor: Vendor, file: string, options: ReadOptions): Promise<Source> {
  const source = vendor === "genx" ? readGenx(file) : await readAmdgpu(file, options);
  if (!source.manual.chapters.some(({ topics }) => topics.length > 0)) throw noIntrinsics(file);
  if (!source.manual.licence)
    source.notes.push(
      `${file} holds no licence notice, so the manual has none; add the source's own before you publish it`,
    );
  return source;
}

function noIntrinsics(path: string): InvalidInput {
  return new InvalidInput({ path, message: "the file defines no intrinsic", help: WRONG_FILE });
}

function readGenx(file: string): Source {
  const text = readText(file, MAX_SOURCE_BYTES);
  const generator = join(dirname(file), "Intrinsics.py");
  const platforms = existsSync(generator) ? readPlatforms(readText(generator, MAX_SOURCE_BYTES), generator) : [];
  const notes =
    platforms.length > 0
      ? []
      : ["there is no platform filter: it needs the platform_list of Intrinsics.py, in the same folder"];
  return { manual: genxManual({ text, path: file, platforms }, basename(file)), notes };
}

async function readAmdgpu(file: string, { llvmTblgen, onProgress }: ReadOptions): Promise<Source> {
  const text = readText(file, /\.(def|td)$/i.test(file) ? MAX_SOURCE_BYTES : MAX_DUMP_BYTES);
  let builtins: Builtins;
  if (/\.td$/i.test(file)) builtins = { ...(await dumpRecords(file, llvmTblgen)), licence: licenceNotice(text) };
  else if (/^\s*[{[]/.test(text)) builtins = readBuiltinRecords(readJson(Buffer.from(text), file));
  else builtins = readBuiltinsDef(text, file);
  if (builtins.builtins.length === 0) throw noIntrinsics(file);
  const gpus = await askAmdGpus(witnessesOf(builtins.builtins));
  const known = typeof gpus === "string" ? gpus : await tryBuiltins(builtins.builtins, gpus, onProgress);
  const remedy = "install clang, or name it in INTRINSIC_LEDGER_CLANG";
  const notes =
    typeof known === "string"
      ? [`no page names a GPU, because ${known}: ${remedy}`]
      : untriedNotes(builtins.builtins, known);
  return { manual: amdgpuManual(builtins, basename(file), known), notes };
}

async function dumpRecords(file: string, path?: string): Promise<Builtins> {
  const tablegen = await requireTool("llvm-tblgen", { path }, "or give the JSON that its --dump-json prints");
  // Clang's own includes start at `clang/include`, two folders above the file.
  const folder = dirname(resolve(file));
  const includes = ["-I", folder, "-I", join(folder, "../..")];
  const ran = await runProcess(tablegen.path, ["--dump-json", ...includes, resolve(file)]);
  if (ran.status === 0) return readBuiltinRecords(readJson(Buffer.from(ran.stdout), file));
  throw new InvalidInput({
    path: file,
    message: `llvm-tblgen ${describeEnd(ran)}`,
    excerpt: ran.stderr.split("\n").filter(Boolean).slice(0, 6),
    help: "give the file where it lies in Clang's source tree, beside the files that it includes",
  });
}

function readText(file: string, maxBytes: number): string {
  const text = decodeText(readNamedFile(file, maxBytes, "check the path"), file, maxBytes);
  if (/\S/.test(text)) return text;
  throw new InvalidInput({ path: file, line: 1, message: "the file is empty", help: WRONG_FILE });
}
