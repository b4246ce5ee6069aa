import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { storedLedger } from "../../src/engine/formats/index.js";
import { Account } from "../../src/engine/ledger/account.js";
import { mergeLedger } from "../../src/engine/merge/index.js";
import { presetPolicy } from "../../src/engine/policy/presets.js";
import { checkAbiHistory, reconcile } from "../../src/index.js";
import { corpus, lacksCorpus } from "../support/corpus.js";
import { Sandbox } from "../support/sandbox.js";

/** Rows are read here by a plain pattern, and not by the reader that the merge relies on. */
const PROJECTS = [
  { preset: "slang", row: /\["(.+)"\] = (\d+)/g, count: 58, clearOfTip: [], sample: [7229, 10897] },
  {
    preset: "unified-runtime",
    row: /- name: (\w+)\n.*\n +value: '(\d+)'/g,
    count: 18,
    clearOfTip: [767],
    sample: [767],
  },
];

describe.skipIf(lacksCorpus).each(PROJECTS)("the colliding pull requests of $preset", (project) => {
  const { preset, row, count, clearOfTip, sample } = project;

  function open() {
    const [file] = presetPolicy(preset).ledgers;
    if (!file) throw new Error(`${preset} has no ledger`);
    const repo = new Sandbox();
    repo.git("init", "--quiet", "--initial-branch=work");
    repo.git("fetch", "--quiet", join(corpus, `tables/${preset}.bundle`), "refs/*:refs/*");
    const textAt = (revision: string) => repo.run("git", ["show", `${revision}:${file.path}`]).stdout;
    const textsOf = (pull: string) => [textAt(repo.git("merge-base", "main", pull)), textAt(pull)] as const;
    return { file, repo, textAt, textsOf };
  }

  const rowsIn = (text: string) =>
    text.split(/^---$/m).flatMap((part) => {
      const table = /^name: (.*)/m.exec(part)?.[1];
      return [...part.matchAll(row)].map(([, name, id]) => ({ name: `${table} ${name}`, id: `${table} ${id}` }));
    });
  const namesIn = (text: string) => new Set(rowsIn(text).map(({ name }) => name));

  function expectMended(merged: string, main: string, [base, branch]: readonly [string, string], taken: string[]) {
    const [published, inherited] = [namesIn(main), namesIn(base)];
    expect(rowsIn(merged).filter(({ name }) => published.has(name))).toEqual(rowsIn(main));
    const drafts = rowsIn(merged).filter(({ name }) => !published.has(name));
    const wanted = [...namesIn(branch)].filter((name) => !inherited.has(name) && !published.has(name));
    expect(drafts.map(({ name }) => name)).toEqual(wanted);
    expect(new Set(drafts.map(({ id }) => id).filter((id) => !taken.includes(id))).size).toBe(drafts.length);
  }

  // Reading all of history for each would take minutes, so here each meets main's tip alone.
  test("are each reported and mended", () => {
    const { file, repo, textAt, textsOf } = open();
    const stored = (text: string) => storedLedger(file, Buffer.from(text));
    const main = stored(textAt("main"));
    const taken = rowsIn(main.text).map(({ id }) => id);
    const pulls = repo.git("for-each-ref", "--format=%(refname)", "refs/pull").split("\n");
    expect(pulls).toHaveLength(count);
    const unreported: number[] = [];
    for (const pull of pulls) {
      const texts = textsOf(pull);
      const [base, ours] = [stored(texts[0]), stored(texts[1])];
      const [old, own, theirs] = [base, ours, main].map(({ rows }) => Account.of(rows));
      const drafts = ours.rows.filter((draft) => !old.hasHad(draft));
      if (!drafts.some((draft) => theirs.rivalOf(draft, own))) unreported.push(Number(pull.split("/")[2]));

      const { merged, conflict } = mergeLedger({ base, ours, theirs: main }, { published: main });
      expect.soft(conflict?.message, pull).toBeUndefined();
      if (merged) expectMended(merged.text, main.text, texts, taken);
    }
    // These took an ID that main has since removed, which only its history shows.
    expect(unreported).toEqual(clearOfTip);
  });

  test("are mended in a real merge, with IDs that main never had", async () => {
    const { repo, textAt, textsOf } = open();
    const options = { repoRoot: repo.root, baseRef: "main" };
    const everGiven = repo.git("rev-list", "main").split("\n").map(textAt).flatMap(rowsIn);
    const taken = [...new Set(everGiven.map(({ id }) => id))];
    for (const pull of sample.map((number) => `refs/pull/${number}/head`)) {
      repo.git("checkout", "--quiet", "--force", "--detach", pull);
      expect((await checkAbiHistory(options)).outcome).toBe("fail");
      repo.run("git", ["merge", "--no-commit", "main"]);
      expect(await reconcile(options)).toMatchObject({ outcome: "pass", findings: [] });
      expectMended(textAt(""), textAt("main"), textsOf(pull), taken);
    }
  });
});
