import type { Command } from "../command.js";
import { catalogCommands } from "./catalog.js";
import { gatesCommands } from "./gates.js";
import { historyCommands } from "./history.js";
import { hooksCommands } from "./hooks.js";
import { lookupCommands } from "./lookup.js";
import { manualCommands } from "./manual.js";
import { proofsCommands } from "./proofs.js";

/** In the order of the help. */
export const commands: readonly Command[] = [
  ...gatesCommands,
  ...historyCommands,
  ...proofsCommands,
  ...catalogCommands,
  ...hooksCommands,
  ...lookupCommands,
  ...manualCommands,
];
