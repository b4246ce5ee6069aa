import { existsSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CannotCheck } from "../../../core/errors.js";
import { digest } from "../../../core/hash.js";
import { runProcess } from "../../../core/process.js";
import { withScratchFolder } from "../../../core/scratch.js";
import { TRIPLE } from "../../ptx/probe-ir.js";
import { cacheFolder, type Tool } from "../find.js";
import { runSteps } from "./compiler.js";

const LIBRARIES = join("lib", "rustlib", TRIPLE, "lib");
const BUILTINS = "#![feature(compiler_builtins)]\n#![compiler_builtins]\n#![no_std]\n";

/** A sysroot that has `core` for the GPU: rustc's own, or else one that is built once from its source and cached. */
export async function gpuSysroot(rustc: Tool): Promise<string> {
  const own = (await runProcess(rustc.path, ["--print", "sysroot"])).stdout.trim();
  if (existsSync(join(own, LIBRARIES))) return own;
  const identity = (await runProcess(rustc.path, ["-vV"])).stdout;
  const cached = join(dirname(cacheFolder()), `rust-sysroot-${digest(identity)}`);
  if (existsSync(join(cached, LIBRARIES, "libcore.rlib"))) return cached;

  const source = join(own, "lib/rustlib/src/rust/library/core/src/lib.rs");
  const help = `run: rustup target add ${TRIPLE}; or run: intrinsic-ledger toolchain install --routes`;
  if (!existsSync(source)) {
    throw new CannotCheck({
      message: `rustc ${rustc.version} has neither \`core\` for ${TRIPLE} nor its source`,
      help,
    });
  }
  await mkdir(dirname(cached), { recursive: true });
  const build = async (draft: string): Promise<void> => {
    await writeFile(join(draft, "compiler_builtins.rs"), BUILTINS);
    const common = ["--edition=2024", "--crate-type=rlib", `--target=${TRIPLE}`, "--cap-lints=allow", "-O"];
    const { stopped } = await runSteps(draft, [
      [rustc, ...common, `--out-dir=${LIBRARIES}`, "--crate-name=core", "-Zforce-unstable-if-unmarked", source],
      [rustc, ...common, `--out-dir=${LIBRARIES}`, "--sysroot=.", "compiler_builtins.rs"],
    ]);
    if (stopped) {
      const excerpt = stopped.output.split("\n").slice(0, 10);
      throw new CannotCheck({ message: `rustc could not build \`core\` for ${TRIPLE}`, help, excerpt });
    }
    await rename(draft, cached).catch((error: unknown) => {
      // Another run has built the same in the meantime.
      if (!existsSync(join(cached, LIBRARIES, "libcore.rlib"))) throw error;
    });
  };
  // Beside its final place, since a rename cannot cross file systems.
  await withScratchFolder(build, `${cached}.`);
  return cached;
}
