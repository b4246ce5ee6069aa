import { memoize } from "../../core/memo.js";
import { plural } from "../../core/text.js";
import { namesOf } from "../ledger/model.js";
import { tablesOf } from "../ledger/row-index.js";
import { type Suspect, weigh } from "./evidence.js";
import { commitsOf } from "./habits.js";

/** A file that may hold stable IDs. */
export interface ScannedFile {
  path: string;
  tables: number;
  rows: number;
  /** How many commits broke an ID, among the `versions` that were read. */
  breaks: number;
  versions: number;
  /** Whether `init --scan` would guard it. */
  recommended: boolean;
  why: string;
}

export const LACKING = "this clone lacks one of its old versions (git fsck finds it), so it cannot be guarded here";

/** More files than this make a policy that nobody reads. */
const MOST_RECOMMENDED = 10;

/** `ranked` has the likeliest first. A generated table gives way to its source, which then takes its place. */
export function describeSuspects(ranked: readonly Suspect[]): ScannedFile[] {
  const originals = new Map(ranked.map((suspect) => [suspect, originalOf(suspect, ranked)]));
  const ordered = [...new Set(ranked.flatMap((suspect) => [originals.get(suspect) ?? suspect, suspect]))];
  const likely = ranked.filter((suspect) => weigh(suspect).recommended);
  // Where many headers each have a few written values, that is the project's style, and no sign.
  const small = likely.filter(({ rows, signs }) => rows.length < 12 && !signs.isSchema && !signs.promise);
  const wanted = new Set(
    likely.filter((suspect) => small.length <= 3 || !small.includes(suspect)).map((own) => originals.get(own) ?? own),
  );
  const recommended = ordered
    .filter((suspect) => wanted.has(suspect) && !originals.get(suspect) && !suspect.growth?.isLacking)
    .slice(0, MOST_RECOMMENDED);
  return ordered.map((suspect) => {
    const { file, rows, growth, isListed } = suspect;
    return {
      path: file.path,
      tables: tablesOf(rows).size,
      rows: rows.length,
      breaks: commitsOf(growth?.steps.filter(({ moved, reuses }) => reuses || moved.length > 0) ?? []),
      versions: growth?.versionsRead ?? 1,
      recommended: isListed || recommended.includes(suspect),
      why: reasonsFor(suspect, originals.get(suspect)).join("; "),
    };
  });
}

function reasonsFor(suspect: Suspect, original: Suspect | undefined): string[] {
  const { isGenerated, growth, file } = suspect;
  const { reasons } = weigh(suspect);
  const kinship = isGenerated ? "it is generated, and its source is" : "most of its rows are also in";
  const read = growth
    ? `only its newest ${plural(growth.versionsRead, "version")} were read`
    : "its history was not read";
  return [
    original ? `${kinship} ${original.file.path}` : isGenerated ? "it is generated" : [],
    reasons.length > 0 ? reasons : "it has tables, and nothing says that their IDs are stable",
    growth?.isLacking ? LACKING : [],
    growth?.isWhole ? [] : `${read} (\`scan ${file.path}\` reads all)`,
  ].flat();
}

/** A row by its ID and the end of its name, since a generator may add a prefix. */
const keysOf = memoize(
  ({ rows }: Suspect) =>
    new Set(
      rows.flatMap((row) =>
        namesOf(row).map((name) => `${name.replaceAll("_", "").toLowerCase().slice(-6)} ${row.abiId}`),
      ),
    ),
);

/** The file that people write and that a generated one has its rows from; or a likelier one, of which this is a copy. */
function originalOf(suspect: Suspect, ranked: readonly Suspect[]): Suspect | undefined {
  const own = keysOf(suspect);
  const shared = (other: Suspect): number => [...own].filter((key) => keysOf(other).has(key)).length;
  const isSource = (other: Suspect): boolean =>
    !other.isGenerated && shared(other) * 2 > Math.max(own.size / 2, Math.min(own.size, keysOf(other).size));
  if (suspect.isGenerated) return ranked.find(isSource);
  // Two versions of a schema are two contracts.
  if (suspect.isListed || suspect.signs.isSchema || own.size < 20) return undefined;
  return ranked
    .slice(0, ranked.indexOf(suspect))
    .find((other) => !other.isGenerated && shared(other) * 4 > own.size * 3);
}
