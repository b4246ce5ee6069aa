import type { Tool } from "../find.js";
import { type Compiler, runSteps } from "./compiler.js";
import { builtDriver, describeLibrary, findLibrary } from "./library.js";

/** NVRTC, with no include folder but the header's. Like nvcc, it always writes its own newest PTX version. */
export async function nvrtcCompiler(): Promise<Compiler> {
  const library = findLibrary("nvrtc");
  const driver = await builtDriver("nvrtc");
  const [version = "", ...targets] = (await describeLibrary("nvrtc", library, driver)).split("\n");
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
