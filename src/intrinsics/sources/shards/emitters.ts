import type { Emitter } from "../../bindings/emitter.js";
import { bindings } from "../../bindings/index.js";
import { reference } from "../../manual/reference.js";
import { probes } from "../../proofs/probe-files.js";
import { catalogJson } from "./catalog-json.js";

export const builtInEmitters: readonly Emitter[] = [catalogJson, probes, ...bindings, reference];
