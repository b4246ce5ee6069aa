// Usage: record-bytecode.mjs BIN ARGUMENT…
// Runs the command line once, and adds the functions that it called to the bytecode in the folder BIN.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";

const [bin] = process.argv.splice(2, 1);
const [source, bytecode] = [`${bin}/main.js`, `${bin}/main.bytecode`];
const script = new Script(readFileSync(source, "utf8"), { cachedData: readFileSync(bytecode) });
process.on("exit", () => writeFileSync(bytecode, script.createCachedData()));
script.runInThisContext()(createRequire(source), bin);
