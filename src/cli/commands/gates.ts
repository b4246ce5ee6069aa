import type { Command } from "../command.js";

export const gatesCommands: readonly Command[] = [];
