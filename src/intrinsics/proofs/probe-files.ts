import type { Emitter } from "../bindings/emitter.js";
import { familyFile } from "../bindings/emitter.js";
import { probeModule } from "../ptx/probe-ir.js";

/** The IR that `probe` gives to llc, for a person to read or to compile by hand. */
export const probes: Emitter = {
  name: "probes",
  directory: "probes",
  emit: ({ families }) =>
    families
      .filter(({ entries }) => entries.length > 0)
      .map((family) => familyFile(`${family.name}.ll`, family, ({ entries }) => probeModule(entries).join(""))),
};
