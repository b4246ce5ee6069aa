import type { Finding } from "../core/finding.js";
import { gateReport, type Report, runGate, unverified } from "../core/report.js";
import { cacheFolder, findTool, pinOf, type ToolName, toolVariable } from "../intrinsics/toolchain/find.js";
import {
  canUseApt,
  condaPackages,
  condaRecipe,
  cudaPlatform,
  debianRecipe,
  findConda,
  follow,
  type InstallFailure,
  installWithConda,
  spellRecipe,
} from "../intrinsics/toolchain/install.js";
import type { Pins } from "../intrinsics/toolchain/pins.js";
import { bindingsFolder, missingBindingPackages } from "../intrinsics/toolchain/routes/prefix.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface ToolStatus {
  name: ToolName;
  /** Absent, like `version`, if the tool was not found. */
  path?: string;
  version?: string;
  pin?: string;
  /** It was found, and has the pinned version. */
  pinned: boolean;
}

export interface ToolchainReport extends Report {
  tools?: ToolStatus[];
}

export interface InstallOptions extends ProjectOptions {
  /** Also install the compilers that prove the bindings. */
  routes?: boolean;
  onCommand?(command: string): void;
}

interface Survey {
  tools: ToolStatus[];
  lacking: { llvm: boolean; ptxas: boolean };
}

/** Says which tools would be used. A missing tool is an answer here, and no failure. */
export function toolchainStatus(project: OpenProject): Promise<ToolchainReport> {
  return runGate("toolchain", async () => {
    const { tools, lacking } = await survey(await pinsOf(project));
    const canInstall = lacking.llvm || (lacking.ptxas && cudaPlatform());
    const notes = canInstall ? ["to get the pinned tools, run: intrinsic-ledger toolchain install"] : [];
    return { ...gateReport("toolchain", summarize(tools), { notes }), tools };
  });
}

/** Gets the pinned tools that are missing. It passes once LLVM is there, because most work needs no ptxas. */
export function installToolchain(project: OpenProject, options: InstallOptions = {}): Promise<ToolchainReport> {
  return runGate("toolchain", async () => {
    const pins = await pinsOf(project);
    let found = await survey(pins);
    const failures: InstallFailure[] = [];
    const wanted = condaPackages(pins, found.lacking);
    if (wanted.length > 0 && findConda()) {
      failures.push(...(await installWithConda(cacheFolder(), wanted, options.onCommand)));
      found = await survey(pins);
    }
    if (found.lacking.llvm && canUseApt()) {
      const failure = await follow(debianRecipe(pins), options.onCommand);
      if (failure) failures.push(failure);
      found = await survey(pins);
    }
    const findings = [...stillLacking(found, pins, failures), ...(options.routes ? await installRoutes(options) : [])];
    return { ...gateReport("toolchain", summarize(found.tools), { findings }), tools: found.tools };
  });
}

function stillLacking({ lacking }: Survey, pins: Pins, failures: readonly InstallFailure[]): Finding[] {
  const excerpt = failures.flatMap((failure) => [`${failure.message}:`, ...(failure.excerpt ?? [])]);
  const conda = spellRecipe(condaRecipe(cacheFolder(), condaPackages(pins, lacking).flat()));
  if (lacking.llvm) {
    const help = `run: ${conda}; or, as root on Debian: ${spellRecipe(debianRecipe(pins))}`;
    return [unverified({ message: `LLVM ${pins.llvm} could not be installed`, excerpt, help })];
  }
  if (!lacking.ptxas) return [];
  const fault = cudaPlatform()
    ? { message: `ptxas ${pins.ptxas} could not be installed`, excerpt, help: `run: ${conda}` }
    : { message: "NVIDIA makes no ptxas for this system", help: "give probe --skip-terminal, which needs only LLVM" };
  return [{ ...unverified(fault), severity: "warning" }];
}

async function installRoutes({ onCommand }: InstallOptions): Promise<Finding[]> {
  const wanted = missingBindingPackages();
  if (wanted.length === 0) return [];
  const failures = findConda()
    ? await installWithConda(bindingsFolder(), wanted, onCommand)
    : [{ message: "micromamba, mamba and conda are all missing" }];
  const help = `run: ${spellRecipe(condaRecipe(bindingsFolder(), missingBindingPackages().flat()))}`;
  return failures.map((failure) => unverified({ ...failure, help }));
}

async function pinsOf(project: OpenProject): Promise<Pins> {
  const { tree, source } = await project.checkout();
  return source.pins(tree);
}

function summarize(tools: readonly ToolStatus[]): string {
  return tools.map(({ name, version }) => `${name} ${version ?? "missing"}`).join(", ");
}

async function survey(pins: Pins): Promise<Survey> {
  const names = ["llc", "llvm-tblgen", "ptxas"] as const;
  const found = await Promise.all(names.map((name) => findTool(name, { pins })));
  const tools = names.map((name, index): ToolStatus => {
    const { path, version, pinned = false } = found[index] ?? {};
    return { name, path, version, pin: pinOf(name, pins), pinned };
  });
  // Installing cannot change a tool that its variable names.
  const lacks = (name: ToolName): boolean =>
    !process.env[toolVariable(name)] && !tools.some((tool) => tool.name === name && tool.pinned);
  return {
    tools,
    lacking: { llvm: lacks("llc") || lacks("llvm-tblgen") || !found[1]?.includeFolder, ptxas: lacks("ptxas") },
  };
}
