import { posix } from "node:path";
import { withLf } from "../../core/line-ends.js";
import { byText, detached, memoize } from "../../core/memo.js";
import type { Snapshot } from "../../core/snapshot.js";
import { filesAt } from "../ledger/paths.js";
import type { LedgerFile } from "../ledger/table.js";
import { languageOf } from "./extensions.js";

export interface SourceFile {
  path: string;
  text: string;
}

/** The file of the repository that one names in an `#include`, an `include` or an `import`, if there is one. */
export type FindInclude = (name: string, from: string) => SourceFile | undefined;

export const NO_INCLUDES: FindInclude = () => undefined;

/** Past this many, a value that needs one more is held by its text. */
const MOST_FILES = 200;
const MOST_LINKS = 8;
const CODE = /\.(c|cc|cpp|cxx)$/;
/** It starts with the word and then looks back, which is twice as quick as trying each line's start. */
const INCLUDE =
  /i(?:nclude|mport)(?<=^[ \t]*(?:#[ \t]*)?(?:include|import))(?:[ \t]+(?:public|weak))?[ \t]*(["<][^">\n]+[">])/gm;
export const STANDARD_HEADER = /^<(\w+|(std\w+|inttypes|limits|string|assert|errno|math|float|time)\.h)>$/;

export interface Includes {
  files: readonly SourceFile[];
  find: FindInclude;
}

/** The versions of a file mostly include the same texts. Each then stays one object, with all that was made of it. */
function sourceOf(path: string, bytes: Uint8Array, earlier?: Includes): SourceFile {
  const text = withLf(bytes).replace(/^\ufeff/, "");
  return earlier?.files.find((file) => file.path === path && file.text === text) ?? { path, text };
}

const namesIn = memoize(({ text }: SourceFile) =>
  [...text.matchAll(INCLUDE)].flatMap(([, written = ""]) =>
    STANDARD_HEADER.test(written) ? [] : detached(written.slice(1, -1)),
  ),
);

/** Every file that one may include, through any others and under any `#if`. */
export async function includesOf(
  snapshot: Pick<Snapshot, "read" | "isLink">,
  path: string,
  bytes: Uint8Array,
  earlier?: Includes,
): Promise<Includes> {
  const keyOf = (name: string, from: string): string => `${posix.dirname(from)}\n${name}`;
  const files = new Map([[path, sourceOf(path, bytes)]]);
  const found = new Map<string, SourceFile | undefined>();
  const locate = async (key: string) => {
    const contents = await Promise.all(placesOf(key).map((place) => readThroughLinks(snapshot, place)));
    const at = contents.findIndex(Boolean);
    return { key, place: placesOf(key)[at] ?? "", content: contents[at] };
  };
  for (const from of files.values()) {
    if (files.size > MOST_FILES) break;
    // A header that brings in its library's code, for a build in one piece, takes no values from it.
    const names = namesIn(from).filter((name) => !CODE.test(name) || CODE.test(from.path));
    const keys = new Set(names.map((name) => keyOf(name, from.path)).filter((key) => !found.has(key)));
    for (const { key, place, content } of await Promise.all([...keys].map(locate))) {
      if (content && !files.has(place) && files.size <= MOST_FILES) files.set(place, sourceOf(place, content, earlier));
      found.set(key, files.get(place));
    }
  }
  return { files: [...files.values()].slice(1), find: (name, from) => found.get(keyOf(name, from)) };
}

/** On disk a link is followed, so it must be in a commit too. No target's name has a line break, as source text does. */
async function readThroughLinks(
  snapshot: Pick<Snapshot, "read" | "isLink">,
  path: string,
  linksLeft = MOST_LINKS,
): Promise<Uint8Array | undefined> {
  const bytes = await snapshot.read(path);
  if (!bytes || bytes.includes(10) || !(await snapshot.isLink?.(path))) return bytes;
  const name = Buffer.from(bytes).toString();
  const target = posix.isAbsolute(name) ? name : posix.join(posix.dirname(path), name);
  return linksLeft > 0 && isInProject(target) ? readThroughLinks(snapshot, target, linksLeft - 1) : undefined;
}

function isInProject(path: string): boolean {
  return !/^\/|(^|\/)\.(\.|git)(\/|$)|[\\\0]/i.test(path);
}

/** No build says where to look, so `b.h` from `src/a.h` may be `src/b.h`, `b.h`, `src/include/b.h` or `include/b.h`. */
const placesOf = byText((key): string[] => {
  const [from, name] = [key.slice(0, key.lastIndexOf("\n")), key.slice(key.lastIndexOf("\n") + 1)];
  const steps = from === "." ? [] : from.split("/");
  const folders = [...steps, ""].map((_, up) => steps.slice(0, steps.length - up).join("/"));
  const places = [...folders, ...folders.map((folder) => posix.join(folder, "include"))].map((folder) =>
    posix.join(folder, name),
  );
  return [...new Set(places)].filter(isInProject);
});

/** The other paths on which a ledger's IDs may depend. A file that comes to be at one of them may hide another. */
export async function includedPaths({ path, spec }: LedgerFile, snapshot: Snapshot): Promise<string[]> {
  if (!spec || !["c", "flatbuffers", "proto", "tablegen"].includes(languageOf(spec, path))) return [];
  const paths = new Set<string>();
  const read = byText((place) => paths.add(place) && snapshot.read(place));
  for (const file of await filesAt(snapshot, path)) {
    const bytes = await snapshot.read(file);
    if (bytes) await includesOf({ read, isLink: snapshot.isLink }, file, bytes);
  }
  return [...paths];
}
