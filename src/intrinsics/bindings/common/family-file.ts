import type { Family } from "../../catalog/model.js";
import type { OutputFile } from "../emitter.js";

/** A family's output. It is rendered when it is read, as `check --staged` reads only those whose shard changed. */
export function familyFile(path: string, family: Family, render: (family: Family) => string): OutputFile {
  return {
    path,
    source: family.path,
    get body() {
      return render(family);
    },
  };
}
