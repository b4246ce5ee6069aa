// Where a sequence keeps its commits. The same gates read real Git and the repository in memory.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type OpenProject, projectAt } from "../../src/project/open.js";

export type Files = Record<string, string>;

export interface Store {
  commit(files: Files, parents: string[]): string;
  setRef(ref: string, id: string | undefined): void;
  /** Puts these files in the work tree and the index, on top of the heads. */
  checkOut(heads: string[], files: Files): void;
  open(): OpenProject;
  close(): void;
}

export function gitStore(backend: "native" | "isomorphic"): Store {
  const root = mkdtempSync(join(tmpdir(), "intrinsic-ledger-model-"));
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: root,
      encoding: "utf8",
    }).trim();
  git("init", "--quiet", "--initial-branch=main");
  let count = 0;

  function stage(files: Files) {
    for (const name of readdirSync(root)) if (name !== ".git") rmSync(join(root, name), { recursive: true });
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
    git("add", "--all");
  }

  return {
    commit(files, parents) {
      stage(files);
      return git("commit-tree", git("write-tree"), ...parents.flatMap((id) => ["-p", id]), "-m", `Commit ${count++}`);
    },
    setRef: (ref, id) => void git("update-ref", ...(id ? [ref, id] : ["-d", ref])),
    checkOut([head, other], files) {
      git("update-ref", "--no-deref", "HEAD", head);
      if (other) writeFileSync(join(root, ".git/MERGE_HEAD"), `${other}\n`);
      else rmSync(join(root, ".git/MERGE_HEAD"), { force: true });
      stage(files);
    },
    open: () => projectAt({ repoRoot: root, backend }),
    close: () => rmSync(root, { recursive: true }),
  };
}
