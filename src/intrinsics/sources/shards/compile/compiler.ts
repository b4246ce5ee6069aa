import { setImmediate } from "node:timers/promises";
import { type Cache, cached, cacheOf } from "../../../../core/cache.js";
import { once } from "../../../../core/memo.js";
import { readOnce, type Snapshot } from "../../../../core/snapshot.js";
import { isGitSnapshot } from "../../../../engine/git/snapshot.js";
import { faultsInRows } from "../../../../engine/policy/rules/ledger/soundness.js";
import { sharedFilesOf } from "../../../bindings/emitter.js";
import { emittersNamed } from "../emitters.js";
import { type CommonInputs, type CompiledFamily, compileFamily, numberingOf, readCommonInputs } from "./family.js";
import { type FinishedJob, type Job, runJob, takeJobs } from "./jobs.js";
import { type CatalogKeys, keysOf } from "./keys.js";
import { type Diagnosis, type Linked, link } from "./link.js";
import { type Blobs, type KnownFile, render } from "./rendered.js";
import { type Setting, shareWork } from "./second-thread.js";

/**
 * Compiles the catalog in one snapshot, and does only the work whose result the cache lacks. With no input changed,
 * nothing is parsed. With one shard changed, that family is compiled, and all are linked again.
 */
export class CatalogCompiler {
  private readonly snapshot: Snapshot;
  private readonly cache: Cache;
  private readonly keys: () => Promise<CatalogKeys>;
  private readonly common: () => Promise<CommonInputs>;
  private readonly blobs: Blobs = new Map();
  private readonly linked = once(() => this.link());
  private readonly sharedFiles = once(() => this.renderSharedFiles());

  constructor(
    snapshot: Snapshot,
    private readonly setting: Setting,
  ) {
    const { paths, emitters, root } = setting;
    // A file on disk may be saved meanwhile, and what is compiled must be what was hashed.
    this.snapshot = readOnce(snapshot);
    this.cache = cacheOf(root);
    this.keys = once(() => keysOf(isGitSnapshot(snapshot) ? snapshot : this.snapshot, paths, emitters));
    this.common = once(() => readCommonInputs(this.snapshot, paths, emitters));
  }

  async diagnose(): Promise<Diagnosis> {
    return cached(this.cache, (await this.keys()).whole("diagnosis"), async () => (await this.linked()).diagnosis);
  }

  /** Every output. Ask only once the diagnosis has shown that the inputs can be read. */
  async files(): Promise<KnownFile[]> {
    const key = (await this.keys()).whole("files", this.setting.directories);
    return cached(this.cache, key, async () => [
      ...(await this.sharedFiles()),
      ...(await this.linked()).families.flatMap((family) => family.files),
    ]);
  }

  /** No cache holds an output's bytes, so the family or the shared files are built again if need be. */
  async bytesOf({ blobId, source, path }: KnownFile): Promise<Uint8Array> {
    if (!this.blobs.has(blobId)) {
      const { inputs } = await this.common();
      if (inputs && (await this.keys()).families.has(source)) this.keep((await compileFamily(source, inputs)).blobs);
      else await this.sharedFiles();
    }
    const bytes = this.blobs.get(blobId);
    if (!bytes) throw new Error(`${path} came out differently from the same inputs`);
    return bytes;
  }

  private async link(): Promise<Linked> {
    const families = await this.families();
    const { shared, ledger } = await this.common();
    const { ledger: key } = await this.keys();
    const ofRows = await cached(this.cache, key, async () => (ledger.ledger ? faultsInRows(ledger.ledger) : []));
    return link(shared, ledger, ofRows, families);
  }

  /** In the order of their shards' paths. */
  private async families(): Promise<CompiledFamily[]> {
    const jobs = [...(await this.keys()).families].map(([path, key]): Job => ({ path, key }));
    const known = new Map(jobs.map(({ path, key }) => [path, this.cache.read<CompiledFamily>(key)]));
    const missing = jobs.filter(({ path }) => !known.get(path));
    const accept = ({ path, family, blobs }: FinishedJob): CompiledFamily => {
      known.set(path, family);
      this.keep(blobs);
      return family;
    };
    const { queue, helped } = await shareWork(missing, this.snapshot, this.setting, accept);
    const { inputs } = await this.common();
    if (!inputs) return [];
    for (const job of takeJobs(queue)) {
      accept(await runJob(job, inputs, this.cache));
      // The other thread's results arrive only between turns of the event loop.
      await setImmediate();
    }
    await helped;

    const families: CompiledFamily[] = [];
    for (const job of jobs) {
      const family = known.get(job.path);
      const isCurrent = family && family.numbering === numberingOf(family.outlines, inputs.rows);
      families.push(isCurrent ? family : accept(await runJob(job, inputs, this.cache)));
    }
    return families;
  }

  private async renderSharedFiles(): Promise<KnownFile[]> {
    const { head, families } = await this.linked();
    return emittersNamed(this.setting.emitters).flatMap((emitter) => {
      const summaries = families.map((family) => family.summaries[emitter.name]);
      return render(emitter.name, sharedFilesOf(emitter, head, summaries, this.setting.directories), this.blobs);
    });
  }

  private keep(blobs: Blobs): void {
    for (const [id, bytes] of blobs) this.blobs.set(id, bytes);
  }
}
