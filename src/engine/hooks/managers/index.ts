import { lefthook } from "./lefthook.js";
import type { Manager } from "./manager.js";
import { preCommit, prek } from "./pre-commit.js";

export const MANAGERS: readonly Manager[] = [lefthook, preCommit, prek];

/** The hook manager that wrote a script, and that may write it again. */
export function managerOf(script: string | undefined): Manager | undefined {
  return MANAGERS.find(({ signature }) => signature.test(script ?? ""));
}
