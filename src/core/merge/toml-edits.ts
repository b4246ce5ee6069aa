import { mergeKeyed } from "./sides.js";
import { cutIntoSections, keySections, lineText, type Section, sectionText, tableText } from "./toml-sections.js";

/** One statement that was added, changed or removed; or a whole table that was added or removed. */
export interface TomlEdit {
  /** The table that it is or lies in, such as `defaults` or `form`. */
  table: string;
  /** Equal for the edits of one table, or of one element of an array of tables. */
  section: string;
  /** For a statement directly in that table. */
  key?: string;
  before: string;
  after: string;
}

export interface TomlEdits {
  all: readonly TomlEdit[];
  /** The old text with some of the edits made. */
  apply(chosen: readonly TomlEdit[]): string;
}

/** Takes the difference between two valid TOML texts apart, so that each edit can be made or left out by itself. */
export function tomlEdits(before: string, after: string): TomlEdits {
  const [old, now] = [cutIntoSections(before), cutIntoSections(after)];
  const olds = keySections(old.sections);
  const pieces = paired(olds, keySections(now.sections, olds), piecesOfSection);
  return {
    all: pieces.filter((piece) => piece.before !== piece.after),
    apply: (chosen) =>
      pieces.map((piece) => (chosen.includes(piece) ? piece.after : piece.before)).join("") + now.trailer,
  };
}

function piecesOfSection(section: string, old?: Section, now?: Section): TomlEdit[] {
  const place = { section, table: (now ?? old)?.name ?? "" };
  const piece = <Part>(text: (part: Part) => string, was?: Part, is?: Part, key?: string): TomlEdit[] => [
    { ...place, key, before: was ? text(was) : "", after: is ? text(is) : "" },
  ];
  if (!old || !now) return piece(sectionText, old?.tables, now?.tables);
  return paired(old.tables, now.tables, (name, was, is) =>
    was && is
      ? paired(was, is, (key, from, to) => piece(lineText, from, to, name === "" ? key : undefined))
      : piece(tableText, was, is),
  );
}

/** Visits the members of two ordered maps in the newer one's order, with each removed member where it stood. */
function paired<Part>(
  olds: ReadonlyMap<string, Part>,
  news: ReadonlyMap<string, Part>,
  visit: (key: string, old?: Part, now?: Part) => TomlEdit[],
): TomlEdit[] {
  return mergeKeyed({ base: olds, ours: news, theirs: olds }, ({ base, ours }, key) => visit(key, base, ours)).flat();
}
