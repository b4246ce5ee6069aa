import * as z from "zod";
import { CannotCheck } from "../../../core/errors.js";
import { LINE_COMMENT } from "../../../engine/outputs/banner.js";
import { type Emitted, withBanners } from "../../../engine/outputs/place.js";
import { blame, importDefault, wrongShape } from "../../../engine/policy/modules.js";
import type { Policy } from "../../../engine/policy/policy.js";
import type { Trust } from "../../../engine/policy/trust.js";
import { type EmitterTools, emitterTools } from "../../bindings/for-emitters.js";
import type { Catalog } from "../../catalog/model.js";

/** A file that one of a repository's own emitters gives, before it gets its banner. */
export interface OutputFile {
  /** Relative to the emitter's directory. Its extension decides how the banner is written as a comment. */
  path: string;
  body: string;
  /** How a line comment starts, such as `--`, for a language whose extension is not known. */
  comment?: string;
  /** The input that a person edits to change it, relative to the repository root. Default: `overlay.toml`. */
  source?: string;
}

/** The default export of a module that a policy names under `[[emitter]]`. */
export type Emitter = (catalog: Catalog, tools: EmitterTools) => OutputFile[] | Promise<OutputFile[]>;

/** Runs the repository's own emitters. */
export async function runOwnEmitters(policy: Policy, catalog: Catalog, trust: Trust): Promise<Emitted[]> {
  const filesSchema = z.array(
    z.object({
      path: z.string(),
      body: z.string(),
      source: z.string().default(catalog.paths.overlay),
      comment: z.string().trim().regex(LINE_COMMENT, "expected the start of a line comment, such as --").optional(),
    }),
  );
  const emitted: Emitted[] = [];
  for (const { name, module, directory } of policy.emitters) {
    const emit = await importDefault(module, trust);
    const help = "export default a function that takes the catalog and returns [{ path, body, source }]";
    if (typeof emit !== "function")
      throw new CannotCheck({ path: module, message: "its default export is not a function", help });
    const files = filesSchema.safeParse(await blame(module, () => emit(withOwnLists(catalog), { ...emitterTools })));
    if (!files.success)
      throw wrongShape(module, `the emitter ${name} did not return a list of files`, files.error, help);
    emitted.push(withBanners(name, directory, files.data));
  }
  return emitted;
}

/** An emitter that sorts a list in place must not reorder it for the next. */
function withOwnLists(catalog: Catalog): Catalog {
  const { families, entries, retired, excluded } = catalog;
  return {
    ...catalog,
    families: families.map((family) => ({ ...family, entries: [...family.entries] })),
    entries: [...entries],
    retired: [...retired],
    excluded: [...excluded],
  };
}
