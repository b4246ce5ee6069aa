import { type Language, SOURCE_LANGUAGES, type TableSpec } from "../ledger/table.js";

const EXTENSIONS: Record<Exclude<Language, "pattern">, string> = {
  json: "json jsonc",
  yaml: "yaml yml",
  toml: "toml",
  c: "h hh hpp hxx h++ c cc cpp cxx cu cuh inc inl def",
  flatbuffers: "fbs",
  proto: "proto",
  tablegen: "td",
  xml: "xml",
  rust: "rs",
  python: "py pyi",
  go: "go",
  typescript: "ts mts cts tsx",
  csv: "csv tsv",
};

/** The format that a file's name gives. A template, such as `api.h.in`, goes by the extension before the last. */
export function formatOfExtension(path: string): Language | undefined {
  const [last, before] = (path.split("/").at(-1) as string).toLowerCase().split(".").slice(1).reverse();
  const formatOf = (extension = "."): Language | undefined =>
    Object.entries(EXTENSIONS).find(([, known]) => known.split(" ").includes(extension))?.[0] as Language | undefined;
  return formatOf(last) ?? formatOf(before);
}

/** `enum` and `struct` choose among a file's tables, and leave its language to its name. */
export function languageOf({ format }: Pick<TableSpec, "format">, path: string): Language {
  if (format !== "enum" && format !== "struct") return format;
  const named = formatOfExtension(path);
  return named && SOURCE_LANGUAGES.includes(named) ? named : "c";
}
