import type { Emitter } from "./emitter.js";

export const reference: Emitter = { name: "reference", directory: "reference", emit: () => [] };
