import type { Command } from "../command.js";

export const catalogCommands: readonly Command[] = [];
