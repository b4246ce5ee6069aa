import type { TableSpec } from "../../ledger/table.js";
import { type FindInclude, NO_INCLUDES, type SourceFile } from "../includes.js";
import { Memory } from "../memory.js";
import type { Item, TableReader } from "../reading.js";
import { Builds } from "./builds.js";
import { readDefines, readLists } from "./defines.js";
import { Directives, isListPath } from "./directives.js";
import { Effort } from "./effort.js";
import { type Chunk, Outline } from "./outline.js";
import { Program } from "./program.js";
import { itemsOf, type Sighting } from "./tables.js";

/** Reads the enums, structs, virtual methods, constants and lists of macro calls in a file of C or C++. */
export const cReader: TableReader = {
  read(text, path, spec, include, memory = new Memory()) {
    const file = { path, text };
    const hasFile = (names: readonly string[]): boolean => names.some((name) => include(name, path));
    return itemsIn(file, spec, NO_INCLUDES, memory, hasFile) ?? itemsIn(file, spec, include, memory) ?? [];
  },
};

/** Gives up at the first thing that is unsettled, if `hasFile` then finds any of the files that this one includes. */
function itemsIn(
  file: SourceFile,
  spec: TableSpec,
  include: FindInclude,
  memory: Memory,
  hasFile?: (names: readonly string[]) => boolean,
): Item[] | undefined {
  const builds = new Builds(new Directives(file), new Effort(file.path), /\.c(\.in)?$/.test(file.path));
  const { chunks, includes, stretches } = new Outline(file, builds, include);
  const program = new Program(builds, /\.(hh|hpp|hxx|h\+\+|cc|cpp|cxx|cu|cuh)(\.in)?$/i.test(file.path));
  const sightings: Sighting[] = [];
  let mayAsk = hasFile !== undefined;
  const needsIncludes = (found: readonly Sighting[]): boolean => {
    for (const sighting of found) sightings.push(sighting);
    if (!mayAsk || !(builds.isUnsettled || found.some(({ declared }) => declared.isUnsettled))) return false;
    mayAsk = false;
    return hasFile?.(includes) ?? false;
  };

  const uses: Chunk[] = [];
  const isOwn = ({ segments }: Chunk): boolean => segments.some(({ isIncluded }) => !isIncluded);
  for (const chunk of chunks) {
    if (!isOwn(chunk)) {
      program.include(chunk);
      continue;
    }
    const found = program.add(chunk);

    if (needsIncludes(found)) return undefined;
    if (chunk.isUse && found.every(({ declared }) => declared.tables.length === 0)) uses.push(chunk);
  }
  const isListFile = isListPath(file.path) || chunks.every((chunk) => chunk.isUse || !isOwn(chunk));
  if (needsIncludes(readDefines(program, file, spec, sightings))) return undefined;
  if (needsIncludes(readLists(uses, isListFile, program, spec))) return undefined;
  return itemsOf(sightings, stretches, file.text, spec.tables ?? [], memory);
}
