import type { Emitter } from "../bindings/emitter.js";
import { probeModule } from "../ptx/probe-ir.js";

/** The IR that `probe` gives to llc, for a person to read or to compile by hand. */
export const probes: Emitter = {
  name: "probes",
  directory: "probes",
  familyFiles: ({ name, entries }) =>
    entries.length > 0 ? [{ path: `${name}.ll`, body: probeModule(entries).join("") }] : [],
};
