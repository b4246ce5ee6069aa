// Some of NVIDIA's compilers are libraries with no command line.
import { existsSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { CannotCheck } from "../../../core/errors.js";
import { digest } from "../../../core/hash.js";
import { packagePath } from "../../../core/package.js";
import { runProcess } from "../../../core/process.js";
import { findProgram, toolVariable, usualHomes } from "../find.js";
import { bindingsFolder, builtOnce } from "./prefix.js";

const LIBRARIES = {
  nvrtc: { title: "NVRTC", file: "libnvrtc.so.13" },
  libnvvm: { title: "libNVVM", file: "libnvvm.so.4" },
  nvjitlink: { title: "nvJitLink", file: "libnvJitLink.so.13" },
};

export type LibraryName = keyof typeof LIBRARIES;

/** The path of a library: where its variable says, or else ours, or else a CUDA toolkit's. */
export function findLibrary(name: LibraryName): string {
  const named = process.env[toolVariable(name)];
  if (named) return resolve(named);
  const { title, file } = LIBRARIES[name];
  const found = [bindingsFolder(), ...usualHomes("nvcc")]
    .flatMap((home) => ["lib", "lib64", "nvvm/lib64"].map((folder) => join(home, folder, file)))
    .find(existsSync);
  if (found) return found;
  throw new CannotCheck({
    message: `${title} was not found`,
    help: `run: intrinsic-ledger toolchain install --routes; or name ${file} in ${toolVariable(name)}`,
  });
}

/** What a driver prints of a library. Throws if it cannot load it. */
export async function describeLibrary(
  name: LibraryName,
  path: string,
  driver: string,
  ...args: string[]
): Promise<string> {
  const { status, stdout, stderr } = await runProcess(driver, [path, ...args]);
  if (status === 0) return stdout.trim();
  const { title, file } = LIBRARIES[name];
  throw new CannotCheck({
    message: `${path} cannot be loaded as ${title}`,
    help: `name ${file} in ${toolVariable(name)}, or leave that out to search`,
    excerpt: stderr.trim().split("\n"),
  });
}

/** The small program through which Node calls a library. It is built once, and cached. */
export async function builtDriver(name: "nvrtc" | "nvvm"): Promise<string> {
  const source = readFileSync(packagePath("assets", "bindings", `${name}-driver.cpp`), "utf8");
  return builtOnce(`${name}-driver-${digest(source)}`, async (folder) => {
    const help = `install g++, which builds the program that calls ${name.toUpperCase()}`;
    const compiler = findProgram("g++");
    if (!compiler) throw new CannotCheck({ message: "g++ was not found", help });
    // g++ gets a copy, since the package may lie in a zip file that only Node can read.
    await writeFile(join(folder, "driver.cpp"), source);
    const { status, stderr } = await runProcess(compiler, ["driver.cpp", "-o", "driver", "-ldl"], { cwd: folder });
    if (status === 0) return join(folder, "driver");
    throw new CannotCheck({ message: "g++ failed", help, excerpt: stderr.split("\n").slice(0, 10) });
  });
}
