import type { Command } from "../command.js";

export const hooksCommands: readonly Command[] = [];
