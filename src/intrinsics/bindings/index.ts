import { cudaHeader } from "./cuda/header.js";
import type { Emitter } from "./emitter.js";
import { llvmLibrary } from "./llvm/library.js";
import { rustCrate } from "./rust/crate.js";
import { rustTable } from "./rust/table.js";

export const bindings: readonly Emitter[] = [llvmLibrary, cudaHeader, rustCrate, rustTable];
