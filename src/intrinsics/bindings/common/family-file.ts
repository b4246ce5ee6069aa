import type { EmittedFile } from "../../../engine/outputs/banner.js";
import type { Family } from "../../catalog/model.js";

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
