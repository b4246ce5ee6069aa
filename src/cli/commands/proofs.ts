import type { Command } from "../command.js";

export const proofsCommands: readonly Command[] = [];
