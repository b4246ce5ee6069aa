import type { Report } from "../../core/report.js";
import type { MeasuredClaim } from "../proofs/measure-claims.js";
import type { ProveOptions } from "../proofs/prove-selection.js";
import type { SelectionOptions } from "../proofs/selection.js";
import type { ToolOptions } from "../proofs/tools.js";

export interface ProbeRequest extends SelectionOptions, ToolOptions, ProveOptions {
  /** Write the evidence of the entries that pass. */
  record?: boolean;
  /** Run no tool: hold each probe against its evidence. */
  recorded?: boolean;
  /** Find the targets that the tools accept, whatever the shards claim. */
  measure?: boolean;
}

export interface ProbeReport extends Report {
  /** The evidence files that changed. */
  written?: string[];
  claims?: MeasuredClaim[];
}

export interface CandidateRequest extends ToolOptions {
  /** A catalog ID, an ABI ID, or an LLVM name with or without its overload suffixes. */
  intrinsic: string;
  gpuTarget: string;
  /** Default: the newest version that the tools know. */
  ptxFeature?: string;
}

export interface CandidateReport extends Report {
  /** What llc gave for each probe that lowered: as it wrote it, and as a shard would, where there are shards. */
  lowered?: { id: string; emitted: string[]; ptx?: string[] }[];
}

/** Whether it asks for more than that the whole catalog be proved, which is all that a policy's own command does. */
export function isSelective({ intrinsic, family, record, measure, perTarget }: ProbeRequest): boolean {
  return Boolean(intrinsic || family || record || measure || perTarget);
}
