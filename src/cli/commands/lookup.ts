import type { Command } from "../command.js";

export const lookupCommands: readonly Command[] = [];
