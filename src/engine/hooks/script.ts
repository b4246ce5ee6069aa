import { shellWord } from "../../core/shell.js";
import { block, findBlock, withBlock, withoutBlock } from "./block.js";
import { type HookLocation, type HookName, sharedScripts } from "./location.js";

/** A hook that was there before ours is kept beside it, under this suffix. */
export const KEPT = ".before-intrinsic-ledger";

const WRAPPER = "#!/bin/sh\n# Written by `intrinsic-ledger hooks install`.";

const readsRefs = (hook: string): boolean => hook === "pre-push" || hook === "pre-receive";

/** Runs a command on the refs that Git sends, and leaves them to be read again by whatever comes next. */
function sharingRefs(command: string): string[] {
  return [
    "ledger_refs=$(command -p cat)",
    `{ [ -z "$ledger_refs" ] || printf '%s\\n' "$ledger_refs"; } | ${command} || exit`,
    '[ -z "$ledger_refs" ] || exec <<END',
    "$ledger_refs",
    "END",
  ];
}

/** The lines that call our script. They may be committed, so they name no path of this machine. */
function gateBlock(location: HookLocation, hook: HookName): string {
  const shared = sharedScripts(location);
  const recorded = "ledger_hooks=$(git config --get intrinsic-ledger.hooks) || :";
  const found = `[ -f "$ledger_hooks/${hook}" ]`;
  const words = [...location.flags.map(shellWord), ...(hook === "pre-push" ? ['-- "$@"'] : [])];
  const call = [`/bin/sh "$ledger_hooks/${hook}"`, ...words].join(" ");
  return block(location.folder, [
    ...(shared ? [`ledger_hooks=${shellWord(`./${shared}`)}`, `${found} || ${recorded}`] : [recorded]),
    `${found} || { echo "intrinsic-ledger is missing: install it, then run: intrinsic-ledger hooks install" >&2; exit 2; }`,
    ...(readsRefs(hook) ? sharingRefs(call) : [`${call} || exit`]),
  ]);
}

/** A hook of ours. It first runs the one that it replaced, which may change what is staged. */
export function wrapper(hook: HookName, kept: string | undefined): string {
  if (kept === undefined) return `${WRAPPER}\n`;
  // A script that serves several hooks goes by its own name, so it is read by a shell that has that name.
  const shell = /basename|\$\{0##/.test(kept) && /^#!(\S*\/(?:env +)?(?:ba|da|k)?sh(?: +-\w+)?) *\n/.exec(kept)?.[1];
  const call = shell ? `${shell} -c '. "$0${KEPT}"' "$0" "$@"` : `"$0${KEPT}" "$@"`;
  const lines = readsRefs(hook) ? sharingRefs(call) : [`${call} || exit`];
  return [`${WRAPPER} The hook that was here runs first.`, `if [ -x "$0${KEPT}" ]; then`, ...lines, "fi\n"].join("\n");
}

export function isWrapper(script: string | undefined): script is string {
  return script?.startsWith(WRAPPER) ?? false;
}

/** Passes a hook on to the folder outside the repository where it lives. */
export function forwarder(target: string): string {
  return `#!/bin/sh\n[ ! -x ${shellWord(target)} ] || exec ${shellWord(target)} "$@"\n`;
}

const LEAVES = /^(?:exec\s+[^\s\d<>]|exit\b)/m;

/** A script with the gate in it: last, after any formatter; or first, if an earlier command could eat its input. */
export function withGate(script: string, location: HookLocation, hook: HookName, isOurs = false): string {
  if (leavesEarly(script, location)) return withGate(withoutBlock(script, location.folder), location, hook, isOurs);
  const leaves = script.search(LEAVES);
  const preamble = /^(?:#!.*\n)?(?:\..*husky\.sh.*\n)?/.exec(script)?.[0].length;
  const at = readsRefs(hook) && !isOurs ? preamble : leaves === -1 ? undefined : leaves;
  return withBlock(script, location.folder, gateBlock(location, hook), at);
}

/** Whether the script ends before it comes to our block. */
export function leavesEarly(script: string, location: HookLocation): boolean {
  return LEAVES.test(findBlock(script, location.folder)?.[0] ?? "");
}
