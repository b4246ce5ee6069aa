import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { withLf } from "../../../../core/line-ends.js";
import { once } from "../../../../core/memo.js";
import { packagePath } from "../../../../core/package.js";

const HEADING = "# This shard as it was last taken from intrinsic-ledger. `update` merges from it. Do not edit.\n";
const PREAMBLE = /^\ufeff?(?:#:schema .*\r?\n)?/;

/** Where a catalog keeps the shipped version that one of its shards was made from. */
export function originPath(directory: string, family: string): string {
  return posix.join(directory, "origin", `${family}.toml`);
}

export function originText(shard: string): string {
  return HEADING + bodyOf(shard);
}

/** A shard or an origin without what differs from one repository to the next. */
export function bodyOf(text: string): string {
  return withLf(text).replace(PREAMBLE, "").replace(HEADING, "");
}

/** The byte order mark and the line that names the schema, which `bodyOf` leaves out. */
export function preambleOf(text: string): string {
  return PREAMBLE.exec(withLf(text))?.[0] ?? "";
}

/** Release 0.1 recorded no origins, so the package carries its shards, by family. */
export const firstReleaseShards = once((): Readonly<Record<string, string>> => {
  return JSON.parse(brotliDecompressSync(readFileSync(packagePath("assets/origins/0.1.json.br"))).toString());
});

/**
 * What a shard with no recorded origin was made from: the shipped version that has most of its lines. It is a team's
 * own, with a shipped family's name, unless it has half of that version's lines or half of its own lines are from there.
 */
export function guessOrigin(family: string, shard: string, shipped: string): string | undefined {
  const linesOf = (text: string): Set<string> => new Set(text.split("\n").filter((line) => /^[^[#\s]/.test(line)));
  const own = linesOf(shard);
  const older = firstReleaseShards();
  const versions = [...(Object.hasOwn(older, family) ? [bodyOf(older[family] ?? "")] : []), shipped];
  const [best] = versions
    .map((text) => {
      const lines = linesOf(text);
      return { text, size: lines.size, shared: [...own].filter((line) => lines.has(line)).length };
    })
    .sort((a, b) => b.shared - a.shared);
  return best && best.shared * 2 > Math.min(best.size, own.size) ? best.text : undefined;
}

export function ownFamilyNote(family: string, path: string): string {
  return (
    `${path} is your own, and the package ships another family of that name. To have both, rename your shard and its ` +
    `evidence, which moves no ID, and run: intrinsic-ledger init --family ${family}`
  );
}
