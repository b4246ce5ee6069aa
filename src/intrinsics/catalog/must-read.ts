import { InvalidInput } from "../../core/errors.js";
import type { Snapshot } from "../../core/snapshot.js";

/** A file that every catalog of its kind has. Throws `InvalidInput` if it is missing. */
export async function mustRead(snapshot: Snapshot, path: string, help = "restore it from Git"): Promise<Uint8Array> {
  const bytes = await snapshot.read(path);
  if (bytes) return bytes;
  throw new InvalidInput({ path, message: `${snapshot.label} has no such file`, help });
}
