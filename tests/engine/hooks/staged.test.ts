import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { checkStaged, generate } from "../../../src/index.js";
import { waiverOf } from "../../support/history.js";
import { script, tryCommit } from "../../support/hooks.js";
import { found, type OwnedOptions, ownedRepository, PROBES, reword, SHARD } from "../../support/owned.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import { bin, Sandbox } from "../../support/sandbox.js";

const CATALOG = "catalog/generated/catalog.json";
const HAND_EDIT = [`generated/hand-edit ${PROBES}`];
const staged = (repo: Sandbox) => checkStaged({ repoRoot: repo.root });
const stage = (repo: Sandbox, ...paths: string[]) => {
  repo.git("add", "--all", ...paths);
  return repo;
};
const edit = (repo: Sandbox) => repo.write({ [PROBES]: `${repo.read(PROBES)}; mine\n` });

async function withHook(options?: OwnedOptions) {
  const repo = await ownedRepository(options);
  script(repo, ".git/hooks/pre-commit", `#!/bin/sh\nexec "${process.execPath}" "${bin}" hook pre-commit\n`);
  return repo;
}

test("a real commit of an edited or deleted output is blocked, however it is staged", async () => {
  const repo = edit(await withHook());
  const blocked = { status: 1, output: expect.stringContaining(`edit ${SHARD}`) };

  expect(tryCommit(repo, ["--all"])).toMatchObject(blocked);
  expect(tryCommit(repo, [PROBES])).toMatchObject(blocked);
  expect(tryCommit(stage(repo.write({ [PROBES]: null })), [])).toMatchObject(blocked);
  expect(repo.git("rev-list", "--count", "HEAD")).toBe("1");
});

test("it judges the index: a bad staged copy under a clean file fails, and unstaged edits block nothing", async () => {
  const repo = await ownedRepository();
  const good = repo.read(PROBES);
  expect(found(await staged(stage(edit(repo)).write({ [PROBES]: good })))).toEqual(HAND_EDIT);

  await generate({ repoRoot: reword(repo).root });
  edit(stage(repo)).write({ [SHARD]: "[", [LEDGER]: null, [POLICY]: "[" });
  expect(await staged(repo)).toMatchObject({ outcome: "pass", findings: [], checked: { entries: 12 } });
});

test("a renamed output and a symlink in an output's place are caught", async () => {
  const repo = await ownedRepository();
  repo.git("mv", PROBES, "moved.ll");
  expect(found(await staged(repo))).toEqual(HAND_EDIT);

  repo.write({ "catalog/generated/probes/.keep": "" });
  symlinkSync("../../../moved.ll", repo.path(PROBES));
  expect(found(await staged(stage(repo)))).toEqual(HAND_EDIT);
});

test("a commit that touches no catalog file reads no catalog; any that does is judged", async () => {
  const repo = await ownedRepository({ policy: 'catalog.inputs = ["tools"]' });
  const tookFastPath = async (files: Record<string, string | null>) => {
    repo.git("reset", "--quiet", "--hard");
    return "staged" in (await staged(stage(repo.write(files)))).checked;
  };

  expect(await tookFastPath({ "README.md": "x", "catalog/generated/NOTES.md": "x" })).toBe(true);
  for (const path of [
    POLICY,
    LEDGER,
    SHARD,
    PROBES,
    "catalog/overlay.toml",
    "catalog/imported.json",
    "catalog/evidence/dotprod.json",
  ]) {
    expect(await tookFastPath({ [path]: null }), path).toBe(false);
  }
  expect(await tookFastPath({ "tools/new": "x" })).toBe(false);
  expect(await tookFastPath({ "catalog/generated/copy.ll": repo.read(PROBES) })).toBe(false);
});

test("an output is still guarded once the removal of its banner is committed", async () => {
  const repo = await ownedRepository();
  repo.replace(PROBES, "@generated", "").commit();
  expect(found(await staged(stage(edit(repo))))).toEqual(HAND_EDIT);
});

test("a broken policy blocks every commit but the one that mends it", async () => {
  const repo = await ownedRepository();
  repo.git("checkout", "--quiet", "-b", "work");
  repo.commit({ [POLICY]: "schema = 1\nmisspelt = 1\n" });

  expect((await staged(stage(repo.write({ "README.md": "x" })))).outcome).toBe("unverified");
  expect((await staged(stage(repo.write({ [POLICY]: "schema = 1\n" })))).outcome).toBe("pass");
});

test("with one shard staged, every family's outputs are checked", async () => {
  const repo = await ownedRepository({ families: ["dotprod", "sreg"], policy: 'rules."evidence/missing" = "off"' });
  const { checked } = await generate({ repoRoot: reword(repo).root });
  expect(await staged(stage(repo))).toMatchObject({ outcome: "pass", checked: { outputs: checked.outputs } });

  const other = "catalog/generated/probes/sreg.ll";
  expect(found(await staged(stage(repo.write({ [other]: "" }))))).toEqual([`generated/hand-edit ${other}`]);

  const ledger = repo.read(LEDGER);
  repo.git("checkout", "--quiet", "HEAD", "--", other);
  repo.commit({ [LEDGER]: ledger.slice(0, ledger.lastIndexOf("[[entry]]")), [other]: "" });
  expect(found(await staged(stage(repo.write({ [LEDGER]: ledger }))))).toEqual([`generated/hand-edit ${other}`]);
});

test("the ledger is judged too, and a merge answers for the rows that it drops", async () => {
  const repo = await ownedRepository();
  const ledger = repo.read(LEDGER);
  expect(found(await staged(stage(repo.replace(LEDGER, '"dp4a_s32"', '"other"'))))).toContain(
    `ledger/entry-changed ${LEDGER}`,
  );

  repo.git("reset", "--quiet", "--hard");
  repo.git("branch", "work");
  repo.commit({
    [LEDGER]:
      ledger +
      ledger
        .slice(ledger.lastIndexOf("[[entry]]"))
        .replace("i0012", "i0013")
        .replace(/dp[24]a/g, "new"),
  });
  repo.git("checkout", "--quiet", "work");
  repo.git("merge", "--quiet", "--no-ff", "--no-commit", "--strategy=ours", "main");
  expect(found(await staged(repo))).toEqual([`ledger/entry-removed ${LEDGER}`]);
});

test("a change cannot excuse itself; its waiver lands first", async () => {
  const repo = await ownedRepository();
  const [finding] = (await staged(stage(edit(repo)))).findings;
  const waiver = `schema = 1\n${waiverOf(finding)}`;
  for (const policy of [waiver, 'schema = 1\nrules."generated/hand-edit" = "off"']) {
    const report = await staged(stage(repo.write({ [POLICY]: policy })));
    expect([found(report), report.notes]).toEqual([HAND_EDIT, [expect.stringContaining("do not count until")]]);
  }

  repo.git("reset", "--quiet", "--hard");
  repo.commit({ [POLICY]: waiver });
  expect(found(await staged(stage(edit(repo))))).toEqual([]);
});

test("the first commit is judged whole, in a subfolder too, and one with no catalog passes", async () => {
  const [source, repo] = [await ownedRepository(), Sandbox.repository()];
  expect((await staged(stage(repo.write({ "README.md": "x" })))).outcome).toBe("pass");

  const inner = new Sandbox(repo.write({ "gpu/README.md": "x" }).path("gpu"));
  inner.run("cp", ["-r", source.path("catalog"), source.path("policy"), "."]);
  expect(found(await staged(stage(edit(inner))))).toEqual(HAND_EDIT);
  await generate({ repoRoot: inner.root, staged: true });
  expect([found(await staged(inner)), repo.git("diff", "--name-only")]).toEqual([[], ""]);
});

test("generate --staged stages new and removed files, and no unstaged work", async () => {
  const repo = await ownedRepository();
  stage(reword(repo).write({ [POLICY]: 'schema = 1\noutputs.directories.probes = "catalog/generated/ir"' }));
  await generate({ repoRoot: reword(repo, "Unstaged").root, staged: true });

  expect(repo.git("diff", "--cached", "--name-status", "--no-renames").split("\n")).toEqual(
    expect.arrayContaining([`D\t${PROBES}`, "A\tcatalog/generated/ir/dotprod.ll"]),
  );
  expect(repo.git("show", `:${CATALOG}`)).toContain("Sums the dot");
  expect(repo.git("diff", "--name-only")).toBe(SHARD);
  expect((await staged(repo)).findings).toEqual([]);
});

test("generate --staged keeps outputs of unstaged inputs, and saves a staged and an unstaged hand edit", async () => {
  const repo = stage(reword(await ownedRepository()));
  await generate({ repoRoot: reword(repo, "Unstaged").root });
  stage(edit(repo), PROBES).write({ [PROBES]: "; mine again\n" });
  const { saved = [] } = await generate({ repoRoot: repo.root, staged: true });

  expect(repo.read(CATALOG)).toContain("Unstaged the dot");
  expect(saved.map(({ copy }) => repo.run("tail", ["-1", copy]).stdout)).toEqual(["; mine again\n", "; mine\n"]);
  expect((await staged(repo)).findings).toEqual([]);
});

test.each([[[]], [["--all"]], [[SHARD]]])("the variable regenerates during git commit %j", async (args) => {
  const repo = reword(await withHook());
  if (args.length === 0) stage(repo);
  expect(tryCommit(repo, args).status).toBe(1);

  expect(tryCommit(repo, args, { INTRINSIC_LEDGER_REGENERATE: "1" }).status).toBe(0);
  expect(repo.git("show", `HEAD:${CATALOG}`)).toContain("Sums the dot");
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("the policy regenerates at every commit, unless the variable says no; a check never does", async () => {
  const repo = stage(reword(await withHook({ policy: "outputs.regenerate_on_commit = true" })));

  expect((await staged(repo)).outcome).toBe("fail");
  expect(tryCommit(repo, [], { INTRINSIC_LEDGER_REGENERATE: "0" }).status).toBe(1);
  expect(tryCommit(repo, [], { INTRINSIC_LEDGER_REGENERATE: "maybe" }).output).toContain("set it to 1 or 0");
  expect(tryCommit(repo, []).status).toBe(0);
});

test("the command line's quick answer is the library's, and it gives no other", async () => {
  const repo = stage((await ownedRepository()).write({ "README.md": "x" }));
  expect(repo.json("check", "--staged")).toEqual({ ...(await staged(repo)), status: 0 });
  expect(repo.cli("check", "--staged").output).toBe(repo.cli("check", "--staged", "--backend", "auto").output);

  repo.commit({ [POLICY]: 'schema = 1\noutputs.directry = "out"\n' });
  expect(stage(repo.write({ "README.md": "y" })).cli("check", "--staged").status).toBe(2);
  expect(new Sandbox().cli("check", "--staged").status).toBe(2);
});
