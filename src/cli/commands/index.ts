import { type Command, splitUsage } from "../command.js";
import { catalogCommands } from "./catalog.js";
import { gatesCommands } from "./gates.js";
import { historyCommands } from "./history.js";
import { hooksCommands } from "./hooks.js";
import { lookupCommands } from "./lookup.js";
import { manualCommands } from "./manual.js";
import { proofsCommands } from "./proofs.js";

const GROUPS = {
  Check: ["check-intrinsics", "check", "probe", "check-abi-history", "audit"],
  Change: ["add", "sync", "assign", "generate", "retire", "reconcile", "extract"],
  "Look up": ["list", "show", "log", "diff", "coverage", "explain", "manual"],
  "Set up": ["init", "hooks", "toolchain"],
};

const all = [
  ...gatesCommands,
  ...historyCommands,
  ...proofsCommands,
  ...catalogCommands,
  ...hooksCommands,
  ...lookupCommands,
  ...manualCommands,
];

/** In the order of the help. */
export const commands: readonly Command[] = [
  ...Object.entries(GROUPS).flatMap(([group, names]) =>
    names.flatMap((name) => named(name).map((command) => ({ ...command, group }))),
  ),
  ...all.filter((command) => !Object.values(GROUPS).flat().includes(firstName(command))),
];

function named(name: string): Command[] {
  return all.filter((command) => firstName(command) === name);
}

function firstName(command: Command): string {
  return splitUsage(command).names[0] as string;
}
