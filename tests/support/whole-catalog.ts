import { workTree } from "../../src/core/work-tree.js";
import { loadOverlay } from "../../src/intrinsics/catalog/overlay.js";
import { projectRoot } from "./sandbox.js";

/** All of the project's shards, compiled once for the files that share a process. No test may change them. */
export const { imported, families, definitions } = await loadOverlay(workTree(projectRoot), "catalog");
