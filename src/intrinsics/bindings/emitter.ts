import type { EmittedFile } from "../../engine/outputs/banner.js";
import type { Catalog, Family } from "../catalog/model.js";

/** A pure function from the catalog to files. */
export interface Emitter {
  /** What a policy calls it. */
  name: string;
  /** Where it writes unless the policy says otherwise, relative to the catalog's `generated` folder. */
  directory: string;
  emit(catalog: Catalog): EmittedFile[];
}

/** A family's output. It is rendered when it is read, as `check --staged` reads only those whose shard changed. */
export function familyFile(path: string, family: Family, render: (family: Family) => string): EmittedFile {
  return {
    path,
    source: family.path,
    get body() {
      return render(family);
    },
  };
}
