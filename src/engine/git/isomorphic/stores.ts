import { delimiter, join, resolve, sep } from "node:path";
import { expandOid, readObject } from "isomorphic-git";
import { CannotCheck, errorCode } from "../../../core/errors.js";
import type { GitObject } from "../objects.js";
import { lines } from "../run.js";
import type { Disk } from "./disk.js";

type Store = { fs: Parameters<typeof readObject>[0]["fs"]; gitdir: string; cache: object };

const STORE = resolve("/store");

/** A repository's objects, read by isomorphic-git from each folder that holds some. */
export class Stores {
  private constructor(private readonly stores: readonly Store[]) {}

  /** Follows alternates, and reads the pushed objects that `pre-receive` holds in quarantine. */
  static async open(disk: Disk, commonDir: string, env: NodeJS.ProcessEnv): Promise<Stores> {
    const own = join(commonDir, "objects");
    const folders = new Set([own]);
    const quarantine = resolve(env.GIT_QUARANTINE_PATH ?? own);
    if (quarantine.startsWith(own + sep)) folders.add(quarantine);
    for (const folder of env.GIT_ALTERNATE_OBJECT_DIRECTORIES?.split(delimiter) ?? []) folders.add(resolve(folder));
    for (const folder of folders) {
      const alternates = lines((await disk.text(join(folder, "info/alternates"))) ?? "");
      for (const line of alternates) if (!line.startsWith("#")) folders.add(resolve(folder, line));
    }
    return new Stores([...folders].map((folder) => storeAt(disk, folder)));
  }

  readonly find = async (oid: string): Promise<GitObject | undefined> => {
    const found = await this.first(oid, (store) => readObject({ ...store, oid, format: "content" }));
    return found && { id: oid, type: found.type, content: Buffer.from(found.object as Uint8Array) };
  };

  /** The one object whose ID starts so. */
  expand(oid: string): Promise<string | undefined> {
    return this.first(oid, (store) => expandOid({ ...store, oid }));
  }

  private async first<T>(oid: string, read: (store: Store) => Promise<T>): Promise<T | undefined> {
    for (const store of this.stores) {
      try {
        return await read(store);
      } catch (error) {
        if (errorCode(error) === "NotFoundError") continue;
        throw new CannotCheck({
          message: `isomorphic-git could not read object ${oid}: ${error instanceof Error ? error.message : error}`,
          help: "put git on PATH, and use the native back end; git fsck finds damage",
        });
      }
    }
    return undefined;
  }
}

/** isomorphic-git looks in `GITDIR/objects` alone, and asks for a whole `fs`: it gets a read-only view of one folder. */
function storeAt({ fs: { promises } }: Disk, folder: string): Store {
  const real = (path = ""): string =>
    resolve(path) === STORE ? folder : join(folder, path.replace(/^.*?objects/, ""));
  const refuse = (): Promise<never> => Promise.reject(new Error("a check never writes"));
  const stat = (path: string): Promise<unknown> => promises.stat(real(path));
  const view = {
    readFile: async (path?: string) => promises.readFile(real(path)),
    // A folder of loose objects may have no `pack` below it.
    readdir: (path: string) =>
      promises.readdir(real(path)).catch((error) => (errorCode(error) === "ENOENT" ? [] : Promise.reject(error))),
    stat,
    lstat: stat,
    readlink: refuse,
    writeFile: refuse,
    unlink: refuse,
    mkdir: refuse,
    rmdir: refuse,
    symlink: refuse,
  };
  return { fs: { promises: view }, gitdir: STORE, cache: {} };
}
