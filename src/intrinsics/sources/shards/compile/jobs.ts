import type { Cache, CacheKey } from "../../../../core/cache.js";
import { type CompiledFamily, compileFamily, type FamilyInputs } from "./family.js";
import type { Blobs } from "./rendered.js";

/** A family that the cache lacks. */
export interface Job {
  /** Of its shard. */
  path: string;
  key: CacheKey;
}

export interface FinishedJob {
  path: string;
  family: CompiledFamily;
  blobs: Blobs;
}

/** Jobs from which two threads take in turn. `taken` counts them, in memory that both share. */
export interface JobQueue {
  jobs: readonly Job[];
  taken: Int32Array;
}

export function queueOf(jobs: readonly Job[]): JobQueue {
  return { jobs, taken: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)) };
}

export function* takeJobs({ jobs, taken }: JobQueue): Generator<Job> {
  const take = (): Job | undefined => jobs[Atomics.add(taken, 0, 1)];
  for (let job = take(); job; job = take()) yield job;
}

export async function runJob({ path, key }: Job, inputs: FamilyInputs, cache: Cache): Promise<FinishedJob> {
  const { family, blobs } = await compileFamily(path, inputs);
  cache.write(key, family);
  return { path, family, blobs };
}
