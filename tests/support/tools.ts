import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { findTool } from "../../src/intrinsics/toolchain/find.js";

/** The tool if its pinned version is installed. For `test.skipIf(lacks(…))`. */
export async function pinnedTool(name: Parameters<typeof findTool>[0]) {
  const tool = await findTool(name);
  return tool?.pinned ? tool : undefined;
}

export const [llc, ptxas] = await Promise.all([pinnedTool("llc"), pinnedTool("ptxas")]);

/** Writes a shell script that stands in for a tool, and returns its path. */
export function script(path: string, body: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

/** The real llc, but that it runs `command` in its place when the module holds `text`. */
export function faultyLlc(path: string, text: string, command: string) {
  return script(
    path,
    `input=$(cat)\ncase "$input" in *${text}*) ${command};; esac\nprintf '%s\\n' "$input" | '${llc?.path}' "$@"`,
  );
}

/** Whether a program is on `PATH`. For `test.skipIf(lacks(…))`. */
export const hasProgram = (name: string) => spawnSync(name, ["--version"]).error === undefined;
