// Whose a file is: the project's own, another project's, a test's or a generator's.
import { posix } from "node:path";
import { loadPicomatch } from "../../core/libraries.js";
import type { Snapshot } from "../../core/snapshot.js";
import { rawText } from "../../core/text.js";

const VENDORED =
  /(^|\/)(third[-_]?party|3rd[-_]?party|vendor(ed)?|extern(als?)?|deps|node_modules|submodules|\.\w+)\//i;
const TESTS =
  /(^|\/)((unit|e2e|integration)?[-_]?test(s|ing|data|cases|suite)?|\w+[-_]tests?|__tests__|fixtures?|examples?|samples?|demos?|bench(es|marks?)?)\/|(^|\/)test[-_][^/]*$|[-_.](unit)?(tests?|spec)\.(?!json|ya?ml|xml|toml)\w+$/i;

/** What `.gitattributes` marks with `linguist-vendored` and `linguist-generated`. */
export interface Marks {
  isVendored(path: string): boolean;
  isGenerated(path: string): boolean;
}

export async function marksIn(snapshot: Snapshot, paths: readonly string[]): Promise<Marks> {
  const rules: { matches(path: string): boolean; words: string[] }[] = [];
  // A deeper file, and a later line, has the last word.
  for (const file of paths
    .filter((path) => posix.basename(path) === ".gitattributes")
    .sort((a, b) => a.length - b.length)) {
    for (const line of rawText((await snapshot.read(file)) ?? new Uint8Array()).split(/\r?\n/)) {
      const [pattern = "", ...words] = line.trim().split(/\s+/);
      if (!line.includes("linguist-") || pattern.startsWith("#")) continue;
      const glob = posix.join(posix.dirname(file), pattern.includes("/") ? pattern : `**/${pattern}`);
      rules.push({ matches: loadPicomatch()(glob, { dot: true }), words });
    }
  }
  const isSet = (name: string) => (path: string) => {
    const word = rules
      .flatMap(({ matches, words }) => (matches(path) ? words : []))
      .findLast((own) => own.includes(name));
    return word === name || word === `${name}=true`;
  };
  return { isVendored: isSet("linguist-vendored"), isGenerated: isSet("linguist-generated") };
}

export function isOwnCode(path: string, marks: Marks): boolean {
  return !VENDORED.test(path) && !TESTS.test(path) && !marks.isVendored(path);
}

export function isNamedGenerated(path: string): boolean {
  return /(^|[/_.-])(auto)?generated[/_.-]|[._]pb2?\.\w+$/i.test(path);
}
