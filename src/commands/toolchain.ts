import type { Finding } from "../core/finding.js";
import { gateReport, type Report, runGate, unverified } from "../core/report.js";
import { cacheFolder, findTool, pinOf, type ToolName, toolVariable } from "../intrinsics/toolchain/find.js";
import { condaPackages, condaRecipe, debianRecipe, follow, spellRecipe } from "../intrinsics/toolchain/install.js";
import type { Pins } from "../intrinsics/toolchain/pins.js";
import { BINDING_PACKAGES, bindingsFolder, hasBindingPackages } from "../intrinsics/toolchain/routes/prefix.js";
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
    const notes =
      lacking.llvm || lacking.ptxas ? ["to get the pinned tools, run: intrinsic-ledger toolchain install"] : [];
    return { ...gateReport("toolchain", summarize(tools), { notes }), tools };
  });
}

/** Gets the pinned tools that are missing. It passes once LLVM is there, because most work needs no ptxas. */
export function installToolchain(project: OpenProject, options: InstallOptions = {}): Promise<ToolchainReport> {
  return runGate("toolchain", async () => {
    const pins = await pinsOf(project);
    let found = await survey(pins);
    const conda = condaRecipe(cacheFolder(), condaPackages(pins, found.lacking));
    const debian = debianRecipe(pins);
    const failures = [];
    if ((found.lacking.llvm || found.lacking.ptxas) && conda.available) {
      failures.push(await follow(conda, options.onCommand));
      found = await survey(pins);
    }
    if (found.lacking.llvm && debian.available) {
      failures.push(await follow(debian, options.onCommand));
      found = await survey(pins);
    }

    const excerpt = failures.flatMap((failure) => (failure ? [`${failure.message}:`, ...(failure.excerpt ?? [])] : []));
    const findings: Finding[] = [];
    if (found.lacking.llvm) {
      const help = `run: ${spellRecipe(conda)}; or, as root on Debian: ${spellRecipe(debian)}`;
      findings.push(unverified({ message: `LLVM ${pins.llvm} could not be installed`, excerpt, help }));
    } else if (found.lacking.ptxas) {
      const help = `run: ${spellRecipe(condaRecipe(cacheFolder(), condaPackages(pins, found.lacking)))}`;
      findings.push({
        ...unverified({ message: `ptxas ${pins.ptxas} could not be installed`, excerpt, help }),
        severity: "warning",
      });
    }
    if (options.routes) findings.push(...(await installRoutes(options)));
    return { ...gateReport("toolchain", summarize(found.tools), { findings }), tools: found.tools };
  });
}

async function installRoutes({ onCommand }: InstallOptions): Promise<Finding[]> {
  if (hasBindingPackages()) return [];
  const recipe = condaRecipe(bindingsFolder(), BINDING_PACKAGES);
  const failure = recipe.available
    ? await follow(recipe, onCommand)
    : { message: "micromamba, mamba and conda are all missing" };
  return failure ? [unverified({ ...failure, help: `run: ${spellRecipe(recipe)}` })] : [];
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
