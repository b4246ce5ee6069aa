import { type Command, splitUsage } from "../command.js";
import { changeCommands } from "./change.js";
import { checkCommands } from "./check.js";
import { hookCommands } from "./hook.js";
import { lookUpCommands } from "./look-up.js";
import { releaseCommands } from "./release.js";
import { setUpCommands } from "./set-up.js";

/** All that the owner of a table needs, in the order in which they meet it. */
const FOR_TABLES = "scan init audit check-abi-history check accept reconcile hooks list show log diff explain".split(
  " ",
);

const shown = [checkCommands, changeCommands, releaseCommands, lookUpCommands, setUpCommands].flat();
const forTables = FOR_TABLES.flatMap((name) => shown.filter((command) => splitUsage(command).names[0] === name));

const GROUPS = {
  "Guard tables of IDs": forTables,
  "Keep generated files and GPU intrinsics": shown.filter((command) => !forTables.includes(command)),
};

/** In the order of the help. */
export const commands: readonly Command[] = [
  ...Object.entries(GROUPS).flatMap(([group, members]) => members.map((command) => ({ ...command, group }))),
  ...hookCommands.map((command) => ({ ...command, hidden: true })),
];
