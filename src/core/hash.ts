import { hash } from "node:crypto";

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content, "hex");
}

/** A short checksum that tells versions of a text apart. It detects accidents, and is no signature. */
export function digest(content: string | Uint8Array): string {
  return sha256(content).slice(0, 16);
}
