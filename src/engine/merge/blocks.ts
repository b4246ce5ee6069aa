import { byText, memoize } from "../../core/memo.js";
import { countBelow } from "../readers/layout.js";
import { Conflict } from "./model.js";
import { COMMENT } from "./pieces.js";
import type { KeptRow } from "./rows.js";
import { type Entry, inTable, type Version, type Versions, withoutLayout } from "./versions.js";

/** Comments and strings are matched only to be passed over. */
const BOUNDS = new RegExp(String.raw`#[ \t]*(?:if|el|endif).*|${COMMENT}|"(?:[^"\\\n]|\\.)*"|'\\?.'|[{}]`, "g");

/** Each offset at which a block opens or closes, with the heads of those that are then open, as `oneof kind` or `#ifdef X`. */
const blocksOf = memoize(({ text }: Version) => {
  const [braces, conditions]: [string[], string[]] = [[], []];
  const lineBefore = (end: number): string =>
    text
      .slice(Math.max(0, end - 200), end)
      .trimEnd()
      .split(/[\n{};]/)
      .at(-1) ?? "";
  return [...text.matchAll(BOUNDS)].flatMap(({ 0: bound, index }) => {
    if (!/^(?:[{}]|#\s*(?:if|el|endif))/.test(bound)) return [];
    const open = bound[0] === "#" ? conditions : braces;
    if (/^(?:}|#\s*e)/.test(bound)) open.pop();
    if (!/^(?:}|#\s*endif)/.test(bound)) open.push(withoutLayout(bound === "{" ? lineBefore(index) : bound));
    return { index, heads: [...braces, ...conditions] };
  });
});

const boundsOf = memoize((version: Version) => blocksOf(version).map(({ index }) => index));

function headsAround({ span }: Entry, version: Version): string[] {
  return blocksOf(version)[countBelow(boundsOf(version), span.start) - 1]?.heads ?? [];
}

/** A row that one side added may not fall into a block that the other opened, which would change what it means. */
export function requireOwnBlocks(rows: ReadonlyMap<KeptRow, Entry>, merged: Version, { sides }: Versions): void {
  // A block that also holds the table's older rows, as a new namespace does, is meant for all of them.
  const aroundOlder = byText((table) => {
    const older = inTable(merged.rows, table).filter(({ key }) => sides.base.rows.has(key));
    const [first = [], ...others] = older.map((entry) => headsAround(entry, merged));
    return first.filter((head) => others.every((heads) => heads.includes(head)));
  });
  for (const [{ key, row, side }, entry] of rows) {
    const own = sides[side].rows.get(key);
    if (!own || (sides.ours.rows.has(key) && sides.theirs.rows.has(key))) continue;
    const [before, after] = [headsAround(own, sides[side]), headsAround(entry, merged)];
    const isForeign = (head: string): boolean => !before.includes(head) && !aroundOlder(row.table).includes(head);
    const entered = after.length > before.length && after.find(isForeign);
    if (entered) throw new Conflict(row, `would come to stand within \`${entered}\``);
  }
}
