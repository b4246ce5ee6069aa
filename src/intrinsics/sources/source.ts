import type { Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Checkout, Project } from "../../engine/outputs/project.js";
import type { CatalogSource } from "../../engine/outputs/source.js";
import type { LoadedCatalog } from "../catalog/load.js";
import type { Catalog } from "../catalog/model.js";
import type { Pins } from "../toolchain/pins.js";
import type { Authoring } from "./authoring.js";
import type { LookUp } from "./look-up.js";
import type { CandidateReport, CandidateRequest, ProbeReport, ProbeRequest } from "./probing.js";

/** A catalog's source, with what the commands on intrinsics ask of it. */
export interface IntrinsicSource extends CatalogSource {
  /** Throws unless the catalog is in our own formats, which the command reads or writes. */
  requireShards(command: string): void;
  /** The versions of the compilers whose word counts. */
  pins(snapshot: Snapshot): Promise<Pins>;
  /** The entries that have a row. Throws for a catalog that cannot be read. */
  readCatalog(snapshot: Snapshot): Promise<Catalog>;
  /** The work tree's catalog, to be described; or a report that says why it cannot be read. */
  lookUp(project: Project, command: string): Promise<LookUp | Report>;
  /** What `assign` and `sync` do here, if they work here. */
  authoring?(): Promise<Authoring>;
  /** The shards that `retire` edits, if it edits any. */
  editableShards?(snapshot: Snapshot): Promise<LoadedCatalog>;
  /** What a person must still do after `retire`. Without it, the outputs are generated again. */
  afterRetiring?: string;
  /** Proves that entries become the PTX that the catalog states. */
  probe(checkout: Checkout, request: ProbeRequest): Promise<ProbeReport>;
  probeCandidate(checkout: Checkout, request: CandidateRequest): Promise<CandidateReport>;
}
