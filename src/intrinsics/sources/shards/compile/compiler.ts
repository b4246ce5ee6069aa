import { type Cache, type CacheKey, cached } from "../../../../core/cache.js";
import { once } from "../../../../core/memo.js";
import { readOnce, type Snapshot } from "../../../../core/snapshot.js";
import { isGitSnapshot } from "../../../../engine/git/snapshot.js";
import { type Emitter, sharedFilesOf } from "../../../bindings/emitter.js";
import { type CatalogPaths, readLedger } from "../../../catalog/load.js";
import { readSharedInputs } from "../../../catalog/overlay.js";
import { type CompiledFamily, compileFamily, type FamilyInputs, numberingOf } from "./family.js";
import { keysOf } from "./keys.js";
import { type Diagnosis, type Linked, link } from "./link.js";
import { type Blobs, type KnownFile, render } from "./rendered.js";

/**
 * Compiles the catalog in one snapshot, and does only the work whose result the cache lacks. With no input changed,
 * nothing is parsed. With one shard changed, that family is compiled, and all are linked again.
 */
export class CatalogCompiler {
  private readonly snapshot: Snapshot;
  private readonly blobs: Blobs = new Map();
  private readonly keys = once(() => keysOf(this.snapshot, this.paths, this.emitters));
  private readonly shared = once(() => readSharedInputs(this.snapshot, this.paths.directory));
  private readonly ledger = once(() => readLedger(this.snapshot, this.paths));
  private readonly linked = once(() => this.link());
  private readonly sharedFiles = once(() => this.renderSharedFiles());

  constructor(
    snapshot: Snapshot,
    private readonly paths: CatalogPaths,
    private readonly emitters: readonly Emitter[],
    private readonly cache: Cache,
  ) {
    // A file on disk may be saved meanwhile, and what is compiled must be what was hashed.
    this.snapshot = isGitSnapshot(snapshot) ? snapshot : readOnce(snapshot);
  }

  async diagnose(): Promise<Diagnosis> {
    return cached(this.cache, (await this.keys()).whole("diagnosis"), async () => (await this.linked()).diagnosis);
  }

  /** Every output. Ask only once the diagnosis has shown that the inputs can be read. */
  async files(): Promise<KnownFile[]> {
    return cached(this.cache, (await this.keys()).whole("files"), async () => [
      ...(await this.sharedFiles()),
      ...(await this.linked()).families.flatMap((family) => family.files),
    ]);
  }

  /** No cache holds an output's bytes, so the family or the shared files are built again if need be. */
  async bytesOf({ blobId, source, path }: KnownFile): Promise<Uint8Array> {
    if (!this.blobs.has(blobId)) {
      const inputs = await this.familyInputs();
      if (inputs && (await this.keys()).families.has(source)) await compileFamily(source, inputs, this.blobs);
      else await this.sharedFiles();
    }
    const bytes = this.blobs.get(blobId);
    if (!bytes) throw new Error(`${path} came out differently from the same inputs`);
    return bytes;
  }

  private async link(): Promise<Linked> {
    const inputs = await this.familyInputs();
    const families: CompiledFamily[] = [];
    if (inputs)
      for (const [path, key] of (await this.keys()).families) families.push(await this.family(path, key, inputs));
    return link(await this.shared(), await this.ledger(), families);
  }

  private async family(path: string, key: CacheKey, inputs: FamilyInputs): Promise<CompiledFamily> {
    const known = this.cache.read<CompiledFamily>(key);
    if (known && known.numbering === numberingOf(known.shard, inputs.rows)) return known;
    const family = await compileFamily(path, inputs, this.blobs);
    this.cache.write(key, family);
    return family;
  }

  /** Absent if the inputs that all families share have a fault. */
  private async familyInputs(): Promise<FamilyInputs | undefined> {
    const [{ imported: facts, pins }, { rows }] = await Promise.all([this.shared(), this.ledger()]);
    const { snapshot, paths, emitters } = this;
    return pins && { snapshot, directory: paths.directory, facts, pins, rows, emitters };
  }

  private async renderSharedFiles(): Promise<KnownFile[]> {
    const { head, families } = await this.linked();
    return this.emitters.flatMap((emitter) => {
      const summaries = families.map((family) => family.summaries[emitter.name]);
      return render(emitter.name, sharedFilesOf(emitter, head, summaries), this.blobs);
    });
  }
}
