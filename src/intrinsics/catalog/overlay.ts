import { posix } from "node:path";
import { readToml } from "../../core/document.js";
import { InvalidInput } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { mustValidate } from "../../core/validate.js";
import { readPins } from "../toolchain/pins.js";
import { type LlvmFacts, readImported } from "./llvm/imported.js";
import type { Definition, Exclusion, Family } from "./model.js";
import { prose } from "./shard/prose.js";
import { readShard } from "./shard/read.js";
import { headerSchema } from "./shard/schema.js";

/** What people wrote, resolved against LLVM's facts. It holds no ABI IDs. */
export interface Overlay {
  /** Of `overlay.toml`. */
  path: string;
  catalogVersion: string;
  intrinsicAbi: number;
  notice: string;
  imported: LlvmFacts;
  families: readonly Family<Definition>[];
  definitions: readonly Definition[];
  excluded: readonly Exclusion[];
  /** Where there is any, the overlay holds only what could be read. */
  faults: readonly Fault[];
}

export async function loadOverlay(snapshot: Snapshot, directory: string): Promise<Overlay> {
  const faults: Fault[] = [];
  const parse = async <T>(
    path: string,
    help: string,
    read: (bytes: Uint8Array, path: string) => T,
  ): Promise<T | undefined> => {
    try {
      const bytes = await snapshot.read(path);
      if (bytes) return read(bytes, path);
      faults.push({ path, message: `${snapshot.label} has no such file`, help });
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      faults.push(error.fault);
    }
    return undefined;
  };

  const path = posix.join(directory, "overlay.toml");
  const header = await parse(path, "restore it from Git, or run: intrinsic-ledger init", (bytes) =>
    mustValidate(readToml(bytes, path), headerSchema),
  );
  const records = await parse(posix.join(directory, "imported.json"), "run: intrinsic-ledger extract", readImported);
  const pins = await readPins(snapshot, directory).catch((error) => {
    if (!(error instanceof InvalidInput)) throw error;
    faults.push(error.fault);
  });
  const imported = records && pins ? { ...records, targetTable: pins.targetTable } : undefined;
  const shardPaths = (await snapshot.list(posix.join(directory, "overlay"))).filter((file) =>
    /\/[^./][^/]*\.toml$/.test(file),
  );
  const shards = imported
    ? await Promise.all(
        shardPaths.map((file) => parse(file, "restore it from Git", (bytes) => readShard(bytes, file, imported))),
      )
    : [];

  const families = shards.flatMap((shard) => shard?.family ?? []).sort((a, b) => (a.name < b.name ? -1 : 1));
  const definitions = families.flatMap((family) => family.entries);
  const excluded = shards.flatMap((shard) => shard?.excluded ?? []);
  return {
    path,
    catalogVersion: header?.catalog_version ?? "0.0.0",
    intrinsicAbi: header?.intrinsic_abi ?? 1,
    notice: prose(header?.notice ?? ""),
    imported: imported ?? records ?? { llvmVersion: "", records: new Map() },
    families,
    definitions,
    excluded,
    faults: [...faults, ...shards.flatMap((shard) => shard?.faults ?? []), ...clashes(families, definitions, excluded)],
  };
}

function clashes(
  families: readonly Family<Definition>[],
  definitions: readonly Definition[],
  excluded: readonly Exclusion[],
): Fault[] {
  const faults = new Map<unknown, Fault>();
  families.forEach(({ name, path }, index) => {
    const before = families[index - 1];
    if (before?.name === name)
      faults.set(path, { path, message: `${before.path} is the family ${name} too`, help: "rename one file" });
  });
  const exclusions = new Map(excluded.map((exclusion) => [exclusion.symbol, exclusion]));
  // IDs, keys and C symbols cannot be mistaken for each other where that matters, so one table serves them all.
  const owners = new Map<string, Definition>();
  for (const definition of definitions) {
    const { id, key, aliases, externs, betterName, llvm, source } = definition;
    const report = (message: string, help: string): void => {
      if (!faults.has(source))
        faults.set(source, { path: source.path, line: source.line(), catalog_id: id, message, help });
    };
    for (const name of [id, key, ...aliases, ...externs, ...(betterName ? [betterName] : [])]) {
      const owner = owners.get(name);
      if (owner)
        report(
          `${name} is already taken, at ${owner.source.path}:${owner.source.line()}`,
          "give each entry its own; a template must use every axis that varies",
        );
      owners.set(name, definition);
    }
    const exclusion = llvm && exclusions.get(llvm.symbol);
    if (exclusion)
      report(
        `${exclusion.symbol} has an entry, but the family ${exclusion.family} excludes it`,
        "remove one of the two",
      );
  }
  return [...faults.values()];
}
