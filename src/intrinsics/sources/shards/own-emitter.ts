import type { Catalog } from "../../catalog/model.js";

/** A file that one of a repository's own emitters gives, before it gets its banner. */
export interface OutputFile {
  /** Relative to the emitter's directory. Its extension decides how the banner is written as a comment. */
  path: string;
  body: string;
  /** The input that a person edits to change it, relative to the repository root. Default: `overlay.toml`. */
  source?: string;
}

/** The default export of a module that a policy names under `[[emitter]]`. */
export type Emitter = (catalog: Catalog) => OutputFile[] | Promise<OutputFile[]>;
