import type { Command } from "../command.js";

export const manualCommands: readonly Command[] = [];
