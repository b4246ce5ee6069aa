import * as read from "../commands/read.js";
import type { Snapshot } from "../core/snapshot.js";
import { snapshotAt } from "../engine/history/revision.js";
import type { Ledger } from "../engine/ledger/model.js";
import type { Catalog } from "../intrinsics/catalog/model.js";
import { projectAt, type RevisionOptions } from "../project/open.js";
import { checkArgument, optionsOrWarn, text } from "./options.js";
import { revisionShape } from "./project-options.js";

/** An open repository. A `ref` is any revision; without one, the work tree is read, or `HEAD` in a bare repository. */
export interface OpenedProject {
  /** Absolute. In a monorepo it may lie below Git's root. */
  readonly root: string;
  /** The project's files. Nothing is checked out. */
  snapshot(ref?: string): Promise<Snapshot>;
  /** The files that would be committed now. */
  staged(): Snapshot;
  /** `path` chooses among several ledgers. The default is the newest. */
  readLedger(ref?: string, path?: string): Promise<Ledger>;
  readCatalog(ref?: string): Promise<Catalog>;
}

/** Opens a repository once, to read it at any number of revisions. It rejects with a `LedgerError` if there is none. */
export async function openProject(options: RevisionOptions = {}): Promise<OpenedProject> {
  const project = projectAt(optionsOrWarn<RevisionOptions>(options, revisionShape));
  const repository = await project.repository();
  return {
    root: project.root,
    snapshot: async (ref) => (await snapshotAt(repository, checked("ref", ref))).snapshot,
    staged: () => repository.index(),
    readLedger: async (ref, path) =>
      read.readLedger(project, { ref: checked("ref", ref), path: checked("path", path) }),
    readCatalog: async (ref) => read.readCatalog(project, { ref: checked("ref", ref) }),
  };
}

function checked(name: string, value: string | undefined): string | undefined {
  checkArgument(name, value, text);
  return value;
}
