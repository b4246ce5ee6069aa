import { posix } from "node:path";
import { CannotCheck } from "../../core/errors.js";
import { type EmittedFile, withBanner } from "./banner.js";

export interface Output {
  /** The input that a person edits to change it. */
  source: string;
  /** Built when it is asked for, and not kept, so that one file at a time is in memory. */
  bytes(): Uint8Array;
}

/** Every output, by its path from the repository root. `generate` writes this map, and `check` compares with it. */
export type Outputs = ReadonlyMap<string, Output>;

/** What one emitter gave. */
export interface Emitted {
  name: string;
  /** From the repository root. */
  directory: string;
  files: readonly EmittedFile[];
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
      outputs.set(path, {
        source: file.source,
        bytes: () => withBanner({ path, source: file.source, body: file.body, comment: file.comment }),
      });
    }
  }
  return outputs;
}
