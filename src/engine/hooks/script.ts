import { shellWord } from "../../core/shell.js";
import { block, findBlock, withBlock, withoutBlock } from "./block.js";
import { forShell } from "./files.js";
import type { HookLocation, HookName } from "./location.js";
import { lookupLines } from "./lookup.js";

/** A hook that was there before ours is kept beside it, under this suffix. */
export const KEPT = ".before-intrinsic-ledger";

const WRAPPER = "#!/bin/sh\n# Written by `intrinsic-ledger hooks install`.";
const MISSING = "intrinsic-ledger is missing: install it, then run: intrinsic-ledger hooks install";

const readsRefs = (hook: HookName): boolean => hook === "pre-push" || hook === "pre-receive";

/**
 * Runs a command, and ends the hook if it fails. The refs that Git sends are left to be read again by what comes next.
 */
function running(command: string, hook: HookName): string[] {
  if (!readsRefs(hook)) return [`${command} || exit`];
  return [
    "ledger_refs=$(command -p cat)",
    `{ [ -z "$ledger_refs" ] || printf '%s\\n' "$ledger_refs"; } | ${command} || exit`,
    '[ -z "$ledger_refs" ] || exec <<END',
    "$ledger_refs",
    "END",
  ];
}

/** The command with which our lines run the gate. */
export function gateCommand(location: HookLocation, hook: HookName): string {
  const words = [...location.flags.map(shellWord), ...(hook === "pre-push" ? ['-- "$@"'] : [])];
  return [`/bin/sh "$ledger_hooks/${hook}"`, ...words].join(" ");
}

function gateBlock(location: HookLocation, hook: HookName, places: readonly string[]): string {
  return block(location.folder, [
    ...lookupLines(places, hook),
    `ledger_find || { echo "${MISSING}" >&2; exit 2; }`,
    ...running(gateCommand(location, hook), hook),
  ]);
}

/** The hook's path as Git knows it, which differs from `$0` once a hook manager has renamed our file. */
const ownPath = (hook: HookName): string => `\${0%${hook}*}${hook}`;

/** A hook of ours. It first runs the one that it replaced, which may change what is staged. */
export function wrapper(hook: HookName, kept: string | undefined): string {
  if (kept === undefined) return `${WRAPPER}\n`;
  const path = `"${ownPath(hook)}${KEPT}"`;
  // A script that serves several hooks goes by its own name, so it is read by a shell that has that name.
  const shell = /basename|\$\{0##/.test(kept) && /^#!(\S*\/(?:env +)?(?:ba|da|k)?sh(?: +-\w+)?) *\n/.exec(kept)?.[1];
  const call = shell ? `${shell} -c '. "$0${KEPT}"' "${ownPath(hook)}" "$@"` : `${path} "$@"`;
  const lines = [`${WRAPPER} The hook that was here runs first.`, `if [ -x ${path} ]; then`, ...running(call, hook)];
  return `${lines.join("\n")}\nfi\n`;
}

export function isWrapper(script: string | undefined): script is string {
  return script?.startsWith(WRAPPER) ?? false;
}

/** Passes a hook on to the folder outside the repository where it lives. */
export function forwarder(target: string): string {
  const word = shellWord(forShell(target));
  return `#!/bin/sh\n[ ! -x ${word} ] || exec ${word} "$@"\n`;
}

const LEAVES = /^(?:exec\s+[^\s\d<>]|exit\b)/m;

/** A script with the gate in it: last, after any formatter; or first, if an earlier command could eat its input. */
export function withGate(script: string, location: HookLocation, hook: HookName, places: readonly string[]): string {
  if (leavesEarly(script, location)) return withGate(withoutBlock(script, location.folder), location, hook, places);
  const leaves = script.search(LEAVES);
  const last = leaves === -1 ? script.length : leaves;
  const first = /^(?:#!.*\n)?(?:\..*husky\.sh.*\n)?/.exec(script)?.[0].length;
  const at = readsRefs(hook) && !isWrapper(script) ? first : last;
  return withBlock(script, location.folder, gateBlock(location, hook, places), at);
}

/** Whether the script ends before it comes to our block. */
export function leavesEarly(script: string, location: HookLocation): boolean {
  return LEAVES.test(findBlock(script, location.folder)?.[0] ?? "");
}
