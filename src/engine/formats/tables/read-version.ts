import type { Ledger } from "../../ledger/model.js";
import type { TableSpec } from "../../ledger/table.js";
import { readerOf } from "../../readers/index.js";
import type { Item, Reading } from "../../readers/reading.js";
import type { TableFile } from "./places.js";

/** How a version was read, and how many were read before it. */
export interface VersionReading extends Reading {
  spec: TableSpec;
  hasPlaces: boolean;
  count: number;
}

/** A hook reads a few versions, each quickly. Past this many it is a history, and one slow reading pays for itself. */
const FEW_VERSIONS = 4;

const latest = new WeakMap<Ledger, VersionReading>();

/** Keeps a reading until the version after it is read. */
export function keepForNext(ledger: Ledger, version: VersionReading): void {
  if (readerOf(version.spec, ledger.path).readChanges) latest.set(ledger, version);
}

/** Reads a version in the cheapest way that its reader has. */
export function readVersion(
  text: string,
  { path, spec, include }: TableFile,
  known: Ledger | undefined,
): VersionReading {
  const reader = readerOf(spec, path);
  const kept = known && latest.get(known);
  if (known) latest.delete(known);
  const earlier = kept?.spec === spec ? kept : undefined;
  const count = earlier ? earlier.count + 1 : 0;
  const quick = count < FEW_VERSIONS ? reader.readQuickly?.(text, path, spec) : undefined;
  if (quick) return { text, items: quick, spec, hasPlaces: false, count };
  const read = (source: string): Item[] => reader.read(source, path, spec, include);
  const changed = earlier?.hasPlaces ? reader.readChanges?.(text, earlier, read) : undefined;
  return { text, items: changed ?? read(text), spec, hasPlaces: true, count };
}
