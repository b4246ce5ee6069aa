// Parsers that few runs need. `require` loads each on first use, and its callers can stay synchronous.
import { createRequire } from "node:module";
import { once } from "./memo.js";

const require = createRequire(import.meta.url);

export const loadYaml = once((): typeof import("yaml") => require("yaml"));
export const loadRe2 = once((): typeof import("re2js") => require("re2js"));
export const loadPicomatch = once((): typeof import("picomatch") => require("picomatch"));

// Lezer's grammars.
export const loadGo = once((): typeof import("@lezer/go") => require("@lezer/go"));
export const loadJavaScript = once((): typeof import("@lezer/javascript") => require("@lezer/javascript"));
export const loadPython = once((): typeof import("@lezer/python") => require("@lezer/python"));
export const loadRust = once((): typeof import("@lezer/rust") => require("@lezer/rust"));
