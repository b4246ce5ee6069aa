import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { mergeToml } from "../../src/core/merge/toml.js";
import { tomlEdits } from "../../src/core/merge/toml-edits.js";
import { firstReleaseShards } from "../../src/intrinsics/sources/shards/update/origin.js";
import { waiverOf } from "../support/history.js";
import { found, ownedRepository, SHARD } from "../support/owned.js";
import { DP2A_FORM, packageCopy } from "../support/package.js";
import { LEDGER, POLICY } from "../support/paths.js";
import { projectRoot, Sandbox } from "../support/sandbox.js";
import { filesOf } from "./safety/writers.js";

const SUMMARY = "Adds the dot product of four";

/** A repository that an older package started: it has no `dp2a`, and these texts in place of today's. */
function startedBefore(...edits: [string, string][]) {
  const older = packageCopy().replace(SHARD, DP2A_FORM, "");
  for (const [today, then] of edits) older.replace(SHARD, today, then);
  const repo = Sandbox.repository();
  expect(repo.run(process.execPath, [older.bin, "init", "--no-hooks"]).status).toBe(0);
  repo.commit();
  return repo;
}

test("shipped corrections and entries arrive beside the team's edits, with their evidence", () => {
  const repo = startedBefore([SUMMARY, "Ads the dot product of four"]);
  repo.replace(SHARD, "Each byte of `a`", "Every byte of `a`");
  repo.write({ [SHARD]: `\ufeff${repo.read(SHARD).replaceAll("\n", "\r\n")}`, "catalog/evidence/dotprod.json": null });
  const [before, ledger] = [filesOf(repo), repo.read(LEDGER)];
  expect(repo.cli("init", "--no-hooks", "--family", "nothing").status).toBe(2);
  expect(repo.cli("update", "--dry-run").output).toMatch(/8 added: dp2a_hi_s32.*\n {2}4 changed: dp4a_s32/);
  expect(filesOf(repo)).toEqual(before);

  expect(repo.json("update")).toMatchObject({ status: 0, families: [{ family: "dotprod", status: "updated" }] });
  expect(repo.read(SHARD)).toMatch(/^\ufeff.*Adds the dot product of four.*Every byte of `a`.*dp2a/s);
  expect(repo.read(SHARD)).not.toMatch(/[^\r]\n/);
  expect(repo.read(LEDGER).startsWith(ledger)).toBe(true);
  expect(repo.json("check-intrinsics", "--recorded")).toMatchObject({ status: 0, findings: [] });
  expect(repo.json("update", "--family", "dotprod")).toMatchObject({ families: [{ status: "current" }] });
});

test("a disagreement is left as a conflict, and the team's choice stands", () => {
  const repo = startedBefore([SUMMARY, "Ads the dot product of four"]);
  repo.replace(SHARD, "Ads the", "Sums the");
  expect(found(repo.json("update"))).toEqual([`update/conflict ${SHARD}`]);
  const conflict = /<{7} yours\n(summary = "Sums.*\n)={7}\nsummary = "Adds.*\n>{7} shipped\n/;
  repo.replace(SHARD, conflict, conflict.exec(repo.read(SHARD))?.[1] ?? "");

  expect(repo.json("update")).toMatchObject({ status: 0, findings: [] });
  expect(repo.read(SHARD)).toContain("Sums the");
  expect(repo.json("check")).toMatchObject({ status: 0, checked: { entries: 12 } });
});

test.each([
  ["catalog/meaning-changed", 'targets = "sm_61+"', 'targets = "sm_60+"'],
  ["ledger/entry-changed", 'safety = "safe"', 'safety = "Take care."'],
])("a correction that is %s is skipped alone, and is taken once its waiver has landed", (rule, today, then) => {
  const repo = startedBefore([today, then], [SUMMARY, "Ads the dot product of four"]);
  const { status, findings, families } = repo.json("update");
  expect({ status, findings }).toMatchObject({ status: 0, findings: [{ rule: "update/skipped" }] });
  expect([families[0].added.length, families[0].skipped.length]).toEqual([8, 4]);
  expect(repo.read(SHARD)).toContain(then);
  expect(repo.read(SHARD)).toContain(SUMMARY);
  expect(repo.json("check-abi-history").status).toBe(0);
  expect(repo.json("check").findings.filter(({ catalog_id }) => catalog_id?.startsWith("dp2a"))).toEqual([]);
  expect(repo.cli("update").output).toContain(`rule = "${rule}"`);

  repo.commit({ [POLICY]: `${repo.read(POLICY)}\n${waiverOf(findings[0])}` });
  repo.git("checkout", "--quiet", "-b", "corrected");
  expect(repo.json("update")).toMatchObject({ status: 0, findings: [] });
  expect(repo.read(SHARD)).not.toContain(then);
  expect(repo.json("check-intrinsics", "--recorded").status).toBe(0);
  expect(repo.json("show", "dp4a_s32").entry.abi_id).toBe("i0001");
});

const own = (id: string) => `[[form]]
id = "${id}"
args = "a: f32"
result = "d: f32"
ptx = "neg.f32 $d, $a"
effects = "pure"
targets = "all"
summary = "Negates."
safety = "safe"
operands = { a = "A number.", d = "Its negation." }
`;

test("a shipped entry gives way to a name that the team has used, in update and in init", () => {
  const repo = startedBefore();
  repo.write({ "catalog/overlay/mine.toml": own("dp2a_lo_s32") + own("abs_f32") }).cli("assign");
  repo.commit();
  for (const [id, ...command] of [
    ["dp2a_lo_s32", "update"],
    ["abs_f32", "init", "--no-hooks", "--family", "float"],
  ]) {
    const { status, notes } = repo.json(...command);
    expect([status, notes[0]]).toEqual([0, expect.stringMatching(`shipped ${id} .*mine.toml.*withdrawn`)]);
    expect(repo.json("show", id).entry.family).toBe("mine");
  }
});

test("a shard that only shares a shipped family's name is left alone", async () => {
  const repo = await ownedRepository({ families: [], shards: { float: own("negate") } });
  expect(repo.json("update")).toMatchObject({ status: 0, families: [{ status: "own" }] });
  expect(repo.git("status", "--short")).toBe("");
  expect(repo.json("update", "--family", "bits").findings[0].help).toContain("init --family bits");
});

test("the shards of release 0.1 are carried as they were released", () => {
  expect(createHash("sha256").update(JSON.stringify(firstReleaseShards())).digest("hex")).toBe(
    "df45d2fcbf981a2874e9e3551752aa4e9008508e7f794481f67994b7b6666688",
  );
});

test("a catalog of release 0.1, which has no origins, is brought up to date with no compiler", async () => {
  const { bits, cp_async, fence, dotprod } = firstReleaseShards();
  const repo = await ownedRepository({ families: [], shards: { bits, cp_async, fence, dotprod } });
  const ledger = repo.read(LEDGER);
  const noCompilers = { INTRINSIC_LEDGER_LLC: "/no/llc", INTRINSIC_LEDGER_PTXAS: "/no/ptxas" };
  const bin = join(projectRoot, "dist/bin/intrinsic-ledger.js");
  for (const command of ["update", "generate", "check-intrinsics --recorded"]) {
    expect(repo.run(process.execPath, [bin, ...command.split(" ")], noCompilers)).toMatchObject({ status: 0 });
  }
  expect(repo.read(LEDGER).startsWith(`${ledger}\n[[entry]]`)).toBe(true);
  const shipped = readFileSync(join(projectRoot, "catalog/overlay/bits.toml"), "utf8");
  expect(repo.read("catalog/overlay/bits.toml")).toBe(shipped);
});

test("each shard of release 0.1 merges into today's, and its edits give that text", () => {
  for (const [family, base] of Object.entries(firstReleaseShards())) {
    const theirs = readFileSync(join(projectRoot, `catalog/overlay/${family}.toml`), "utf8");
    const edits = tomlEdits(base, theirs);
    expect(mergeToml({ base, ours: base, theirs }), family).toBe(theirs);
    expect([edits.apply(edits.all), parse(edits.apply([]))], family).toEqual([theirs, parse(base)]);
  }
});
