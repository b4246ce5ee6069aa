import type { Row } from "../engine/ledger/model.js";
import type { OpenProject } from "../project/open.js";
import { historianOf, type RowEvent } from "./past/events.js";
import { livesBy } from "./past/lives.js";
import { type PastOptions, readSteps } from "./past/steps.js";

export type VersionsOptions = PastOptions;

/** A ledger as one published commit left it. */
export interface Version {
  commit: string;
  /** When it was committed, in UTC. */
  date: string;
  subject: string;
  /** The first release that descends from the commit. */
  release?: string;
  path: string;
  rows: readonly Row[];
  changes: RowEvent[];
}

/** Oldest first, with one for each ledger in which a commit changed a row or an entry. */
export async function* versions(project: OpenProject, options: VersionsOptions = {}): AsyncGenerator<Version, void> {
  const { audit, steps } = await readSteps(project, { ...options, showsAllRows: true });
  const [{ eventsOf, releaseOf }, changesIn] = [await historianOf(audit), livesBy("name")];
  for (const step of steps) {
    const changes = await eventsOf(changesIn(step));
    if (changes.length === 0) continue;
    const [{ id: commit, date, subject }, release] = [step.commit, releaseOf(step)];
    yield {
      commit,
      date,
      subject,
      ...(release && { release }),
      path: step.ledger.path,
      rows: step.rows ?? [],
      changes,
    };
  }
}
