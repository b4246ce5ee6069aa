import { posix } from "node:path";
import { CannotCheck } from "../../core/errors.js";
import { type EmittedFile, withBanner } from "./banner.js";

export interface Output {
  /** The input that a person edits to change it. */
  source: string;
  /** The ID of its Git blob, where that is known. A file that has this ID is right, and need not be built. */
  blobId?: string;
  bytes(): Promise<Uint8Array>;
}

/** Every output, by its path from the repository root. `generate` writes this map, and `check` compares with it. */
export type Outputs = ReadonlyMap<string, Output>;

/** What one emitter gave. */
export interface Emitted {
  name: string;
  /** From the repository root. */
  directory: string;
  /** Each with its path from that directory. */
  files: readonly (Output & { path: string })[];
}

/** An emitter's files, each of which gets its banner when it is asked for. */
export function withBanners(name: string, directory: string, files: readonly EmittedFile[]): Emitted {
  const outputs = files.map((file) => ({
    path: file.path,
    source: file.source,
    bytes: async () => withBanner({ ...file, path: posix.join(directory, file.path) }),
  }));
  return { name, directory, files: outputs };
}

export function placeOutputs(emitted: readonly Emitted[]): Outputs {
  const outputs = new Map<string, Output>();
  // Some file systems ignore case.
  const writers = new Map<string, string>();
  for (const { name, directory, files } of emitted) {
    for (const file of files) {
      if (/^$|^\/|\/$|[\\\0\n\r]|(^|\/)(\.\.|\.git)(\/|$)/i.test(file.path)) {
        throw new CannotCheck({
          message: `the emitter ${name} gave the path ${JSON.stringify(file.path)}, which is no file in its folder`,
          help: "give a relative path, with forward slashes and no `..`",
        });
      }
      const path = posix.join(directory, file.path);
      const writer = writers.get(path.toLowerCase());
      if (writer) {
        const message = `this file is written twice, by the emitters ${writer} and ${name}`;
        throw new CannotCheck({ path, message, help: "give each emitter its own folder, and each file its own name" });
      }
      writers.set(path.toLowerCase(), name);
      outputs.set(path, file);
    }
  }
  return outputs;
}
