/** How one file differs from what the inputs give. */
export interface OutputDifference {
  path: string;
  kind: "edited" | "deleted" | "stale" | "unwritten" | "orphan";
  /** The input that a person edits to change it. */
  source: string;
  line?: number;
  excerpt?: string[];
}

export interface OutputReview {
  differences: readonly OutputDifference[];
  /** Whether the files are those of the index. */
  staged: boolean;
}

export function generateCommand(staged: boolean): string {
  return `intrinsic-ledger generate${staged ? " --staged" : ""}`;
}

/** A file that spans families names the overlay's own file in its banner, but most of it comes from the shards. */
export function withShards(source: string, joiner: string): string {
  return /(^|\/)overlay\.toml$/.test(source) ? `${source} ${joiner} ${source.replace(/\.toml$/, "/")}` : source;
}
