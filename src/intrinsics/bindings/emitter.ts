import type { EmittedFile } from "../../engine/outputs/banner.js";
import type { Catalog } from "../catalog/model.js";

/** A pure function from the catalog to files. */
export interface Emitter {
  /** What a policy calls it. */
  name: string;
  /** Where it writes unless the policy says otherwise, relative to the catalog's `generated` folder. */
  directory: string;
  emit(catalog: Catalog): EmittedFile[];
}
