import { join } from "node:path";
import { errorCode } from "../../../core/errors.js";
import type { Snapshot } from "../../../core/snapshot.js";
import { MAX_TEXT_BYTES, tooLarge } from "../../../core/text.js";
import type { FileSystem } from "../model.js";

/** Reads a caller's file system. What is absent is `undefined`; any other failure throws. */
export class Disk {
  constructor(readonly fs: FileSystem) {}

  async bytes(path: string): Promise<Buffer | undefined> {
    const content = await orAbsent(this.fs.promises.readFile(path));
    return content === undefined ? undefined : Buffer.from(content as Uint8Array);
  }

  async text(path: string): Promise<string | undefined> {
    return (await this.bytes(path))?.toString();
  }

  async isFolder(path: string): Promise<boolean> {
    return (await orAbsent(this.fs.promises.stat(path)))?.isDirectory() ?? false;
  }

  workTree(root: string): Snapshot {
    const { promises } = this.fs;
    const list = async (path: string): Promise<string[]> => {
      const found = await orAbsent(promises.stat(join(root, path)));
      if (!found?.isDirectory()) return found ? [path] : [];
      const names = ((await promises.readdir(join(root, path))) as string[]).filter((name) => name !== ".git");
      return (await Promise.all(names.map((name) => list(path === "" ? name : `${path}/${name}`)))).flat().sort();
    };
    return {
      label: "the work tree",
      list,
      read: async (path) => {
        const found = await orAbsent(promises.stat(join(root, path)));
        if (found && found.size > MAX_TEXT_BYTES) throw tooLarge(path, MAX_TEXT_BYTES);
        return found?.isFile() ? this.bytes(join(root, path)) : undefined;
      },
    };
  }
}

async function orAbsent<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}
