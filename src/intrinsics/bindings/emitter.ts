import type { Catalog } from "../catalog/model.js";

/** A generated file, before it gets its banner. */
export interface OutputFile {
  /** Relative to the emitter's directory. Its extension decides how the banner is written as a comment. */
  path: string;
  body: string;
  /** The input that a person edits to change it, relative to the repository root. */
  source: string;
}

/** A pure function from the catalog to files. */
export interface Emitter {
  /** What a policy calls it. */
  name: string;
  /** Where it writes unless the policy says otherwise, relative to the catalog's `generated` folder. */
  directory: string;
  emit(catalog: Catalog): OutputFile[];
}
