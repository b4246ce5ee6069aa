import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CannotCheck } from "../../../core/errors.js";
import { describeEnd, runProcess, wasKilled } from "../../../core/process.js";
import { withScratchFolder } from "../../../core/scratch.js";
import { timeLimitMs } from "../batch.js";
import { builtDriver, describeLibrary, findLibrary } from "./library.js";

/** What a library made, or else its last words. */
export type Made = { bytes: Buffer; refusal?: undefined } | { bytes?: undefined; refusal: string[] };

export interface LibNvvm {
  path: string;
  /** Of the IR that it reads, such as `2.0`. */
  irVersion: string;
  compile(ir: string, target: string, into: "ptx" | "lto"): Promise<Made>;
}

export interface NvJitLink {
  path: string;
  version: string;
  /** Makes a cubin of libNVVM's LTO IR. */
  link(ltoIr: Buffer, target: string): Promise<Made>;
}

export async function openLibNvvm(timeout?: number): Promise<LibNvvm> {
  const path = findLibrary("libnvvm");
  const driver = await builtDriver("nvvm");
  return {
    path,
    irVersion: await describeLibrary("libnvvm", path, driver, "ir-version"),
    compile(ir, target, into) {
      const options = [`-arch=${target.replace("sm_", "compute_")}`, ...(into === "lto" ? ["-gen-lto"] : [])];
      return convert(driver, [path, "compile", "in", "out", ...options], ir, timeout);
    },
  };
}

export async function openNvJitLink(timeout?: number): Promise<NvJitLink> {
  const path = findLibrary("nvjitlink");
  const driver = await builtDriver("nvvm");
  return {
    path,
    version: await describeLibrary("nvjitlink", path, driver, "version"),
    link: (ltoIr, target) => convert(driver, [path, "link", "in", "out", "-lto", `-arch=${target}`], ltoIr, timeout),
  };
}

function convert(driver: string, args: string[], input: string | Buffer, timeout?: number): Promise<Made> {
  return withScratchFolder(async (cwd) => {
    writeFileSync(join(cwd, "in"), input);
    const ran = await runProcess(driver, args, { cwd, timeoutMs: timeLimitMs(1, timeout) });
    if (ran.status === 0) return { bytes: readFileSync(join(cwd, "out")) };
    if (wasKilled(ran)) {
      const help = "check the free memory, or give a longer --timeout";
      throw new CannotCheck({ message: `${args[0]} ${describeEnd(ran)}`, help });
    }
    return { refusal: (ran.stderr.trim() || describeEnd(ran)).split("\n").filter(Boolean).slice(0, 6) };
  });
}
