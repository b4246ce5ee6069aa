import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { EFFECTS } from "../../../src/intrinsics/catalog/shard/effects.js";
import { readShard } from "../../../src/intrinsics/catalog/shard/read.js";
import { addServer, expectBlocked, expectPassed, install, tryCommit } from "../../support/hooks.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import { prepared } from "../../support/prepared.js";
import { EVIDENCE, form, project, rules, SHARD } from "../../support/proofs.js";
import { lacks, projectRoot } from "../../support/sandbox.js";
import { llc, ptxas } from "../../support/tools.js";
import { definitions, imported } from "../../support/whole-catalog.js";

function define(fields: Record<string, string | string[]>) {
  const text = form({ id: "sample", targets: "sm_90", ...fields });
  const { family, faults } = readShard(Buffer.from(text), "overlay/sample.toml", imported);
  expect(faults).toEqual([]);
  return family.entries[0];
}

const word = { args: "p: *mut u32", result: "d: u32" };

describe("effects", () => {
  test.each([
    ["atom.inc.u32 $d, [$p], 1", "pure", "reads writes"],
    ["atom.inc.u32 $d, [$p], 1", "reads", "reads writes"],
    ["atom.inc.u32 $d, [$p], 1", "volatile", "reads writes volatile"],
    ["ld.u32 $d, [$p]", "pure", "reads"],
    ["ld.gpu.acquire.u32 $d, [$p]", "reads", "reads writes"],
    ["ld.relaxed.gpu.u32 $d, [$p]", "reads", "reads volatile"],
    ["ld.u32 $d, [$p]; fence.acq_rel.gpu", "reads", "reads writes"],
    ["ld.u32 $d, [$p]; redux.add.u32 $d, $d, -1", "reads", "reads convergent"],
    ["ld.u32 $d, [$p]; add.u32 $d, $d, %clock", "reads", "reads volatile"],
    ["ld.u32 $d, [$p]; bar.sync 0", "reads", "reads writes convergent"],
  ])("%s is not just %s", (ptx, effects, due) => {
    const entry = define({ ...word, ptx, effects });
    expect(entry.effects.join(" ")).toBe(due);
    expect(entry.slips).toMatchObject([{ help: `write effects = "${due}"` }]);
    expect(define({ ...word, ptx, effects: due }).slips).toBeUndefined();
  });

  test("every instruction of an entry's own assembly counts, under a guard or a label too, and no comment does", () => {
    const fields = { ...word, ptx: "mov.u32 $d, 0", effects: "pure" };
    const asm = "{ .reg .pred q; again: @!q st.u32 [$p], 1; mov.u32 $d, 0; /* bar.sync 0; */ }";
    expect(define({ ...fields, asm }).effects).toEqual(["writes"]);
  });

  test("the fix for a missing `convergent` keeps the effects that were stated", () => {
    const ptx = "stmatrix.sync.aligned.m8n8.x1.shared.b16 [$p], {$v}";
    const text = form({
      id: "sample",
      targets: "sm_90",
      args: "p: *mut u16 shared, v: u32",
      result: "",
      ptx,
      effects: "writes",
    });
    const { faults } = readShard(Buffer.from(text), "overlay/sample.toml", imported);
    expect(faults).toMatchObject([{ help: 'write effects = "writes convergent"' }]);
  });

  test("what a shard leaves to LLVM is completed, and what it narrows is held", () => {
    const warp = { llvm: "llvm.nvvm.read.ptx.sreg.warpid", result: "d", ptx: "mov.u32 $d, %warpid" };
    expect(define(warp)).toMatchObject({ effects: ["volatile"], slips: [] });
    const fence = { llvm: "llvm.nvvm.membar.gl", ptx: "membar.gl", effects: "volatile" };
    expect(define(fence).slips).toHaveLength(1);
  });
});

describe("state spaces", () => {
  const spaces = (args: string, ptx: string, more = {}) => {
    const entry = define({ args, ptx, effects: "reads writes", ...more });
    const pointers = [...entry.args, ...entry.results].flatMap(({ space }) => space ?? []);
    return [pointers.join(" "), entry.slips?.length ?? 0];
  };

  test("a pointer must be in the space that its instruction names, or generic", () => {
    expect(spaces("p: *mut u64 shared", "mbarrier.inval.b64 [$p]")).toEqual(["generic", 1]);
    expect(spaces("p: *mut u64", "mbarrier.inval.shared::cta.b64 [$p]")).toEqual(["shared", 1]);
    expect(spaces("p: *mut u32 global", "st.shared.u32 [ $p + 4 ], 1")).toEqual(["shared", 1]);
    expect(spaces("p: *mut u32 shared::cluster", "st.shared.u32 [$p], 1")).toEqual(["shared", 1]);
    expect(spaces("p: *mut u32 shared", "st.shared::cluster.u32 [$p], 1")).toEqual(["shared", 0]);
  });

  test("each address of a copy has its own, and a tensor map's is generic", () => {
    const copy = "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [$a], [$b], 16, [$m]";
    expect(spaces("a: *mut u8 global, b: *mut u8 shared, m: *mut u64", copy)).toEqual(["shared global shared", 3]);
    const tensor = "cp.async.bulk.tensor.1d.global.shared::cta.tile.bulk_group [$a, {0}], [$b]";
    expect(spaces("a: *const u8, b: *const u8 shared", tensor)).toEqual(["generic shared", 0]);
  });

  test("an address outside brackets is held too, and a pointer that is only stored is no address", () => {
    const result = { result: "d: *mut u8" };
    expect(spaces("p: *mut u8", "mapa.shared::cluster.u64 $d, $p, 1", result)[1]).toBe(2);
    expect(spaces("p: *mut u8 shared", "cvta.to.shared.u64 $d, $p", result)).toEqual(["generic shared", 2]);
    expect(spaces("p: *mut u64 global, q: *mut u8", "st.global.u64 [$p], $q")).toEqual(["global generic", 0]);
  });
});

describe("several instructions", () => {
  const slipsOf = (code: string) => {
    const asm = `.reg .b32 t, u; .reg .pred q; ${code}`;
    const fields = { args: "p: *mut u32, a: u32", result: "d: u32", effects: "reads writes" };
    const entry = define({ ...fields, ptx: "st.u32 [$p], $a; mov.u32 $d, _", asm: `${asm}; st.u32 [$p], $a` });
    return (entry.slips ?? []).map(({ message }) => message).join();
  };

  test.each([
    ["mul.lo.u32 $d, $a, $a; add.u32 $d, $a, 1", "mul.lo.u32 writes $d, and nothing uses that value"],
    ["not.b32 t, $a; and.b32 $d, $a, 7", "not.b32 writes t, and nothing uses"],
    ["setp.ne.u32 q, $a, 0; ld.u32 $d, [$p]", "setp.ne.u32 writes q, and nothing uses"],
    ["ld.u32 t, [$p]; ld.u32 t, [$p+4]; add.u32 $d, t, t", "ld.u32 writes t, and nothing uses"],
    ["again: not.b32 t, $a; mov.u32 $d, 0", "not.b32 writes t, and nothing uses"],
    ["add.cc.u32 t, $a, 1; subc.u32 $d, t, 0", "subc.u32 takes a borrow, but add.cc.u32 gives a carry"],
    ["sub.cc.u32 t, $a, 1; addc.u32 $d, t, 0", "addc.u32 takes a carry, but sub.cc.u32 gives a borrow"],
    ["setp.ne.u32 q, $a, 0; @q add.cc.u32 t, $a, 1; addc.u32 $d, 0, 0", "sets only under a predicate"],
  ])("%s is refused", (code, message) => {
    expect(slipsOf(code)).toContain(message);
  });

  test.each([
    "setp.ne.u32 q, $a, 0; mov.u32 $d, 0; @q ld.u32 $d, [$p]",
    "ld.v2.u32 {t, u}, [$p]; mov.u32 $d, u",
    "atom.add.u32 t, [$p], 1; mov.u32 $d, 0",
    "add.cc.u32 t, $a, -1; addc.u32 $d, 0, 0",
    "setp.ne.u32 q, $a, 0; mov.u32 $d, 0; @q sub.cc.u32 t, $a, 1; @q subc.u32 $d, 0, 0",
    "mov.u32 t, 0; again: mov.u32 $d, t; ld.u32 t, [$p]; setp.ne.u32 q, $d, $a; @q bra again",
    ".reg .v2 .b32 v; mov.b32 v.x, $a; mov.b32 v.y, 0; st.v2.b32 [$p], v; mov.u32 $d, 0",
  ])("%s is accepted", (code) => {
    expect(slipsOf(code)).toBe("");
  });
});

test("the table of opcodes is well formed, and agrees with every entry of ours", () => {
  const effects = z.array(z.enum(EFFECTS));
  const place = z.enum(["named", "generic"]).optional();
  const space = z.enum(["global", "shared", "shared::cluster"]);
  const group = z.strictObject({
    names: z.array(z.string()),
    effects,
    with: z.record(z.string(), effects).optional(),
    addresses: z.record(z.string(), space).optional(),
    generic: space.optional(),
    takes: place,
    gives: place,
    first: z.enum(["reads", "updates"]).optional(),
    destinations: z.int().optional(),
    stores: z.literal(true).optional(),
    handle: z.enum(["u64", "u32 tmem"]).optional(),
    carry: z.literal(true).optional(),
  });
  const { opcodes } = parse(readFileSync(join(projectRoot, "assets/ptx/opcodes.toml"), "utf8"));
  const names = z
    .array(group)
    .parse(opcodes)
    .flatMap((opcode) => opcode.names);
  expect(new Set(names).size).toBe(names.length);
  const doubtful = definitions.filter((entry) => entry.slips?.length);
  expect(doubtful.map(({ id }) => id)).toEqual([]);
});

describe.skipIf(lacks(llc && ptxas))("in a repository", { timeout: 120_000 }, () => {
  const bump = {
    id: "bump",
    args: "p: *mut u32 global",
    result: "d: u32",
    ptx: "atom.global.inc.u32 $d, [$p], 9",
    effects: "reads writes",
    targets: "sm_90",
  };
  const wrong = { ...bump, args: "p: *mut u32 shared", effects: "pure" };
  // With ptxas, each of these would go on to measure its claim on every target.
  const SYNC = ["sync", "--skip-terminal"];
  const refused = ["catalog/claims-too-little bump"];

  /** An entry that claims too little, and was published all the same. */
  const stored = prepared(() => {
    const repo = project(wrong).write({ [POLICY]: 'schema = 1\n[rules]\n"catalog/claims-too-little" = "off"\n' });
    expect(repo.json(...SYNC).status).toBe(0);
    repo.commit({ [POLICY]: "schema = 1\n" });
    return repo;
  });

  test("a new entry gets no evidence and no row", () => {
    const repo = project({ ...bump, effects: "pure" });
    for (const command of ["sync", "assign"]) expect(rules(repo.json(command))).toEqual(refused);
    expect(repo.git("status", "--porcelain", "--", LEDGER, EVIDENCE)).toBe("");
  });

  test("an entry that comes to claim less is refused, though it has a row and evidence", () => {
    const repo = project(bump).write({ [POLICY]: "schema = 1\n" });
    expect(repo.json(...SYNC).status).toBe(0);
    repo.replace(SHARD, '"reads writes"', '"pure"');
    expect(rules(repo.json(...SYNC))).toEqual(refused);

    repo.replace(SHARD, '"pure"', '"reads writes"').commit();
    repo.replace(SHARD, '"reads writes"', '"pure"');
    for (const command of ["sync", "check", "generate"]) expect(rules(repo.json(command))).toEqual(refused);
  });

  test("a published entry gets the error and its fix", async () => {
    const repo = await stored();
    for (const command of ["check", "generate", "sync"]) {
      expect(repo.json(command)).toMatchObject({
        status: 1,
        findings: [
          { rule: "catalog/claims-too-little", help: 'write effects = "reads writes"' },
          { rule: "catalog/claims-too-little", help: "write `global` after the type of `p`" },
        ],
      });
    }
  });

  test("making that fix is no change of meaning, at the commit, on the server or in the audit", async () => {
    const repo = await stored();
    expectPassed(repo.cli("hooks", "install", "--repo-root", addServer(repo).root));
    install(repo).git("checkout", "--quiet", "-b", "mend");
    repo.replace(SHARD, '"pure"', '"reads writes"').replace(SHARD, "u32 shared", "u32 global");
    expectPassed(repo.cli(...SYNC));
    expectPassed(tryCommit(repo));
    expect(repo.json("check-abi-history")).toMatchObject({ status: 0, findings: [] });
    expect(repo.json("diff", "main").changes).toEqual([]);
    expectPassed(repo.run("git", ["push", "origin", "mend:main"]));
    expect(repo.json("audit")).toMatchObject({ status: 0, findings: [] });
  });

  test("a fix that also changes the instruction is a change of meaning", async () => {
    const repo = await stored();
    repo.git("checkout", "--quiet", "-b", "mend");
    repo.commit({ [SHARD]: form({ ...bump, ptx: "atom.global.dec.u32 $d, [$p], 9" }) });
    expect(rules(repo.json("check-abi-history"))).toEqual(["catalog/meaning-changed bump"]);
  });

  test("a server refuses an entry that went round the hooks", async () => {
    const repo = await stored();
    expectPassed(repo.cli("hooks", "install", "--repo-root", addServer(repo).root));
    repo.replace(SHARD, '"pure"', '"reads"').commit();
    expectBlocked(repo.run("git", ["push", "--no-verify", "origin", "main"]), "catalog/claims-too-little");
  });

  test.each([
    '[rules]\n"catalog/claim-corrected" = "off"',
    '[[waiver]]\nrule = "catalog/claim-corrected"\nid = "bump"\nreason = "It is bound safely."',
  ])("a policy that names the removed rule opens, and excuses nothing: %j", async (setting) => {
    const repo = await stored();
    repo.commit({ [POLICY]: `schema = 1\n${setting}\n` });
    expect(rules(repo.json("check"))).toEqual([...refused, ...refused]);
    expect(repo.json("audit")).toMatchObject({ status: 0, findings: [] });
  });

  test.each([
    ["catalog/operand-misused", { args: "p: *mut u32 global, v: u32", result: "", ptx: "ld.global.u32 $v, [$p]" }],
    ["catalog/carry-unpaired", { args: "a: u32", ptx: "add.cc.u32 $d, $a, 1", effects: "volatile" }],
    ["catalog/unknown-opcode", { ptx: "frobnicate.u32 $d, [$p]" }],
  ])("%s stops an entry before it has a row", (rule, fields) => {
    const repo = project({ ...bump, ...fields });
    for (const command of ["sync", "assign"]) expect(rules(repo.json(command))).toEqual([`${rule} bump`]);
    expect(repo.git("status", "--porcelain", "--", LEDGER, EVIDENCE)).toBe("");
  });

  test("a waiver lets through an opcode that is newer than the package", () => {
    const repo = project({ ...bump, ptx: "frobnicate.u32 $d, [$p]" });
    const [{ waiver }] = repo.json("assign").findings;
    repo.write({ [POLICY]: `schema = 1\n${waiver.replace(/reason = .*/, 'reason = "Checked against the ISA."')}` });
    for (const command of ["assign", "generate"]) expect(repo.json(command)).toMatchObject({ status: 0, findings: [] });
  });

  test("a published entry with half a carry chain can be retired", () => {
    const repo = project({ ...bump, args: "a: u32", ptx: "add.cc.u32 $d, $a, 1", effects: "volatile" });
    expectPassed(repo.write({ [POLICY]: 'schema = 1\n[rules]\n"catalog/carry-unpaired" = "off"\n' }).cli(...SYNC));
    repo.commit({ [POLICY]: "schema = 1\n" });
    expect(rules(repo.json("check"))).toEqual(["catalog/carry-unpaired bump"]);
    for (const command of [["retire", "bump"], SYNC, ["check"]]) expectPassed(repo.cli(...command));
  });
});
