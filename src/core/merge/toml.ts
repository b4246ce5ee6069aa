import { parse } from "smol-toml";
import { bothChanged, Disagreement, mapSides, mergeKeyed, type Sides, winner } from "./sides.js";
import { cutIntoSections, keySections, type Line, lineText, sectionText, tableText } from "./toml-sections.js";
import { mergeTomlValue } from "./toml-value.js";

/** Gives the text that stands where the two sides disagree. A side that removed the part has the empty text. */
export type Settle = (ours: string, theirs: string) => string;

/**
 * Merges valid TOML texts statement by statement, and keeps their comments and layout. Where a merge of lines fails
 * because both sides added at one place, this keeps both additions, ours first. Throws `Disagreement` where both
 * changed one value. Keys named in `derived` are exempt, as the caller works them out afterwards.
 * With `settle`, a disagreement over a statement or a table is settled in place.
 */
export function mergeToml(texts: Sides<string>, derived: readonly string[] = [], settle?: Settle): string {
  const files = mapSides(texts, cutIntoSections);
  const base = keySections(files.base.sections);
  const keyed = {
    base,
    ours: keySections(files.ours.sections, base),
    theirs: keySections(files.theirs.sections, base),
  };
  const parts = mergeKeyed(keyed, (sides) =>
    mergePart(
      mapSides(sides, (section) => section?.tables),
      sectionText,
      (sides.ours ?? sides.theirs)?.name ?? "",
      (tables) =>
        mergeKeyed(tables, (table, name) =>
          mergePart(table, tableText, name, (lines) => mergeLines(lines, derived, settle), settle),
        ).join(""),
      settle,
    ),
  );
  const trailers = mapSides(files, (file) => file.trailer);
  const side = winner(trailers);
  const text = parts.join("") + (side ? trailers[side] : trailers.ours + trailers.theirs);
  try {
    parse(text);
  } catch {
    throw bothChanged("the layout of its tables");
  }
  return text;
}

/** Takes one side's text whole where it can, and looks inside only where both sides changed the part. */
function mergePart<V>(
  sides: Sides<Map<string, V> | undefined>,
  textOf: (part: Map<string, V>) => string,
  name: string,
  inside: (parts: Sides<Map<string, V>>) => string,
  settle?: Settle,
): string | undefined {
  const texts = mapSides(sides, (part) => part && textOf(part));
  const side = winner(texts);
  if (side) return texts[side];
  if (sides.ours && sides.theirs) return inside(mapSides(sides, (part) => part ?? new Map()));
  if (settle) return settle(texts.ours ?? "", texts.theirs ?? "");
  throw bothChanged(`\`${name}\``);
}

function mergeLines(tables: Sides<Map<string, Line>>, derived: readonly string[], settle?: Settle): string {
  return mergeKeyed(tables, (sides, key) => {
    try {
      return mergeLine(sides, key, derived);
    } catch (error) {
      if (!settle || !(error instanceof Disagreement)) throw error;
      const { ours, theirs } = mapSides(sides, (line) => (line ? lineText(line) : ""));
      return settle(ours, theirs);
    }
  }).join("");
}

function mergeLine(sides: Sides<Line | undefined>, key: string, derived: readonly string[]): string | undefined {
  const values = mapSides(sides, (line) => line?.value);
  const value = derived.includes(key) && !winner(values) ? values.ours : mergeTomlValue(values, key);
  if (value === undefined) return undefined;
  if (!sides.ours || !sides.theirs) return lineText({ ...((sides.ours ?? sides.theirs) as Line), value });
  const [before, after] = (["before", "after"] as const).map((part) => {
    const side = winner(mapSides(sides, (line) => line?.[part].trim()));
    if (!side) throw bothChanged(`the comment on ${key}`);
    return sides[side]?.[part];
  });
  return `${before}${value}${after}`;
}
