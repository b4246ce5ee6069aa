import type { Language, TableSpec } from "../ledger/table.js";
import { cReader } from "./c/reader.js";
import { csvReader } from "./csv/reader.js";
import { jsonTree } from "./data/json.js";
import { dataReader } from "./data/rows.js";
import { tomlTree } from "./data/toml.js";
import { yamlTrees } from "./data/yaml.js";
import { languageOf } from "./extensions.js";
import { goReader } from "./languages/go.js";
import { pythonReader } from "./languages/python.js";
import { rustReader } from "./languages/rust.js";
import { typeScriptReader } from "./languages/typescript.js";
import { patternReader } from "./pattern/reader.js";
import type { TableReader } from "./reading.js";
import { flatBuffersReader } from "./schemas/flatbuffers.js";
import { protoReader } from "./schemas/proto.js";
import { tableGenReader } from "./schemas/tablegen.js";
import { xmlReader } from "./xml/reader.js";

/** A reader loads its parser when it first reads a file. */
const READERS: Record<Language, TableReader> = {
  json: dataReader(jsonTree),
  yaml: dataReader(yamlTrees),
  toml: dataReader(tomlTree),
  pattern: patternReader,
  csv: csvReader,
  xml: xmlReader,
  c: cReader,
  flatbuffers: flatBuffersReader,
  proto: protoReader,
  tablegen: tableGenReader,
  rust: rustReader,
  python: pythonReader,
  go: goReader,
  typescript: typeScriptReader,
};

export function readerOf(spec: Pick<TableSpec, "format">, path: string): TableReader {
  return READERS[languageOf(spec, path)];
}
