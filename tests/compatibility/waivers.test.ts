import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { auditHistory, readLedger } from "../../src/index.js";
import { projectAt } from "../../src/project/open.js";
import { POLICY } from "../support/paths.js";
import { replayedRepository } from "./sample.js";

// Its policy guards an enum, a JSON table and a ledger of ours. Each waiver is the one that a finding of 9dc0cd9 offered.
const stored = () => replayedRepository("9dc0cd9");

test("a policy of 9dc0cd9 with tables and waivers opens whole", async () => {
  const repo = stored();
  const { policy } = await projectAt({ repoRoot: repo.root }).checkout();
  expect(policy.ledgers.map(({ path }) => path)).toEqual([
    "include/opcodes.h",
    "spec/formats.json",
    "catalog/abi-v1.toml",
  ]);
  expect(policy.waivers).toHaveLength(9);
  expect(policy.waivers).toMatchObject(parse(repo.read(POLICY)).waiver);

  const rowsOf = async (path: string) =>
    (await readLedger({ repoRoot: repo.root, path })).rows.map((row) => `${row.abiId}:${row.catalogId}`).join(" ");
  expect(await rowsOf("include/opcodes.h")).toBe(
    "0:OP_NOP 1:OP_LOAD 2:OP_ADD 3:OP_SUB 4:OP_MUL 5:OP_DIV 6:OP_REM 7:OP_MAX",
  );
  expect(await rowsOf("spec/formats.json")).toBe("1:r8 1:gray8 2:rg8 3:rgb8 4:rgba8 16:r16");
  expect(await rowsOf("catalog/abi-v1.toml")).toBe(
    "i0001:abs i0002:popc i0003:neg i0004:not i0005:clz i0006:ctz i0007:brev",
  );
});

test("its waivers still excuse its history, and none is reported as broad or unused", () => {
  const repo = stored();
  expect(repo.json("audit")).toMatchObject({ status: 0, findings: [], releases: [{ name: "v1.0" }] });

  repo.git("checkout", "--quiet", "-b", "more");
  repo.replace("include/opcodes.h", "OP_MAX,", "OP_MAX,\n  OP_NEG,").commit();
  expect(repo.json("check-abi-history")).toMatchObject({ status: 0, findings: [] });
});

test("each of its waivers is needed", async () => {
  const repo = stored();
  const [settings, ...waivers] = repo.read(POLICY).split(/(?=\[\[waiver\]\])/);
  for (const waiver of waivers) {
    repo.write({ [POLICY]: settings + waivers.filter((other) => other !== waiver).join("") });
    const { findings } = await auditHistory({ repoRoot: repo.root });
    expect(
      findings.map(({ rule }) => rule),
      waiver,
    ).toContain(waiver.match(/rule = "(.*)"/)?.[1]);
  }
});
