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
  const git = (args: string[], input?: string) =>
    execFileSync("git", args, { cwd: root, input, encoding: "utf8" }).trim();
  git(["init", "--quiet", "--initial-branch=main"]);
  let [count, checkedOut] = [0, ""];

  function write(path: string, text: string | undefined) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (text === undefined) rmSync(join(root, path), { force: true });
    else writeFileSync(join(root, path), text);
  }

  return {
    commit(files, [first, ...merged]) {
      const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
      const stream = [
        `commit refs/made/${count}\nmark :1\ncommitter Test <test@example.com> 1700000000 +0000\n`,
        data(`Commit ${count++}`),
        first ? `from ${first}\n` : "",
        ...merged.map((id) => `merge ${id}\n`),
        "deleteall\n",
        ...Object.entries(files).map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`),
        "get-mark :1\n",
      ];
      return git(["fast-import", "--quiet"], stream.join(""));
    },
    setRef: (ref, id) => write(`.git/${ref}`, id && `${id}\n`),
    checkOut([head, other], files) {
      write(".git/HEAD", `${head}\n`);
      write(".git/MERGE_HEAD", other && `${other}\n`);
      if (checkedOut === JSON.stringify(files)) return;
      checkedOut = JSON.stringify(files);
      for (const name of readdirSync(root)) if (name !== ".git") rmSync(join(root, name), { recursive: true });
      for (const [path, text] of Object.entries(files)) write(path, text);
      git(["add", "--all"]);
    },
    open: () => projectAt({ repoRoot: root, backend }),
    close: () => rmSync(root, { recursive: true }),
  };
}
