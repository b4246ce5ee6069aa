import type { KeyPath } from "../../core/toml-layout.js";

/** Something wrong in a form. The shard's loader adds the file, and the line of `key`. */
export class Mistake extends Error {
  constructor(
    message: string,
    readonly help: string,
    public key?: KeyPath,
  ) {
    super(message);
  }
}

/** Runs `read`, and lays any mistake that has no key yet at this one. */
export function atKey<T>(key: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw laidAt(key, error);
  }
}

export function laidAt(key: string, error: unknown): unknown {
  if (error instanceof Mistake) error.key ??= [key];
  return error;
}
