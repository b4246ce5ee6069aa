// Parsers that few runs need. `require` loads each on first use, and its callers can stay synchronous.
import { createRequire } from "node:module";
import { once } from "./memo.js";

const require = createRequire(import.meta.url);

export const loadYaml = once((): typeof import("yaml") => require("yaml"));
export const loadTomlParser = once((): typeof import("toml-eslint-parser") => require("toml-eslint-parser"));
export const loadRe2 = once((): typeof import("re2js") => require("re2js"));
