import { posix } from "node:path";
import { isWithin, type Snapshot } from "../../core/snapshot.js";
import { rawText } from "../../core/text.js";
import type { Policy } from "../policy/policy.js";
import { isInput, outputRoots } from "../policy/resolve.js";
import { hasBanner, takesBanner } from "./banner.js";

const LEADING_COMMENTS = /^(?:\s+|\/\*[\s\S]*?\*\/|<!--[\s\S]*?-->|(?:\/\/|;|#|--|\.\. ).*)*/;

/** Whether a file at this path could be an output. Its content decides. */
export function mayBeOutput(path: string, policy: Policy): boolean {
  return (
    outputRoots(policy).some((root) => isWithin(path, root)) &&
    (policy.generator ? !isInput(path, policy) : takesBanner(path))
  );
}

/** Whether this file says that the policy's generator wrote it. */
export function isOutput(path: string, bytes: Uint8Array, policy: Policy): boolean {
  if (!mayBeOutput(path, policy)) return false;
  const { generator } = policy;
  if (!generator) return hasBanner(headOf(bytes));
  return generator.unmarked.includes(path) || leadingComment(headOf(bytes)).includes(generator.marker);
}

export async function outputCandidates(snapshot: Snapshot, policy: Policy): Promise<string[]> {
  return (await sourceFiles(snapshot, outputRoots(policy))).filter((path) => mayBeOutput(path, policy));
}

/** The files below `roots`, but for those in a build folder or in `node_modules`, which hold copies. */
export async function sourceFiles(snapshot: Snapshot, roots: readonly string[]): Promise<string[]> {
  const listings = await Promise.all(
    roots.map(async (root) => {
      const paths = await snapshot.list(root);
      const caches = paths.filter((path) => path.endsWith("/CACHEDIR.TAG")).map((path) => posix.dirname(path));
      return paths.filter(
        (path) =>
          !`/${path.slice(root.length)}`.includes("/node_modules/") && !caches.some((cache) => isWithin(path, cache)),
      );
    }),
  );
  return [...new Set(listings.flat())];
}

/** The outputs among `paths`, with their content. */
export async function readOutputs(
  snapshot: Snapshot,
  paths: readonly string[],
  policy: Policy,
): Promise<Map<string, Uint8Array>> {
  const found = await Promise.all(
    paths.map(async (path): Promise<[string, Uint8Array][]> => {
      const bytes = await snapshot.read(path);
      return bytes && isOutput(path, bytes, policy) ? [[path, bytes]] : [];
    }),
  );
  return new Map(found.flat());
}

/** An output as text, with LF line ends: a checkout may have given it others. */
export function outputText(bytes: Uint8Array): string {
  const text = rawText(bytes);
  return text.includes("\r") ? text.replaceAll("\r\n", "\n") : text;
}

/** Whether two files are the same but for their line ends. */
export function sameText(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a && b ? Buffer.compare(a, b) === 0 || outputText(a) === outputText(b) : a === b;
}

export function headOf(bytes: Uint8Array): string {
  return outputText(bytes.subarray(0, 4096));
}

export function leadingComment(text: string): string {
  return LEADING_COMMENTS.exec(text)?.[0] ?? "";
}
