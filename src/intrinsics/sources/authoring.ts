import type { Report } from "../../core/report.js";
import type { AbiRow } from "../../engine/ledger/model.js";
import type { Checkout, Project } from "../../engine/outputs/project.js";
import type { Assignment } from "../catalog/assignment.js";
import type { ProveOptions } from "../proofs/prove-selection.js";
import type { ToolOptions } from "../proofs/tools.js";

export type IsPublished = (row: AbiRow) => boolean;

export interface RowPlan extends Assignment {
  /** The rows that follow their entries, and keep their IDs. */
  corrected: AbiRow[];
  notes: string[];
}

export interface RecordRequest extends ToolOptions, Pick<ProveOptions, "onProgress"> {
  /** As for `planRows`. */
  isPublished?: IsPublished;
}

/** The steps between editing a shard and generating. */
export interface Authoring {
  /** The rows that the entries lack. With `isPublished`, a draft that disagrees with its entry is written again. */
  planRows(checkout: Checkout, isPublished?: IsPublished): Promise<RowPlan>;
  /** Proves the entries that lack evidence, and writes it. They need not have rows yet. */
  record(project: Project, checkout: Checkout, request: RecordRequest): Promise<Report>;
}
