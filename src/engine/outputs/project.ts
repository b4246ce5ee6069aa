import type { Snapshot } from "../../core/snapshot.js";
import type { HistoryProject } from "../history/context.js";
import type { Policy } from "../policy/policy.js";
import type { CatalogSource } from "./source.js";

/** A repository that was opened once. Each part is read on first use, so that a fault is that of the gate which asks. */
export interface Project<Source extends CatalogSource = CatalogSource> extends HistoryProject {
  sourceFor(policy: Policy): Source;
  /** The source that writes for a snapshot: none where it keeps a ledger alone. Throws if it has no trace of a catalog. */
  sourceIn(snapshot: Snapshot, policy: Policy): Promise<Source>;
  checkout(): Promise<Checkout<Source>>;
}

/** The work tree, with its own policy. */
export interface Checkout<Source extends CatalogSource = CatalogSource> {
  root: string;
  tree: Snapshot;
  policy: Policy;
  source: Source;
}
