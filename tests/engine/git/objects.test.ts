// Commits and trees are decoded by us, so each back end must say of them what Git does.
import { expect, test } from "vitest";
import { openRepository } from "../../../src/engine/git/repository.js";
import { BACKENDS } from "../../support/history.js";
import { Sandbox } from "../../support/sandbox.js";

/** Stores an object just as it is written, which Git's usual commands would tidy. */
const stored = (repo: Sandbox, type: string, ...parts: Buffer[]) =>
  repo
    .write({ ".git/object": Buffer.concat(parts) })
    .git("hash-object", "-w", "--literally", "-t", type, ".git/object");

test.each(BACKENDS)("old modes, odd names and another encoding are read as Git reads them (%s)", async (backend) => {
  const repo = Sandbox.repository();
  const blob = stored(repo, "blob", Buffer.from("text"));
  const entry = (mode: string, name: string, id: string) => [Buffer.from(`${mode} ${name}\0`), Buffer.from(id, "hex")];
  const inner = stored(repo, "tree", ...entry("100664", "a b\né", blob), ...entry("100775", "run", blob));
  const tree = stored(repo, "tree", ...entry("040000", "dir", inner), ...entry("120000", "link", blob));
  const people = "author René <r@example.com> 1700000000 +0100\ncommitter C <c@example.com> 1700000060 +0100";
  const text = `tree ${tree}\n${people}\nencoding ISO-8859-1\n\nCafé\nau lait\n\nThe body.\n`;
  const id = stored(repo, "commit", Buffer.from(text, "latin1"));

  const repository = await openRepository({ repoRoot: repo.root, backend });
  const files = [...(await repository.snapshot(id).files(""))];
  expect(files.map(([path, file]) => `${file.mode} blob ${file.id}\t${path}\0`).join("")).toBe(
    repo.git("ls-tree", "-r", "-z", id),
  );
  const [author, subject] = repo.git("log", "--encoding=UTF-8", "--format=%an%n%s", id).split("\n");
  expect(await repository.summaries([id])).toEqual([{ id, date: "2023-11-14T22:14:20Z", author, subject }]);
  expect([author, subject]).toEqual(["René", "Café au lait"]);
});

test.each(BACKENDS)("a listing of very many paths has none of their neighbours (%s)", async (backend) => {
  const repo = Sandbox.repository();
  const commits = [{ "a/0": "0" }, { "a/1": "1", "a/neighbour": "1" }].map((files) => {
    repo.write(files).git("add", "--all");
    repo.git("commit", "--message", "Add files");
    return repo.git("rev-parse", "HEAD");
  });
  const paths = [...Array(100).keys()].map((n) => `a/${n}`);
  const listings = await (await openRepository({ repoRoot: repo.root, backend })).filesAt(commits, paths);
  expect(listings.map((files) => [...files.keys()])).toEqual([["a/0"], ["a/0", "a/1"]]);
});
