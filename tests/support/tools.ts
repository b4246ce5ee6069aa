import { findTool } from "../../src/toolchain/find.js";

/** The tool if its pinned version is installed. For `test.skipIf(lacks(…))`. */
export async function pinnedTool(name: Parameters<typeof findTool>[0]) {
  const tool = await findTool(name);
  return tool?.pinned ? tool : undefined;
}

export const [llc, ptxas] = await Promise.all([pinnedTool("llc"), pinnedTool("ptxas")]);
