import * as assignCommand from "../commands/assign.js";
import * as auditCommand from "../commands/audit.js";
import * as checkCommand from "../commands/check.js";
import * as historyCommand from "../commands/check-abi-history.js";
import * as mainJobCommand from "../commands/check-intrinsics.js";
import * as stagedCommand from "../commands/check-staged.js";
import * as diffCommand from "../commands/diff.js";
import * as generateCommand from "../commands/generate.js";
import * as listCommand from "../commands/list.js";
import * as logCommand from "../commands/log.js";
import * as manualCommand from "../commands/manual.js";
import * as probeCommand from "../commands/probe.js";
import * as readCommand from "../commands/read.js";
import * as reconcileCommand from "../commands/reconcile.js";
import * as retireCommand from "../commands/retire.js";
import * as showCommand from "../commands/show.js";
import { type OpenProject, projectAt, type RevisionOptions } from "../project/open.js";

type Command<Options, Result> = (project: OpenProject, options: Options) => Promise<Result>;

/** A command as a public function, which opens the project that its options name. */
function withOptions<Options extends RevisionOptions, Result>(
  command: Command<Options, Result>,
): (options: Options) => Promise<Result> {
  return (options) => command(projectAt(options), options);
}

/** As `withOptions`, for a command that needs none. */
function withDefaults<Options extends RevisionOptions, Result>(
  command: (project: OpenProject, options?: Options) => Promise<Result>,
): (options?: Options) => Promise<Result> {
  return (options) => command(projectAt(options), options);
}

/** Appends a ledger row for each entry that has none. */
export const assign = withDefaults(assignCommand.assign);
/** Judges every step of published history. */
export const auditHistory = withDefaults(auditCommand.auditHistory);
/** Publishes the manual of the catalog, or of another vendor's file. */
export const buildManual = withOptions(manualCommand.buildManual);
/** Whether the work tree's outputs and evidence are what its inputs give. It writes nothing. */
export const check = withDefaults(checkCommand.check);
/** The ledger rules, on each commit from the base to `HEAD`, and then on the work tree. */
export const checkAbiHistory = withDefaults(historyCommand.checkAbiHistory);
/** The main job: `check`, `probe` and `checkAbiHistory`. */
export const checkIntrinsics = withDefaults(mainJobCommand.checkIntrinsics);
/** Judges exactly what would be committed. */
export const checkStaged = withDefaults(stagedCommand.checkStaged);
/** What changed between two revisions, by meaning. */
export const diff = withOptions(diffCommand.diff);
/** Writes the outputs that differ from what the inputs give, and removes the orphans. */
export const generate = withDefaults(generateCommand.generate);
/** The active entries, by ABI ID. */
export const list = withDefaults(listCommand.list);
/** One ID's life in published history. */
export const logId = withOptions(logCommand.logId);
/** Proves that entries become the PTX that their shards state. */
export const probe = withDefaults(probeCommand.probe);
/** The catalog at a revision. It rejects with a `LedgerError` for one that cannot be read. */
export const readCatalog = withDefaults(readCommand.readCatalog);
/** The ledger at a revision. It rejects with a `LedgerError` if there is none, or an invalid one. */
export const readLedger = withDefaults(readCommand.readLedger);
/** Mends a stopped merge, rebase or cherry-pick. It never commits. */
export const reconcile = withDefaults(reconcileCommand.reconcile);
/** Makes a published row a tombstone, or deletes a draft, and then regenerates. */
export const retire = withOptions(retireCommand.retire);
/** One entry, with its page of the manual. */
export const show = withOptions(showCommand.show);
