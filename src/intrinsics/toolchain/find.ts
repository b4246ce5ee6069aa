import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { CannotCheck } from "../../core/errors.js";
import { runProcess } from "../../core/process.js";
import { DEFAULT_PINS, llvmMajor, type Pins, satisfiesPin } from "./pins.js";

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
  /** Folders to search before all others. */
  folders?: readonly string[];
  /** Tries a tool that the search found, and resolves to what it said if it failed. Such a tool is passed over. */
  trial?(tool: Tool): Promise<string | undefined>;
}

const FROM_LLVM: readonly ToolName[] = ["llc", "llvm-tblgen", "opt", "llvm-link", "clang"];

/** Where `toolchain install` puts the tools. */
export function cacheFolder(): string {
  const base = process.env.XDG_CACHE_HOME;
  return join(base && isAbsolute(base) ? base : join(homedir(), ".cache"), "intrinsic-ledger", "toolchain");
}

/** Where a conda environment keeps its programs. On Windows, those that are not Python's lie under `Library`. */
export function programFolders(environment: string): string[] {
  return [join(environment, "bin"), join(environment, "Library", "bin")];
}

/** The variable that names a tool, such as `INTRINSIC_LEDGER_LLVM_TBLGEN`. */
export function toolVariable(name: string): string {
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
  return (await search(name, options)).tool;
}

/** `passedOver` has each tool that failed its trial, with what it said. */
async function search(name: ToolName, options: FindOptions): Promise<{ tool?: Tool; passedOver: string[] }> {
  const pins = options.pins ?? DEFAULT_PINS;
  const named = options.path ?? (process.env[toolVariable(name)] || undefined);
  const passedOver: string[] = [];
  if (named !== undefined) {
    const namedBy = options.path === undefined ? toolVariable(name) : `--${name}`;
    return { tool: await namedTool(name, named, namedBy, pins), passedOver };
  }
  const others: Tool[] = [];
  for (const path of candidates(name, pins, options.folders)) {
    const tool = await identify(name, path, pins);
    const failure = tool && (await options.trial?.(tool));
    if (failure) passedOver.push(`${path}: ${failure}`);
    else if (tool?.pinned) return { tool, passedOver };
    else if (tool) others.push(tool);
  }
  return { tool: others.sort((a, b) => b.version.localeCompare(a.version, "en", { numeric: true }))[0], passedOver };
}

async function namedTool(name: ToolName, named: string, namedBy: string, pins: Pins): Promise<Tool> {
  const path = [...(/[\\/]/.test(named) ? [] : inFolders(onPath(), [named])), resolve(named)].find(isProgram);
  const tool = path === undefined ? undefined : await identify(name, path, pins);
  if (tool) return tool;
  throw new CannotCheck({
    message: path ? `${named} is not ${name}: its --version names none` : `${name} was not found at ${named}`,
    help: `correct ${namedBy}, or leave it out to search`,
  });
}

/** As `findTool`, but a missing tool is a `CannotCheck` that says how to get it. */
export async function requireTool(name: ToolName, options: FindOptions = {}, otherwise?: string): Promise<Tool> {
  const { tool, passedOver } = await search(name, options);
  if (tool) return tool;
  const installable = name !== "clang" && pinOf(name, DEFAULT_PINS) !== undefined;
  const install = installable ? "run: intrinsic-ledger toolchain install" : "install it";
  throw new CannotCheck({
    message: passedOver.length > 0 ? `no ${name} that works was found` : `${name} was not found`,
    ...(passedOver.length > 0 && { excerpt: passedOver }),
    help: [install, `or name it in ${toolVariable(name)}`, ...(otherwise ? [otherwise] : [])].join("; "),
  });
}

/** The first program of that name on `PATH`. */
export function findProgram(name: string): string | undefined {
  return inFolders(onPath(), [name]).find(isProgram);
}

function candidates(name: ToolName, pins: Pins, first: readonly string[] = []): string[] {
  const usual = usualHomes(name, pins).map((home) => join(home, "bin"));
  const folders = [...first, ...programFolders(cacheFolder()), ...onPath(), ...usual];
  return inFolders(folders, FROM_LLVM.includes(name) ? [`${name}-${llvmMajor(pins)}`, name] : [name]).filter(isProgram);
}

/** Where installers other than ours put a tool's `bin` and `lib` folders. */
export function usualHomes(name: ToolName, pins: Pins = DEFAULT_PINS): string[] {
  const { CUDA_HOME, CUDA_PATH, CARGO_HOME } = process.env;
  if (name === "rustc") return [CARGO_HOME || join(homedir(), ".cargo")];
  if (!FROM_LLVM.includes(name)) {
    const named = [CUDA_HOME, CUDA_PATH].flatMap((home) => home || []);
    return [...named, `/usr/local/cuda-${pins.ptxas}`, "/usr/local/cuda", "/opt/cuda"];
  }
  const major = llvmMajor(pins);
  const homebrew = ["/opt/homebrew", "/usr/local"].flatMap((at) => [`${at}/opt/llvm@${major}`, `${at}/opt/llvm`]);
  return [`/usr/lib/llvm-${major}`, `/usr/lib64/llvm${major}`, ...homebrew];
}

// A relative entry would make the result depend on the current folder, and run what a checkout holds.
function onPath(): string[] {
  return (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
}

function inFolders(folders: readonly string[], names: readonly string[]): string[] {
  const files = process.platform === "win32" ? names.map((name) => name.replace(/(\.exe)?$/i, ".exe")) : names;
  return [...new Set(folders)].flatMap((folder) => files.map((file) => join(folder, file)));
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
