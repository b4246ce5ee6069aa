import { existsSync, readFileSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { CannotCheck } from "../../../core/errors.js";
import { digest } from "../../../core/hash.js";
import { packagePath } from "../../../core/package.js";
import { runProcess } from "../../../core/process.js";
import { withScratchFolder } from "../../../core/scratch.js";
import { cacheFolder, findProgram, type Tool, toolVariable, usualHomes } from "../find.js";
import { type Compiler, runSteps } from "./compiler.js";
import { bindingsFolder } from "./prefix.js";

const LIBRARY = "libnvrtc.so.13";

/** NVRTC, with no include folder but the header's. Like nvcc, it always writes its own newest PTX version. */
export async function nvrtcCompiler(): Promise<Compiler> {
  const library = nvrtcLibrary();
  const driver = await builtDriver();
  const described = await runProcess(driver, [library]);
  if (described.status !== 0) {
    throw new CannotCheck({
      message: `${library} cannot be loaded as NVRTC`,
      help: `name ${LIBRARY} in ${toolVariable("nvrtc")}, or leave that out to search`,
      excerpt: described.stderr.trim().split("\n"),
    });
  }
  const [version = "", ...targets] = described.stdout.trim().split("\n");
  const nvrtc: Tool = { name: "nvrtc", path: driver, version, pinned: true };
  return {
    tools: [nvrtc],
    knows: (target) => targets.includes(target.replace(/[af]$/, "")),
    compile({ folder, source, target }) {
      // A virtual architecture stops it at PTX. Without -rdc, it drops a device function that no kernel calls.
      const options = [`-arch=${target.replace("sm_", "compute_")}`, "-rdc=true", "-device-int128", "-Icuda"];
      return runSteps(folder, [[nvrtc, library, source, ...options]]);
    },
  };
}

/** The path of the library: where its variable says, or else ours, or else a CUDA toolkit's. */
export function nvrtcLibrary(): string {
  const named = process.env[toolVariable("nvrtc")];
  if (named) return resolve(named);
  const toolkits = usualHomes("nvrtc").map((home) => join(home, "lib64"));
  const found = [join(bindingsFolder(), "lib"), ...toolkits].map((folder) => join(folder, LIBRARY)).find(existsSync);
  if (found) return found;
  throw new CannotCheck({
    message: "NVRTC was not found",
    help: `run: intrinsic-ledger toolchain install --routes; or name ${LIBRARY} in ${toolVariable("nvrtc")}`,
  });
}

/** The small program through which Node calls the library. It is built once, and cached. */
async function builtDriver(): Promise<string> {
  const source = readFileSync(packagePath("assets", "bindings", "nvrtc-driver.cpp"), "utf8");
  const cached = join(dirname(cacheFolder()), `nvrtc-driver-${digest(source)}`);
  if (existsSync(cached)) return cached;
  const help = "install g++, which builds the program that calls NVRTC";
  const compiler = findProgram("g++");
  if (!compiler) throw new CannotCheck({ message: "g++ was not found", help });
  await mkdir(dirname(cached), { recursive: true });
  const build = async (folder: string): Promise<void> => {
    // g++ gets a copy, since the package may lie in a zip file that only Node can read.
    await writeFile(join(folder, "driver.cpp"), source);
    const { status, stderr } = await runProcess(compiler, ["driver.cpp", "-o", "driver", "-ldl"], { cwd: folder });
    if (status !== 0) throw new CannotCheck({ message: "g++ failed", help, excerpt: stderr.split("\n").slice(0, 10) });
    await rename(join(folder, "driver"), cached);
  };
  // Beside its final place, since a rename cannot cross file systems.
  await withScratchFolder(build, `${cached}.`);
  return cached;
}
