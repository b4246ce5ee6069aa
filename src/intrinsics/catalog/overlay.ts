import { posix } from "node:path";
import * as z from "zod";
import { readToml } from "../../core/document.js";
import { InvalidInput } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { mustValidate } from "../../core/validate.js";
import { lockPath, type Pins, readPins } from "../toolchain/pins.js";
import { clashes } from "./clashes.js";
import { type LlvmFacts, readImported } from "./llvm/imported.js";
import type { Definition, Exclusion, Family, Outline } from "./model.js";
import { mustRead } from "./must-read.js";
import { prose } from "./shard/prose.js";
import type { LoadedShard } from "./shard/read.js";

/** The inputs that all shards share: `overlay.toml`, LLVM's facts and the pins. */
export interface SharedInputs {
  /** Of `overlay.toml`. */
  path: string;
  catalogVersion: string;
  intrinsicAbi: number;
  notice: string;
  imported: LlvmFacts;
  /** Absent if they or LLVM's facts have a fault. No shard can be read then. */
  pins?: Pins;
  /** Where there is any, the rest holds only what could be read. */
  faults: readonly Fault[];
}

/** What people wrote, resolved against LLVM's facts. It holds no ABI IDs. */
export interface Overlay<Member = Definition> extends SharedInputs {
  /** Sorted by name. */
  families: readonly Family<Member>[];
  definitions: readonly Member[];
  excluded: readonly Exclusion[];
}

/** With `only`, of those shards alone. */
export async function loadOverlay(snapshot: Snapshot, directory: string, only?: readonly string[]): Promise<Overlay> {
  const shared = await readSharedInputs(snapshot, directory);
  const paths = shared.pins ? (only ?? (await shardPaths(snapshot, directory))) : [];
  return linkShards(shared, await Promise.all(paths.map((path) => loadShard(snapshot, path, shared.imported))));
}

export function sharedPaths(directory: string): { header: string; imported: string; lock: string } {
  return {
    header: posix.join(directory, "overlay.toml"),
    imported: posix.join(directory, "imported.json"),
    lock: lockPath(directory),
  };
}

export async function shardPaths(snapshot: Snapshot, directory: string): Promise<string[]> {
  return (await snapshot.list(posix.join(directory, "overlay"))).filter(isShard);
}

/** Of a file in the folder of shards. */
export function isShard(path: string): boolean {
  return /\/[^./][^/]*\.toml$/.test(path);
}

export async function readSharedInputs(snapshot: Snapshot, directory: string): Promise<SharedInputs> {
  const [header, facts] = [await readHeader(snapshot, directory), await readFacts(snapshot, directory)];
  return { ...header, ...facts, faults: [...header.faults, ...facts.faults] };
}

/** The shared inputs that `overlay.toml` gives. */
export async function readHeader(
  snapshot: Snapshot,
  directory: string,
): Promise<Omit<SharedInputs, "imported" | "pins">> {
  const path = sharedPaths(directory).header;
  const help =
    "restore it from Git, or correct `directory` under [catalog] in the policy; to start a catalog, run: intrinsic-ledger init";
  const schema = z.strictObject({
    schema: z.literal(1),
    catalog_version: z.string().regex(/^\d+\.\d+\.\d+(-[\w.-]+)?$/, "expected a version such as 1.0.0"),
    intrinsic_abi: z.int().positive(),
    notice: z.string().optional(),
  });
  const faults: Fault[] = [];
  const header = await orFault(faults, async () =>
    mustValidate(readToml(await mustRead(snapshot, path, help), path), schema),
  );
  const { catalog_version: catalogVersion = "0.0.0", intrinsic_abi: intrinsicAbi = 1, notice = "" } = header ?? {};
  return { path, catalogVersion, intrinsicAbi, notice: prose(notice), faults };
}

/** The shared inputs that a shard is read against. */
export async function readFacts(
  snapshot: Snapshot,
  directory: string,
): Promise<Pick<SharedInputs, "imported" | "pins" | "faults">> {
  const path = sharedPaths(directory).imported;
  const faults: Fault[] = [];
  const records = await orFault(faults, async () =>
    readImported(await mustRead(snapshot, path, "run: intrinsic-ledger extract"), path),
  );
  const pins = await orFault(faults, () => readPins(snapshot, directory));
  return {
    imported: records ? { ...records, targetTable: pins?.targetTable } : { llvmVersion: "", records: new Map() },
    pins: records && pins,
    faults,
  };
}

export async function loadShard(snapshot: Snapshot, path: string, facts: LlvmFacts): Promise<LoadedShard> {
  // A run that finds every family in the cache does not load the shards' schema.
  const { readShard } = await import("./shard/read.js");
  const faults: Fault[] = [];
  const shard = await orFault(faults, async () => readShard(await mustRead(snapshot, path), path, facts));
  return shard ?? { excluded: [], faults };
}

/** A shard with another form of its entries. */
export function withEntries<Member>(shard: LoadedShard<unknown>, entries: readonly Member[]): LoadedShard<Member> {
  return { ...shard, family: shard.family && { ...shard.family, entries } };
}

/** Puts shards together, each of which was read alone. */
export function linkShards<Member extends Outline, Shared extends Pick<SharedInputs, "faults">>(
  shared: Shared,
  shards: readonly LoadedShard<Member>[],
): Shared & Omit<Overlay<Member>, keyof SharedInputs> {
  const families = shards.flatMap((shard) => shard.family ?? []).sort((a, b) => (a.name < b.name ? -1 : 1));
  const excluded = shards.flatMap((shard) => shard.excluded);
  return {
    ...shared,
    families,
    definitions: families.flatMap((family) => family.entries),
    excluded,
    faults: [...shared.faults, ...shards.flatMap((shard) => shard.faults), ...clashes(families, excluded)],
  };
}

/** What `read` gives. If a file is bad, its fault joins the others. */
async function orFault<T>(faults: Fault[], read: () => Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    faults.push(error.fault);
    return undefined;
  }
}
