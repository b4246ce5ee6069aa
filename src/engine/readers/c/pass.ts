// Reads a text of C from its start to its end, be it a file or an excerpt of one.
import type { TableSpec } from "../../ledger/table.js";
import type { FindInclude, SourceFile } from "../includes.js";
import { BoundsList } from "./bounds.js";
import { Builds } from "./builds.js";
import { readDefines, readLists } from "./defines.js";
import { Directives, isListPath } from "./directives.js";
import { Effort } from "./effort.js";
import { type Chunk, Outline } from "./outline.js";
import { Program } from "./program.js";
import { type CItem, itemsOf, type Sighting } from "./tables.js";

export interface Pass {
  file: SourceFile;
  items: CItem[];
  outline: Outline;
  program: Program;
  sightings: readonly Sighting[];
  /** It has nothing but the uses of macros. */
  isAllUses: boolean;
  /** Each answer from `include`. */
  included: readonly (SourceFile | undefined)[];
}

/** `inWhole` is for an excerpt, and tells where an offset lies in its file. */
export function passOver(
  file: SourceFile,
  spec: TableSpec,
  include: FindInclude,
  inWhole = (offset: number): number => offset,
): Pass {
  const included: (SourceFile | undefined)[] = [];
  const noted: FindInclude = (name, from) => {
    included.push(include(name, from));
    return included.at(-1);
  };
  const builds = new Builds(new Directives(file), new Effort(file.path), /\.c(\.in)?$/.test(file.path));
  const outline = new Outline(file, builds, noted, new BoundsList(inWhole));
  const program = new Program(builds, /\.(hh|hpp|hxx|h\+\+|cc|cpp|cxx|cu|cuh)(\.in)?$/i.test(file.path));
  const sightings: Sighting[] = [];
  const uses: Chunk[] = [];
  const isOwn = ({ segments }: Chunk): boolean => segments.some(({ isIncluded }) => !isIncluded);
  for (const chunk of outline.chunks) {
    if (!isOwn(chunk)) {
      program.include(chunk);
      continue;
    }
    const found = program.add(chunk);
    for (const sighting of found) sightings.push(sighting);
    if (chunk.isUse && found.every(({ declared }) => declared.tables.length === 0)) uses.push(chunk);
  }
  const isAllUses = outline.chunks.every((chunk) => chunk.isUse || !isOwn(chunk));
  const defines = readDefines(program, file, spec, sightings);
  const all = sightings.concat(defines, readLists(uses, isListPath(file.path) || isAllUses, program, spec));
  const items = itemsOf(all, outline.stretches, spec.tables ?? []);
  return { file, items, outline, program, sightings: all, included, isAllUses: isAllUses && uses.length > 0 };
}
