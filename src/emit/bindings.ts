import type { Emitter } from "./emitter.js";

export const bindings: readonly Emitter[] = [];
