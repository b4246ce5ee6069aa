import { dirname, join, relative, resolve, sep } from "node:path";
import { CannotCheck } from "../../../core/errors.js";
import { notARepository } from "../native/locate.js";
import type { Disk } from "./disk.js";

export interface Layout {
  prefix: string;
  gitDir: string;
  commonDir: string;
  bare: boolean;
}

/** Finds the repository that holds `root`, and refuses the formats that isomorphic-git would read wrongly. */
export async function findLayout(disk: Disk, root: string): Promise<Layout> {
  for (let top = root; ; top = dirname(top)) {
    const link = (await disk.text(join(top, ".git")))?.match(/^gitdir: (.+)/)?.[1];
    for (const gitDir of [resolve(top, link ?? ".git"), top]) {
      const commonDir = resolve(gitDir, (await disk.text(join(gitDir, "commondir")))?.trim() ?? ".");
      if (!(await disk.text(join(gitDir, "HEAD"))) || !(await disk.isFolder(join(commonDir, "objects")))) continue;
      await refuseUnreadable(disk, commonDir);
      const bare = gitDir === top;
      const prefix = bare || top === root ? "" : `${relative(top, root).replaceAll(sep, "/")}/`;
      return { prefix, gitDir, commonDir, bare };
    }
    if (top === dirname(top)) throw notARepository(root);
  }
}

async function refuseUnreadable(disk: Disk, commonDir: string): Promise<void> {
  const config = (await disk.text(join(commonDir, "config"))) ?? "";
  if (/^[ \t]*objectformat\s*=\s*"?sha256/im.test(config)) throw needsNativeGit("a SHA-256 repository");
  if (await disk.isFolder(join(commonDir, "reftable"))) throw needsNativeGit("refs that are stored as a reftable");
}

export function needsNativeGit(what: string): CannotCheck {
  return new CannotCheck({
    message: `the isomorphic-git back end cannot read ${what}`,
    help: "put git on PATH, and use the native back end",
  });
}
