import type { Memory } from "../memory.js";
import { byPlace, type TableReader } from "../reading.js";
import { KnownFile } from "./excerpts.js";
import { guidsIn } from "./guids.js";
import { passOver } from "./pass.js";
import { groupAll } from "./tables.js";

const knownFiles = new WeakMap<Memory, KnownFile>();

/** Reads the enums, structs, virtual methods, constants and lists of macro calls in a file of C or C++. */
export const cReader: TableReader = {
  read(text, path, spec, include, memory) {
    const pass = (own: string, inWhole?: (offset: number) => number) =>
      passOver({ path, text: own }, spec, include, inWhole);
    let items = memory && knownFiles.get(memory)?.readNext(text, pass);
    if (!items) {
      const whole = pass(text);
      if (memory) knownFiles.set(memory, new KnownFile(whole));
      items = whole.items;
    }
    groupAll(
      items.filter(({ kind }) => kind === "constants"),
      text,
    );
    const guids = guidsIn(text, items);
    return guids.length > 0 ? [...items, ...guids].sort(byPlace) : items;
  },
};
