import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { lacks, projectRoot } from "./sandbox.js";

const shared = join(projectRoot, "../shared");
export const corpus = join(shared, "corpus");

/** For `test.skipIf`. A clone does not bring `../shared`, so without that folder even CI skips these tests. */
export const lacksCorpus = !existsSync(shared) || lacks(existsSync(corpus));

/** The version of cuda-oxide's ledger that has this many rows. */
export const corpusLedger = (rows: number) => readFileSync(join(corpus, `cuda-oxide/ledgers/${rows}.toml`), "utf8");
