import { type Fault, faultKey, type Problem } from "../../core/finding.js";
import { plural } from "../../core/text.js";
import type { Ledger, Row } from "../ledger/model.js";
import {
  type CatalogVersion,
  filesNotIn,
  isBreaking,
  isNoWorse,
  type MeaningFault,
  meaningFaults,
  type Pinned,
  readMeanings,
  unreadNote,
  unreadVerdict,
  type Verdict,
} from "./catalog-version.js";

/**
 * Follows the meanings of one ledger's rows along a line of published versions. Most are as the latest catalog has
 * them, and are read only when their file changes. The trail keeps the others: those whose entry is now retired,
 * missing, unreadable or broken, so that a change cannot pass by going through such a state.
 */
export class MeaningTrail {
  /** By operation key: the published meaning, and the fault that stands against it. */
  private readonly departed = new Map<string, { pinned: Pinned; fault?: MeaningFault }>();
  /** By operation key: each meaning on either side of a breaking change. */
  private readonly former = new Map<string, Pinned[]>();
  /** By file: why its latest version could not be read. */
  private readonly unread = new Map<string, Fault>();
  private readonly notes: string[] = [];
  private latest: CatalogVersion | undefined;

  /**
   * The problems that this version made. `rows` are those that were published before it, by key, each with its status now.
   * A change that `accepts` was agreed beforehand, and becomes the published meaning.
   */
  async step(
    catalog: CatalogVersion,
    rows: () => ReadonlyMap<string, Row>,
    accepts: (problem: Problem) => boolean = () => false,
  ): Promise<Problem[]> {
    const previous = this.latest ?? catalog;
    this.latest = catalog;
    const [older, newer] = [filesNotIn(previous, catalog), filesNotIn(catalog, previous)];
    for (const path of [...older, ...newer]) this.unread.delete(path);
    // With nothing to compare, new files can wait until they change.
    if (older.length === 0 && (newer.length === 0 || this.departed.size === 0)) return [];
    const pinnedRows = rows();
    if (pinnedRows.size === 0) return [];

    const before = await readMeanings(previous, older);
    if (before.faults[0]) this.notes.push(unreadNote(previous.snapshot, before.faults[0]));
    const after = await readMeanings(catalog, newer);
    for (const [key, meaning] of before.byKey) {
      if (!pinnedRows.has(key)) continue;
      const { pinned = { meaning, reader: previous.reader }, fault } = this.departed.get(key) ?? {};
      // A fault goes with its entry, and whoever brings the entry back answers for it.
      const isGone = !after.byKey.has(key) && after.faults.length === 0;
      this.departed.set(key, { pinned, fault: isGone ? undefined : fault });
    }
    for (const fault of after.faults.toReversed()) {
      this.unread.set(newer.find((path) => path === fault.path) ?? newer[0] ?? "", fault);
    }
    return [...after.byKey].flatMap(([key, meaning]) => {
      const row = pinnedRows.get(key);
      return row?.status === "active" ? this.hold(row, { meaning, reader: catalog.reader }, accepts) : [];
    });
  }

  /** Steps to a version whose catalog belongs to another ledger, so that this one's entries are all gone. */
  async leave(rows: () => ReadonlyMap<string, Row>): Promise<void> {
    if (this.latest) await this.step({ ...this.latest, files: new Map() }, rows);
  }

  /** The published meaning of an entry that the latest catalog does not have so. */
  departedMeaning(key: string): Pinned | undefined {
    return this.departed.get(key)?.pinned;
  }

  formerMeanings(key: string): readonly Pinned[] {
    return this.former.get(key) ?? [];
  }

  /** What is still unknown after the last step. */
  end(): Verdict {
    const [first, ...more] = this.notes;
    const notes = more.length > 0 ? [`${first}; nor in ${plural(more.length, "later version")}`] : this.notes;
    const [fault] = this.unread.values();
    const unread = this.latest && unreadVerdict(this.latest, fault);
    return { problems: unread?.problems ?? [], notes: [...notes, ...(unread?.notes ?? [])] };
  }

  private hold(row: Row, now: Pinned, accepts: (problem: Problem) => boolean): Problem[] {
    const { pinned, fault: standing } = this.departed.get(row.operationKey) ?? {};
    if (!pinned) return [];
    const faults = meaningFaults(row, pinned, now);
    const fault = faults.find(isBreaking);
    if (fault) this.former.set(row.operationKey, [...this.formerMeanings(row.operationKey), pinned, now]);
    if (fault && !accepts(fault.problem)) this.departed.set(row.operationKey, { pinned, fault });
    else this.departed.delete(row.operationKey);
    const isOld =
      fault && standing && (faultKey(fault.problem) === faultKey(standing.problem) || isNoWorse(fault, standing));
    return isOld ? [] : faults.map(({ problem }) => problem);
  }
}

/** The rows of `published` by key, each with the status that `current` gives it. A revived row has a meaning again. */
export function rowsByKey(published: Ledger | undefined, current: Ledger | undefined): Map<string, Row> {
  const statuses = new Map(current?.rows.map(({ operationKey, status }) => [operationKey, status]));
  const now = (row: Row): Row => {
    const status = statuses.get(row.operationKey) ?? row.status;
    return status === row.status ? row : { ...row, status };
  };
  return new Map(published?.rows.map((row) => [row.operationKey, now(row)]));
}

/** Those of them that are active. */
export function rowsInUse(published: Ledger | undefined, current: Ledger | undefined): Map<string, Row> {
  return new Map([...rowsByKey(published, current)].filter(([, row]) => row.status === "active"));
}
