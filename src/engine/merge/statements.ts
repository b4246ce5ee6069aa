import { groupBy } from "../../core/group.js";
import { Disagreement, mapSides, type Sides } from "../../core/merge/sides.js";
import { snippet } from "../readers/reading.js";
import { COMMENTS } from "./pieces.js";
import { withoutLayout } from "./versions.js";

/**
 * A statement that both sides added to one block, at different places, would stand there twice. Languages refuse that
 * of `option allow_alias = true;` or of an import, and only a person can tell where it belongs.
 */
export function requireSaidOnce(merged: string, texts: Sides<string>): void {
  const { base, ours, theirs } = mapSides(texts, statementsIn);
  for (const [key, [line, ...copies]] of statementsIn(merged)) {
    const [here = 0, there = 0] = [ours.get(key)?.length, theirs.get(key)?.length];
    if (!base.has(key) && here > 0 && there > 0 && copies.length >= Math.max(here, there))
      throw new Disagreement(`\`${snippet(line.text)}\` was added on both sides, and would stand twice`);
  }
}

/** The lines that end in `;`, by their words and those of the less indented lines that they stand under. */
function statementsIn(text: string) {
  let under: { indent: number; words: string }[] = [];
  const lines = text.replace(COMMENTS, "").match(/^[ \t]*\w.*/gm) ?? [];
  const statements = lines.flatMap((line) => {
    const indent = line.search(/\S/);
    under = [...under.filter((outer) => outer.indent < indent), { indent, words: withoutLayout(line) }];
    return /;\s*$/.test(line) ? { text: line, key: under.map(({ words }) => words).join("\n") } : [];
  });
  return groupBy(statements, ({ key }) => key);
}
