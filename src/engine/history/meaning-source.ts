import type { Fault } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { blobId } from "../git/blob.js";
import { isGitSnapshot } from "../git/snapshot.js";
import type { MeaningReader } from "../ledger/meaning.js";

/** The files that give entries their meaning, each with a value that changes when its meaning can. */
export async function meaningFiles(snapshot: Snapshot, reader: MeaningReader): Promise<ReadonlyMap<string, string>> {
  const listings = await Promise.all(reader.paths.map((path) => blobIds(snapshot, path)));
  return reader.versions(new Map(listings.flatMap((listing) => [...listing])));
}

export function unreadNote({ label }: Snapshot, { path, message }: Fault): string {
  return `some meanings were not compared, since ${path ?? "the catalog"} could not be read in ${label}: ${message}`;
}

// A file on disk is hashed as Git would, so that one which equals a commit's costs no read from Git and no parsing.
async function blobIds(snapshot: Snapshot, path: string): Promise<Map<string, string>> {
  if (isGitSnapshot(snapshot)) return new Map([...(await snapshot.files(path))].map(([name, { id }]) => [name, id]));
  const ids = new Map<string, string>();
  for (const name of await snapshot.list(path)) {
    const bytes = await snapshot.read(name);
    if (bytes) ids.set(name, blobId(bytes));
  }
  return ids;
}
