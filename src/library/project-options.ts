import * as z from "zod";
import type { ProjectOptions, RevisionOptions } from "../project/open.js";
import type { TableOptions } from "../project/table-file.js";
import { callback, record, type Shape, text } from "./options.js";

export const projectShape: Shape<ProjectOptions> = {
  repoRoot: text,
  policy: z.union([z.string(), record], "expected the path of a file, or an object").optional(),
  preset: text,
  backend: z.enum(["auto", "native", "isomorphic"]).optional(),
};

const method = callback.unwrap();

export const revisionShape: Shape<RevisionOptions> = {
  ...projectShape,
  fs: z.object({ promises: z.object({ readFile: method, readdir: method, stat: method }) }).optional(),
  prefix: text,
};

export const tableShape: Shape<TableOptions> = {
  ledger: z.union([z.string(), z.array(z.string())], "expected a path, or a list of paths").optional(),
  table: z.array(z.string()).optional(),
  start: text,
};
