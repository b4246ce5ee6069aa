import type { Emitter } from "./emitter.js";

export const catalogJson: Emitter = { name: "catalog", directory: "", emit: () => [] };
