import type { Command } from "../command.js";
import { changeCommands } from "./change.js";
import { checkCommands } from "./check.js";
import { hookCommands } from "./hook.js";
import { lookUpCommands } from "./look-up.js";
import { releaseCommands } from "./release.js";
import { setUpCommands } from "./set-up.js";

const GROUPS = {
  Check: checkCommands,
  Change: changeCommands,
  Release: releaseCommands,
  "Look up": lookUpCommands,
  "Set up": setUpCommands,
};

/** In the order of the help. */
export const commands: readonly Command[] = [
  ...Object.entries(GROUPS).flatMap(([group, members]) => members.map((command) => ({ ...command, group }))),
  ...hookCommands.map((command) => ({ ...command, hidden: true })),
];
