import { bindings } from "./bindings.js";
import { catalogJson } from "./catalog-json.js";
import type { Emitter } from "./emitter.js";
import { probes } from "./probes.js";
import { reference } from "./reference.js";

export const builtInEmitters: readonly Emitter[] = [catalogJson, probes, ...bindings, reference];
