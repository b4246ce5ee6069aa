import type { Command } from "../command.js";

export const historyCommands: readonly Command[] = [];
