import { memoize } from "../../core/memo.js";
import type { Audit } from "../../engine/history/audit.js";
import { tableOf } from "../../engine/ledger/model.js";
import { firstReleases } from "./first-release.js";
import type { LifeChange } from "./lives.js";
import { originsIn } from "./origins.js";
import type { RowChange } from "./row-changes.js";
import type { Step } from "./steps.js";

/** One thing that a published commit did to a row, or to its entry. */
export interface RowEvent {
  commit: string;
  date: string;
  subject: string;
  /** Who wrote `origin`. */
  author: string;
  /** The commit that made the change on its own branch. Unless `commit` is a merge, they are the same. */
  origin: string;
  /** The first release with the change; absent if none has it yet. */
  release?: string;
  path: string;
  event: RowChange["event"];
  /** For another project's file. */
  table?: string;
  abi_id: string;
  /** The ID as its file writes it, if that is in hex. */
  written?: string;
  catalog_id: string;
  /** The key and signature that it arrived with, or what changed. */
  details: string[];
}

/** Says who made a change and when it shipped. That reads the branches that were merged, so it is done only on demand. */
export async function historianOf(audit: Audit) {
  const releaseOf = await firstReleases(audit);
  const origins = memoize((step: Step) => originsIn(audit.context.repository, step));
  const tell = async (change: LifeChange): Promise<RowEvent> => {
    const { step, event, row, details } = change;
    const { id: commit, date, subject } = step.commit;
    const { id: origin, author } = (await origins(step))(change);
    const release = releaseOf(step, event === "added" ? row : undefined);
    const { abiId: abi_id, written, catalogId: catalog_id } = row;
    const names = { ...tableOf(row), abi_id, ...(written && { written }), catalog_id };
    const credit = { author, origin, ...(release && { release }) };
    return { commit, date, subject, ...credit, path: step.ledger.path, event, ...names, details };
  };
  const eventsOf = async (changes: readonly LifeChange[]): Promise<RowEvent[]> => {
    const events: RowEvent[] = [];
    for (const change of changes) events.push(await tell(change));
    return events;
  };
  return { eventsOf, releaseOf };
}
