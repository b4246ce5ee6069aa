import { probeModule } from "../ptx/probe-ir.js";
import type { Emitter } from "./emitter.js";

/** The IR that `probe` gives to llc, for a person to read or to compile by hand. */
export const probes: Emitter = {
  name: "probes",
  directory: "probes",
  emit: ({ families }) =>
    families
      .filter(({ entries }) => entries.length > 0)
      .map(({ name, path, entries }) => ({ path: `${name}.ll`, body: probeModule(entries).join(""), source: path })),
};
