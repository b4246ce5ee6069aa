import { blobId } from "../../../../engine/git/blob.js";
import { type EmittedFile, withBanner } from "../../../../engine/outputs/banner.js";

/** An output, without its bytes. */
export interface KnownFile {
  emitter: string;
  /** From the emitter's folder. */
  path: string;
  source: string;
  blobId: string;
}

/** The bytes of outputs, by their blobs' IDs. */
export type Blobs = Map<string, Uint8Array>;

/** Gives an emitter's files their banners, and puts their bytes in `blobs`. */
export function render(emitter: string, files: readonly EmittedFile[], blobs: Blobs): KnownFile[] {
  return files.map((file) => {
    const bytes = withBanner(file);
    const known = { emitter, path: file.path, source: file.source, blobId: blobId(bytes) };
    blobs.set(known.blobId, bytes);
    return known;
  });
}
