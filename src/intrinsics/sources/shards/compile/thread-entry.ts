// The second thread of `shareWork`. It is bundled by itself.
import { parentPort, workerData } from "node:worker_threads";
import { cacheOf } from "../../../../core/cache.js";
import { memorySnapshot } from "../../../../core/snapshot.js";
import { readCommonInputs } from "./family.js";
import { runJob, takeJobs } from "./jobs.js";
import type { Assignment } from "./second-thread.js";

async function work({ files, label, paths, emitters, root, queue }: Assignment): Promise<void> {
  const { inputs } = await readCommonInputs({ ...memorySnapshot(files), label }, paths, emitters);
  if (!inputs) return;
  const cache = cacheOf(root);
  for (const job of takeJobs(queue)) {
    const finished = await runJob(job, inputs, cache);
    // A large file has its memory to itself, which can be handed over without a copy.
    const owned = [...finished.blobs.values()].filter(({ buffer, byteLength }) => buffer.byteLength === byteLength);
    parentPort?.postMessage(
      finished,
      owned.map(({ buffer }) => buffer as ArrayBuffer),
    );
  }
  // The thread takes a while to end, and nobody need wait for that.
  parentPort?.postMessage(null);
}

work(workerData);
