import { posix } from "node:path";
import type { EmittedFile } from "../../engine/outputs/banner.js";
import type { Catalog, CatalogHead, Family } from "../catalog/model.js";

/** A file whose source is plain from the part of the emitter that gave it. */
export type BareFile = Pick<EmittedFile, "path" | "body" | "tail">;

/**
 * Pure functions from the catalog to files. Only those that take one family see entries, so that their results can be
 * kept until that family changes.
 */
export interface Emitter<Summary = unknown> {
  /** What a policy calls it. */
  name: string;
  /** Where it writes unless the policy says otherwise, relative to the catalog's `generated` folder. */
  directory: string;
  familyFiles?(family: Family): BareFile[];
  /** What `sharedFiles` needs to know of a family's entries, as plain data. */
  summarise?(family: Family): Summary;
  /**
   * The files that belong to no one family. `summaries` are in the order of the families, and `pathTo` gives the way
   * from this emitter's folder to another's.
   */
  sharedFiles?(catalog: CatalogHead, summaries: readonly Summary[], pathTo: (other: Emitter) => string): BareFile[];
}

/** All that an emitter makes of a catalog. */
export function emitAll(emitter: Emitter, catalog: Catalog): EmittedFile[] {
  const summaries = catalog.families.map((family) => emitter.summarise?.(family));
  return [
    ...sharedFilesOf(emitter, catalog, summaries),
    ...catalog.families.flatMap((family) => familyFilesOf(emitter, family)),
  ];
}

export function familyFilesOf(emitter: Emitter, family: Family): EmittedFile[] {
  return emitter.familyFiles?.(family).map((file) => ({ ...file, source: family.path })) ?? [];
}

/** `directories` has each emitter's folder by its name. Without it, they lie side by side as they do by default. */
export function sharedFilesOf(
  emitter: Emitter,
  catalog: CatalogHead,
  summaries: readonly unknown[],
  directories: Readonly<Record<string, string>> = {},
): EmittedFile[] {
  const folder = ({ name, directory }: Emitter): string => `/${directories[name] ?? directory}`;
  const files = emitter.sharedFiles?.(
    catalog,
    summaries,
    (other) => posix.relative(folder(emitter), folder(other)) || ".",
  );
  return files?.map((file) => ({ ...file, source: catalog.paths.overlay })) ?? [];
}
