import { TRIPLE } from "./probe-ir.js";

/** A whole module of LLVM IR that someone else wrote. */
export interface IrFile {
  text: string;
  /** The names of the functions that it defines. */
  functions: readonly string[];
}

export function readIrFile(text: string): IrFile {
  return { text, functions: [...text.matchAll(/^define [^@\n]*@([\w$.]+)\(/gm)].map(([, name = ""]) => name) };
}

/**
 * Joins modules as text, which needs no llvm-link. Each keeps its own attributes and metadata, under new numbers, and a
 * declaration is left out where an earlier one is the same. Modules that still clash give IR that llc refuses.
 */
export function joinIrFiles(files: readonly IrFile[]): string {
  const declared = new Set<string>();
  let free = 0;
  const bodies = files.map(({ text }) => {
    const first = free;
    const renumber = (whole: string, sign?: string, number?: string): string => {
      if (sign === undefined) return whole;
      free = Math.max(free, first + Number(number) + 1);
      return sign + (first + Number(number));
    };
    const unlessRepeated = (line: string): string => {
      const signature = line.replace(/ #\d+$/, "");
      const isRepeat = declared.has(signature);
      declared.add(signature);
      return isRepeat ? "" : line;
    };
    return text
      .replace(/^(?:target |source_filename).*/gm, "")
      .replace(/^declare .*/gm, unlessRepeated)
      .replace(/"[^"]*"|;.*|([#!])(\d+)/g, renumber);
  });
  // On the first line, so that the lines of a module that stands alone keep their numbers.
  return `target triple = "${TRIPLE}" ${bodies.join("\n")}`;
}
