import { createHash } from "node:crypto";

/** The ID that Git gives this content. */
export function blobId(content: Uint8Array, format: "sha1" | "sha256" = "sha1"): string {
  return createHash(format).update(`blob ${content.length}\0`).update(content).digest("hex");
}
