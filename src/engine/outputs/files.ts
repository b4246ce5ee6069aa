import { posix } from "node:path";
import { withLf } from "../../core/line-ends.js";
import { byText, memoize } from "../../core/memo.js";
import { isWithin, type Snapshot } from "../../core/snapshot.js";
import { roleOf } from "../policy/generators.js";
import { outermost, rootsOf } from "../policy/path-index.js";
import { type Generator, POLICY_PATH, type Policy } from "../policy/policy.js";
import { hasBanner, takesBanner } from "./banner.js";

const LEADING_COMMENTS = /^(?:\s+|\/\*[\s\S]*?\*\/|<!--[\s\S]*?-->|(?:\/\/|;|#|--|\.\. ).*)*/;

/** What editors and merge tools leave beside a file. It has the banner, and is no output. */
const BACKUP = /(?:~|#|\.(?:bak|old|orig|rej|save|sw.|tmp))$/;

/** Tells generated files from the others. */
export interface OutputFiles {
  /** The files and folders in which outputs may lie. */
  roots: readonly string[];
  /** Whether files that people write may lie there too. */
  sharesFolders: boolean;
  /** Whether a file at this path could be an output. Its content decides. */
  mayBeOutput(path: string): boolean;
  isOutput(path: string, bytes: Uint8Array): boolean;
}

/** The files that open with our banner. */
export function bannerFiles({ outputs, emitters }: Policy): OutputFiles {
  const roots = outermost([
    outputs.directory,
    ...Object.values(outputs.directories),
    ...emitters.map(({ directory }) => directory),
  ]);
  // A repository's own emitter may write any language, and its files must be found after it has gone too.
  const isInAnyLanguage = (path: string): boolean =>
    !BACKUP.test(path) && [outputs, ...emitters].some(({ directory }) => isWithin(path, directory));
  const mayBeOutput = (path: string): boolean =>
    roots.some((root) => isWithin(path, root)) && (takesBanner(path) || isInAnyLanguage(path));
  return {
    roots,
    sharesFolders: false,
    mayBeOutput,
    isOutput: (path, bytes) => mayBeOutput(path) && hasBanner(headOf(bytes)),
  };
}

/** A generator's outputs. If it has a marker, those are the files that have it, and those that it names one by one. */
export const generatorFiles = memoize((generator: Generator): OutputFiles => {
  const { outputs, unmarked, marker } = generator;
  // A check asks this of thousands of files, for each commit that it holds them against.
  const mayBeOutput = byText((path) => path !== POLICY_PATH && roleOf(path, generator) === "output");
  const named = new Set([...outputs, ...unmarked]);
  const isOutput = (path: string, bytes: Uint8Array): boolean =>
    mayBeOutput(path) && (!marker || named.has(path) || leadingComment(bytes).includes(marker));
  return { roots: rootsOf([...named]), sharesFolders: true, mayBeOutput, isOutput };
});

/** A catalog's outputs, together with those of the policy's other generators. */
export function withGeneratedFiles(ofCatalog: OutputFiles, { generators }: Policy): OutputFiles {
  const all = [ofCatalog, ...generators.map(generatorFiles)];
  return {
    roots: outermost(all.flatMap(({ roots }) => roots)),
    sharesFolders: all.some(({ sharesFolders }) => sharesFolders),
    mayBeOutput: (path) => all.some((files) => files.mayBeOutput(path)),
    isOutput: (path, bytes) => all.some((files) => files.isOutput(path, bytes)),
  };
}

/** Every output that a snapshot has, with its content. */
export async function readAllOutputs(snapshot: Snapshot, files: OutputFiles): Promise<Map<string, Uint8Array>> {
  return readOutputs(snapshot, await outputCandidates(snapshot, files), files);
}

export async function outputCandidates(snapshot: Snapshot, files: OutputFiles): Promise<string[]> {
  return (await sourceFiles(snapshot, files.roots)).filter(files.mayBeOutput);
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
  files: OutputFiles,
): Promise<Map<string, Uint8Array>> {
  const found = await Promise.all(
    paths.map(async (path): Promise<[string, Uint8Array][]> => {
      const bytes = await snapshot.read(path);
      return bytes && files.isOutput(path, bytes) ? [[path, bytes]] : [];
    }),
  );
  return new Map(found.flat());
}

function headOf(bytes: Uint8Array): string {
  return withLf(bytes.subarray(0, 4096));
}

export const leadingComment = memoize((bytes: Uint8Array): string => LEADING_COMMENTS.exec(headOf(bytes))?.[0] ?? "");
