// The package imports itself, as `npm install` built it. The gate is left to .husky/pre-commit, which runs it next.
import { lintStaged } from "intrinsic-ledger";

export default lintStaged(
  { "*.{ts,mts,js,mjs,json,css}": "biome check --write --no-errors-on-unmatched" },
  { gate: false },
);
