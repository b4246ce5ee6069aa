import type { Emitter } from "./emitter.js";

export const probes: Emitter = { name: "probes", directory: "probes", emit: () => [] };
