import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { coverage } from "../../../src/commands/coverage.js";
import {
  auditHistory,
  check,
  checkAbiHistory,
  checkStaged,
  diff,
  generate,
  list,
  logId,
  show,
} from "../../../src/index.js";
import { projectAt } from "../../../src/project/open.js";
import { Dice } from "../../model/dice.js";
import { CACHE, cacheFiles, editInPlace } from "../../support/cache.js";
import { found, ownedRepository, SHARD } from "../../support/owned.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import type { Sandbox } from "../../support/sandbox.js";

afterEach(() => vi.unstubAllEnvs());

const SEEDS = Number(process.env.SEQUENCES ?? 4);
const STEPS = 30;
const OTHER = "catalog/overlay/integer.toml";
const LOCK = "catalog/upstream.lock";

type Edit = (repo: Sandbox, dice: Dice) => unknown;

const has = (repo: Sandbox, path: string) => existsSync(join(repo.root, path));
const tracked = (repo: Sandbox, dice: Dice, folder: string) =>
  dice.pick(repo.git("ls-tree", "-r", "--name-only", "main", folder).trim().split("\n"));

/** An earlier step may have removed the file, or what the pattern looks for. */
const rewrite =
  (path: string, change: (text: string) => string): Edit =>
  (repo) =>
    has(repo, path) && repo.write({ [path]: change(repo.read(path)) });
const remove = (repo: Sandbox, path: string) => rmSync(join(repo.root, path), { force: true });
const replace = (path: string, from: RegExp, to: string) => rewrite(path, (text) => text.replace(from, to));

const INPUT_EDITS: Record<string, Edit> = {
  "reword a shard": replace(SHARD, /^summary = "/m, "$&Quickly "),
  "move a shard's lines": replace(OTHER, /^/, "# A comment\n"),
  "change an instruction": replace(SHARD, /ptx = "dp4a/, 'ptx = "dp2a'),
  "use an unknown opcode": replace(SHARD, /ptx = "dp2a/, 'ptx = "novel'),
  "break a shard": replace(OTHER, /^\[\[form\]\]/m, "[[form]"),
  "deprecate for an entry of another family": replace(SHARD, /$/, '\n[deprecated.dp4a_s32]\nuse = "no_such"\n'),
  "record a retirement": replace(SHARD, /$/, '\n[retired.dp4a_s32]\nreason = "Slow."\n'),
  "copy a shard": (repo) =>
    has(repo, SHARD) && repo.write({ "catalog/overlay/twin.toml": repo.read(SHARD).replace('"dotprod"', '"twin"') }),
  "delete an input": (repo, dice) => remove(repo, tracked(repo, dice, "catalog/overlay")),
  "delete a shared input": (repo, dice) =>
    remove(repo, dice.pick([LOCK, LEDGER, "catalog/imported.json", "catalog/overlay.toml"])),
  "retire a row": replace(LEDGER, /"active"/, '"tombstone"'),
  "renumber the last row": replace(LEDGER, /"i0(\d+)"(?![\s\S]*abi_id)/, '"i1$1"'),
  "drop the last row": rewrite(LEDGER, (text) => text.slice(0, text.lastIndexOf("[[entry]]"))),
  "change a row's signature": replace(LEDGER, /safe = true/, "safe = false"),
  "spoil evidence": replace("catalog/evidence/integer.json", /"probe":"./, '"probe":"x'),
  "delete a route's evidence": (repo) => remove(repo, "catalog/evidence/routes/dotprod.json"),
  "delete evidence": (repo) => remove(repo, "catalog/evidence/dotprod.json"),
  "pin another LLVM": replace(LOCK, /"22\.1"/, '"22.2"'),
  "add a target": replace(LOCK, /^\[llvm\]$/m, '$&\ntargets = { sm_130 = "9.0" }'),
  "rename an LLVM record": replace("catalog/imported.json", /idp4a\.s\.s/, "idp4a.s.x"),
  "raise the catalog's version": replace("catalog/overlay.toml", /^catalog_version = "/m, "$&1"),
  "turn emitters off": replace(POLICY, /^schema = 1\n$/, '$&outputs.emitters = ["catalog", "cuda"]\n'),
  "move an emitter": replace(POLICY, /^schema = 1\n$/, '$&outputs.directories.cuda = "include"\n'),
  "excuse missing rows": replace(POLICY, /^schema = 1\n$/, '$&rules."catalog/unassigned" = "warning"\n'),
};

const OUTPUT_EDITS: Record<string, Edit> = {
  "edit an output, keeping its size and time": (repo, dice) => {
    const path = tracked(repo, dice, "catalog/generated");
    if (has(repo, path) && repo.read(path).includes("Source")) editInPlace(repo, path, "Source", "Sauces");
  },
  "delete an output": (repo, dice) => remove(repo, tracked(repo, dice, "catalog/generated")),
  "copy an output": (repo, dice) => {
    const path = tracked(repo, dice, "catalog/generated/llvm");
    if (has(repo, path)) repo.write({ "catalog/generated/llvm/copy.ll": repo.read(path) });
  },
  "save a file with CRLF": (repo, dice) =>
    rewrite(tracked(repo, dice, "catalog"), (text) => text.replace(/\r?\n/g, "\r\n"))(repo, dice),
};

const onCacheFile =
  (damage: (path: string, other: string, dice: Dice) => void): Edit =>
  (repo, dice) => {
    const files = cacheFiles(repo);
    for (const path of files) if (dice.chance(0.5) && existsSync(path)) damage(path, dice.pick(files), dice);
  };

const CACHE_EDITS: Record<string, Edit> = {
  "delete the cache": (repo) => rmSync(join(repo.root, CACHE), { recursive: true, force: true }),
  "cut cached results short": onCacheFile((path, _, dice) => truncateSync(path, dice.pick([0, 10, 64, 200]))),
  "copy cached results over others": onCacheFile((path, other) => copyFileSync(other, path)),
  "flip a bit of cached results": onCacheFile((path, _, dice) => {
    const bytes = readFileSync(path);
    if (bytes.length > 0) bytes[dice.pick([...bytes.keys()])] ^= 1;
    writeFileSync(path, bytes);
  }),
  "put folders in the place of cached results": onCacheFile((path) => {
    rmSync(path);
    mkdirSync(path);
  }),
};

const WORK: Record<string, Edit> = {
  stage: (repo) => repo.git("add", "--all"),
  commit: (repo) => repo.git("commit", "--quiet", "--all", "--allow-empty", "--message", "Change"),
  "rewrite the last commit": (repo) =>
    repo.git("commit", "--quiet", "--all", "--allow-empty", "--amend", "--message", "Again"),
  "force the published branch here": (repo) => repo.git("update-ref", "refs/remotes/origin/main", "HEAD"),
  "start again": (repo) => {
    repo.git("reset", "--quiet", "--hard", "main");
    repo.git("clean", "--quiet", "--force", "-d");
  },
  generate: async ({ root }) => {
    const { outcome } = await generate({ repoRoot: root });
    const again = await withoutCache(() => generate({ repoRoot: root }));
    expect([again.outcome, again.written ?? [], again.removed ?? []]).toEqual([outcome, [], []]);
  },
};

/** Each reads the catalog or its history through the cache. */
const READERS = [
  list,
  (at) => coverage(projectAt(at)),
  auditHistory,
  checkAbiHistory,
  (at) => show({ ...at, id: "dp4a_s32" }),
  (at) => show({ ...at, id: "dp4a.u32.u32" }),
  (at) => logId({ ...at, id: "dp4a_s32" }),
  (at) => diff({ ...at, from: "main" }),
];

async function withoutCache<Result>(run: () => Promise<Result>) {
  vi.stubEnv("INTRINSIC_LEDGER_NO_CACHE", "1");
  return run().finally(() => vi.unstubAllEnvs());
}

test("whatever happens to inputs, outputs and the cache, the reports with and without the cache agree", async () => {
  const seen = new Set<string>();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const dice = new Dice(seed);
    const repo = await ownedRepository({ families: ["dotprod", "integer"] });
    repo.git("checkout", "--quiet", "-b", "work");
    const story = [`seed ${seed}`];
    for (let step = 0; step < STEPS; step++) {
      const kind = dice.pick([INPUT_EDITS, INPUT_EDITS, OUTPUT_EDITS, CACHE_EDITS, WORK, WORK, WORK]);
      const [name, edit] = dice.pick(Object.entries(kind));
      story.push(name);
      // The cache's files are named after the build, so damaging them must not use up the story's throws.
      await edit(repo, new Dice(seed * STEPS + step));
      for (const gate of [check, checkStaged, READERS[(seed + step) % READERS.length]]) {
        const report = await gate({ repoRoot: repo.root });
        expect(report, story.join("\n")).toEqual(await withoutCache(() => gate({ repoRoot: repo.root })));
        for (const word of [report.outcome, ...found(report)]) seen.add(word.split(" ")[0]);
      }
    }
  }
  expect([...seen]).toEqual(
    expect.arrayContaining(["pass", "fail", "generated/hand-edit", "generated/stale", "catalog/invalid"]),
  );
});
