import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { CannotCheck } from "../../core/errors.js";
import { runProcess } from "../../core/process.js";
import { DEFAULT_PINS, type Pins, satisfiesPin } from "./pins.js";

export type ToolName = "llc" | "llvm-tblgen" | "opt" | "llvm-link" | "clang" | "ptxas" | "nvcc" | "nvrtc" | "rustc";

export interface Tool {
  name: ToolName;
  path: string;
  /** Such as `22.1.2`. */
  version: string;
  /** Whether it is the version that the lock names. A tool that the lock does not cover counts as pinned. */
  pinned: boolean;
  /** For `llvm-tblgen`: the folder that holds `llvm/IR/Intrinsics.td`, where its installation has one. */
  includeFolder?: string;
}

export interface FindOptions {
  /** What a flag named: a file, or a program on `PATH`. */
  path?: string;
  pins?: Pins;
}

const FROM_LLVM: readonly ToolName[] = ["llc", "llvm-tblgen", "opt", "llvm-link", "clang"];

/** Where `toolchain install` puts the tools. */
export function cacheFolder(): string {
  const base = process.env.XDG_CACHE_HOME;
  return join(base && isAbsolute(base) ? base : join(homedir(), ".cache"), "intrinsic-ledger", "toolchain");
}

/** The variable that names a tool, such as `INTRINSIC_LEDGER_LLVM_TBLGEN`. */
export function toolVariable(name: ToolName): string {
  return `INTRINSIC_LEDGER_${name.toUpperCase().replace("-", "_")}`;
}

export function pinOf(name: ToolName, pins: Pins): string | undefined {
  return FROM_LLVM.includes(name) ? pins.llvm : name === "ptxas" ? pins.ptxas : undefined;
}

/**
 * A tool that a flag or its variable names is taken whatever its version, and must work. Otherwise the first one of
 * the pinned version wins, and failing that the newest.
 */
export async function findTool(name: ToolName, options: FindOptions = {}): Promise<Tool | undefined> {
  const pins = options.pins ?? DEFAULT_PINS;
  const named = options.path ?? (process.env[toolVariable(name)] || undefined);
  if (named !== undefined) {
    const [path] = [...(/[\\/]/.test(named) ? [] : inFolders(onPath(), [named])), resolve(named)].filter(isProgram);
    const tool = path === undefined ? undefined : await identify(name, path, pins);
    if (tool) return tool;
    throw new CannotCheck({
      message: path ? `${named} is not ${name}: its --version names none` : `${name} was not found at ${named}`,
      help: `correct ${options.path === undefined ? toolVariable(name) : `--${name}`}, or leave it out to search`,
    });
  }
  const others: Tool[] = [];
  for (const path of candidates(name, pins)) {
    const tool = await identify(name, path, pins);
    if (tool?.pinned) return tool;
    if (tool) others.push(tool);
  }
  return others.sort((a, b) => b.version.localeCompare(a.version, "en", { numeric: true }))[0];
}

/** As `findTool`, but a missing tool is a `CannotCheck` that says how to get it. */
export async function requireTool(name: ToolName, options: FindOptions = {}, otherwise?: string): Promise<Tool> {
  const tool = await findTool(name, options);
  if (tool) return tool;
  const installable = name !== "clang" && pinOf(name, DEFAULT_PINS) !== undefined;
  const install = installable ? "run: intrinsic-ledger toolchain install" : "install it";
  throw new CannotCheck({
    message: `${name} was not found`,
    help: [install, `or name it in ${toolVariable(name)}`, ...(otherwise ? [otherwise] : [])].join("; "),
  });
}

/** The first program of that name on `PATH`. */
export function findProgram(name: string): string | undefined {
  return inFolders(onPath(), [name]).find(isProgram);
}

function candidates(name: ToolName, pins: Pins): string[] {
  const major = pins.llvm.split(".")[0];
  const { CUDA_HOME, CUDA_PATH, CARGO_HOME } = process.env;
  const homebrew = ["/opt/homebrew", "/usr/local"].flatMap((at) => [`${at}/opt/llvm@${major}`, `${at}/opt/llvm`]);
  const prefixes = FROM_LLVM.includes(name)
    ? [`/usr/lib/llvm-${major}`, `/usr/lib64/llvm${major}`, ...homebrew]
    : name === "rustc"
      ? [CARGO_HOME ?? join(homedir(), ".cargo")]
      : [CUDA_HOME, CUDA_PATH, `/usr/local/cuda-${pins.ptxas}`, "/usr/local/cuda", "/opt/cuda"];
  const folders = [join(cacheFolder(), "bin"), ...onPath(), ...prefixes.flatMap((at) => (at ? [join(at, "bin")] : []))];
  return inFolders(folders, FROM_LLVM.includes(name) ? [`${name}-${major}`, name] : [name]).filter(isProgram);
}

// A relative entry would make the result depend on the current folder, and run what a checkout holds.
function onPath(): string[] {
  return (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
}

function inFolders(folders: readonly string[], names: readonly string[]): string[] {
  const suffix = process.platform === "win32" ? ".exe" : "";
  return [...new Set(folders)].flatMap((folder) => names.map((name) => join(folder, name + suffix)));
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

async function identify(name: ToolName, path: string, pins: Pins): Promise<Tool | undefined> {
  const ran = await runProcess(path, ["--version"], { timeoutMs: 30_000 }).catch(() => undefined);
  const pattern = FROM_LLVM.includes(name)
    ? /(?:LLVM|clang) version (\d+(?:\.\d+)+)/
    : /(?:, V|^rustc )(\d+(?:\.\d+)+)/m;
  const version = ran?.status === 0 ? pattern.exec(ran.stdout + ran.stderr)?.[1] : undefined;
  if (version === undefined) return undefined;
  const pin = pinOf(name, pins);
  const tool: Tool = { name, path, version, pinned: pin === undefined || satisfiesPin(version, pin) };
  if (name !== "llvm-tblgen") return tool;
  const includeFolder = [realpathSync(path), path]
    .map((program) => join(dirname(program), "..", "include"))
    .find((folder) => existsSync(join(folder, "llvm/IR/Intrinsics.td")));
  return { ...tool, includeFolder };
}
