import { lstatSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { applyChanges, pathInside } from "../../core/apply.js";
import { readJson } from "../../core/document.js";
import { CannotCheck, errorCode } from "../../core/errors.js";
import { digest } from "../../core/hash.js";
import { withLock } from "../../core/lock.js";
import { plural } from "../../core/text.js";
import { mustValidate } from "../../core/validate.js";

export type Files = ReadonlyMap<string, string | Uint8Array>;

const manifestSchema = z.object({ schema: z.literal(1), files: z.record(z.string(), z.string()) });

/**
 * Writes files into a folder that may hold other things. A manifest for each `output` lists what we wrote, with
 * checksums, so a file is replaced or removed only while it is exactly what an earlier run left. `what` names the files
 * in messages. Returns the old files that were kept, because they had been edited.
 */
export async function publish(folder: string, output: string, files: Files, what = "the manual"): Promise<string[]> {
  const root = makeFolder(folder);
  const manifest = `.intrinsic-ledger-${output}.json`;
  return withLock(root, async () => {
    const before = readManifest(root, manifest, join(folder, manifest));
    const after = new Map([...files].map(([path, content]) => [path, checksum(content)]));

    const changes = new Map<string, string | Uint8Array | null>();
    const inTheWay: string[] = [];
    const kept: string[] = [];
    for (const path of new Set([...after.keys(), ...before.keys()])) {
      const found = checksumAt(root, path);
      if (found === after.get(path)) continue;
      if (found === undefined || found === before.get(path)) changes.set(path, files.get(path) ?? null);
      else (after.has(path) ? inTheWay : kept).push(path);
    }
    if (inTheWay.length > 0) {
      throw new CannotCheck({
        message: `${folder} holds ${plural(inTheWay.length, "file")} that ${what} would overwrite, and that it did not write or that changed since; nothing was written`,
        excerpt: inTheWay.slice(0, 10),
        help: "move them away, or give --out another folder",
      });
    }
    changes.set(manifest, `${JSON.stringify({ schema: 1, files: Object.fromEntries(after) }, null, 1)}\n`);
    await applyChanges(root, changes);
    return kept;
  });
}

/** The checksums that an earlier run left, by path. */
function readManifest(root: string, name: string, shownPath: string): Map<string, string> {
  if (checksumAt(root, name) === undefined) return new Map();
  const { files } = mustValidate(readJson(readFileSync(join(root, name)), shownPath), manifestSchema);
  return new Map(Object.entries(files));
}

function makeFolder(folder: string): string {
  try {
    mkdirSync(folder, { recursive: true });
    return realpathSync(folder);
  } catch (error) {
    if (errorCode(error) !== "EEXIST" && errorCode(error) !== "ENOTDIR") throw error;
    throw new CannotCheck({
      message: `${folder} is not a folder`,
      help: "give --out a folder, or a name for a new one",
    });
  }
}

/** A manual that is kept in Git may be checked out with CRLF. */
function checksum(content: string | Uint8Array): string {
  const bytes = Buffer.from(content);
  return digest(
    bytes.includes("\r\n") ? Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1") : bytes,
  );
}

function checksumAt(root: string, path: string): string | undefined {
  try {
    const file = pathInside(root, path);
    return lstatSync(file).isFile() ? checksum(readFileSync(file)) : "not a file";
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}
