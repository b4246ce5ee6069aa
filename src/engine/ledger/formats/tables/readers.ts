import type { TableSpec } from "../../table.js";
import { jsonTree, quickJsonTree } from "./data/json.js";
import { readJsonChanges } from "./data/json-changes.js";
import { dataReader } from "./data/rows.js";
import { tomlTree } from "./data/toml.js";
import { yamlTrees } from "./data/yaml.js";
import { patternReader } from "./pattern/reader.js";
import type { TableReader } from "./reading.js";
import { sourceReader } from "./source/reader.js";

export const READERS: Record<TableSpec["format"], TableReader> = {
  enum: sourceReader,
  struct: sourceReader,
  json: { ...dataReader(jsonTree, quickJsonTree), readChanges: readJsonChanges },
  yaml: dataReader(yamlTrees),
  toml: dataReader(tomlTree),
  pattern: patternReader,
};
