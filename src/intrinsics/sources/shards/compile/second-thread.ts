import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { unlessInvalid } from "../../../../core/errors.js";
import { packagePath } from "../../../../core/package.js";
import type { Snapshot } from "../../../../core/snapshot.js";
import type { CatalogPaths } from "../../../catalog/load.js";
import { sharedPaths } from "../../../catalog/overlay.js";
import { evidenceOfShard } from "./family.js";
import { type FinishedJob, type Job, type JobQueue, queueOf } from "./jobs.js";

/** Of shards and evidence. It is about 3,000 entries, and below that a thread takes longer to start than it saves. */
const BYTES_WORTH_A_THREAD = 2 ** 20;

/** Where a catalog lies, and what is made of it. */
export interface Setting {
  paths: CatalogPaths;
  /** The names of the built-in emitters that are on. */
  emitters: readonly string[];
  /** The folder of each built-in emitter, by its name. */
  directories: Readonly<Record<string, string>>;
  /** The work tree whose cache is used, if any. */
  root: string | undefined;
}

/** All that the second thread is given. */
export interface Assignment extends Setting {
  queue: JobQueue;
  files: Record<string, Uint8Array>;
  /** Of the snapshot that they are from. */
  label: string;
}

export interface SharedWork {
  /** For the calling thread to take from too. */
  queue: JobQueue;
  /** Settles when the second thread has no more to give. A job that it took and failed at is left undone. */
  helped: Promise<void>;
}

/** Queues the jobs, and sets a second thread to work on them if they are large enough. */
export async function shareWork(
  jobs: readonly Job[],
  snapshot: Snapshot,
  setting: Setting,
  accept: (job: FinishedJob) => void,
): Promise<SharedWork> {
  const { directory, ledger } = setting.paths;
  const ownPaths = ({ path }: Job): string[] => [path, evidenceOfShard(directory, path)];
  const alone = { queue: queueOf(jobs), helped: Promise.resolve() };
  const own = await readFiles(snapshot, jobs.flatMap(ownPaths));
  if (!own) return alone;
  const sizeOf = (job: Job): number => ownPaths(job).reduce((sum, path) => sum + (own[path]?.length ?? 0), 0);
  const total = jobs.reduce((sum, job) => sum + sizeOf(job), 0);
  if (total < BYTES_WORTH_A_THREAD || availableParallelism() < 2) return alone;
  const shared = await readFiles(snapshot, [...Object.values(sharedPaths(directory)), ledger]);
  if (!shared) return alone;

  // The largest go first, so that both threads end together.
  const queue = queueOf(jobs.toSorted((a, b) => sizeOf(b) - sizeOf(a)));
  const helped = inThread({ ...setting, queue, files: { ...own, ...shared }, label: snapshot.label }, accept);
  return { queue, helped };
}

function inThread(assignment: Assignment, accept: (job: FinishedJob) => void): Promise<void> {
  const worker = new Worker(packagePath("dist/bin/family-thread.js"), { workerData: assignment });
  return new Promise((resolve) => {
    worker.on("message", (job: FinishedJob | null) => (job ? accept(job) : resolve()));
    // The calling thread does whatever is left undone, and meets any fault itself.
    worker.on("error", () => resolve());
    worker.on("exit", () => resolve());
  });
}

/** Those that exist; `undefined` if one is too large to read, which the calling thread will report. */
async function readFiles(snapshot: Snapshot, paths: readonly string[]): Promise<Assignment["files"] | undefined> {
  const contents = await Promise.all(paths.map((path) => snapshot.read(path))).catch(unlessInvalid);
  return contents && Object.fromEntries(paths.flatMap((path, n) => (contents[n] ? [[path, contents[n]]] : [])));
}
