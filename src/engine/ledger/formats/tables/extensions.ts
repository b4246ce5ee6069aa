import type { TableSpec } from "../../table.js";

const EXTENSIONS: readonly [RegExp, TableSpec["format"]][] = [
  [/\.jsonc?$/i, "json"],
  [/\.ya?ml$/i, "yaml"],
  [/\.toml$/i, "toml"],
  [/\.(h|hh|hpp|hxx|h\+\+|c|cc|cpp|cxx|cu|cuh|inc|inl|fbs)(\.in)?$/i, "enum"],
];

/** The format that a file's name suggests. */
export function formatOfExtension(path: string): TableSpec["format"] | undefined {
  return EXTENSIONS.find(([extension]) => extension.test(path))?.[1];
}
