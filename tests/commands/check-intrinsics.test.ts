import { expect, test } from "vitest";
import { found, ownedRepository, PROBES, SHARD } from "../support/owned.js";
import { LEDGER, POLICY } from "../support/paths.js";
import { lacks, Sandbox } from "../support/sandbox.js";
import { llc } from "../support/tools.js";

const outcomes = ({ gates }) => gates.map(({ outcome }) => outcome);

test.skipIf(lacks(llc))("a sound repository passes all three gates", async () => {
  const report = (await ownedRepository()).json("check-intrinsics", "main");
  expect([report.status, report.findings, outcomes(report)]).toEqual([0, [], ["pass", "pass", "pass"]]);
});

test.skipIf(lacks(llc))("each gate runs though the one before it failed", async () => {
  const repo = (await ownedRepository()).replace(SHARD, 'ptx = "dp4a.', 'ptx = "dp8a.');
  const report = repo.json("check-intrinsics");

  expect([report.status, outcomes(report)]).toEqual([1, ["fail", "fail", "fail"]]);
  expect(report.findings.map(({ rule }) => rule)).toEqual(
    expect.arrayContaining(["generated/stale", "probe/mismatch", "catalog/meaning-changed"]),
  );
});

test("with no llc it is exit 2, and --recorded passes and says that llc did not run", async () => {
  const repo = await ownedRepository();
  const report = repo.json("check-intrinsics", "--llc", repo.path("absent"));
  expect([report.status, outcomes(report)]).toEqual([2, ["pass", "unverified", "pass"]]);

  expect(repo.cli("check-intrinsics", "--recorded")).toMatchObject({
    status: 0,
    output: expect.stringContaining("llc did not run"),
  });
  expect(repo.json("check-intrinsics", "--recorded", "absent").status).toBe(2);
});

test("a branch is judged by the base's policy, and one mistake is one finding", async () => {
  const repo = await ownedRepository();
  repo.git("checkout", "--quiet", "-b", "work");
  repo.commit({ [PROBES]: "", [POLICY]: 'schema = 1\nrules."generated/hand-edit" = "off"' });
  expect(found(repo.json("check-intrinsics", "main", "--recorded"))).toEqual([`generated/hand-edit ${PROBES}`]);

  repo.git("reset", "--quiet", "--hard", "main");
  repo.commit({ [LEDGER]: `${repo.read(LEDGER)}[` });
  expect(found(repo.json("check-intrinsics", "main", "--recorded"))).toEqual([`ledger/invalid ${LEDGER}`]);
});

test("a catalog moves as the manual says: with its new paths in the policy, and no waiver", async () => {
  const repo = await ownedRepository();
  const moveOnBranch = (name: string) => {
    repo.git("checkout", "--quiet", "-b", name, "main");
    repo.git("mv", "catalog", "gpu");
    repo.write({ [POLICY]: repo.read(POLICY).replace("schema = 1\n", 'schema = 1\ncatalog.directory = "gpu"\n') });
    repo.cli("generate");
    repo.commit();
    return repo.json("check-intrinsics", "main", "--recorded");
  };
  expect(moveOnBranch("move")).toMatchObject({ status: 0, findings: [] });

  repo.git("checkout", "--quiet", "main");
  repo.git("merge", "--quiet", "move");
  expect(repo.json("audit").status).toBe(0);
  expect(found(repo.replace("gpu/abi-v1.toml", '"dp4a_s32"', '"other"').json("check-abi-history"))).toEqual([
    "ledger/entry-changed gpu/abi-v1.toml",
  ]);
});

test.each<[string, (ledger: string) => string | null]>([
  ["entry-removed", (ledger) => ledger.replace(/\[\[entry]]\nabi_id = "i0004".*?\n\n/s, "")],
  ["entry-changed", (ledger) => ledger.replace('result = "i32"', 'result = "u32"')],
  ["deleted", () => null],
])("ledger/%s is not told again as a fault of the entries", async (rule, edit) => {
  const repo = await ownedRepository();
  repo.write({ [LEDGER]: edit(repo.read(LEDGER)) }).git("add", "--all");
  expect(found(repo.json("check-intrinsics", "--recorded"))).toEqual([`ledger/${rule} ${LEDGER}`]);
  expect(found(repo.json("check", "--staged"))).toEqual([`ledger/${rule} ${LEDGER}`]);
});

test("a folder with no catalog is exit 2, and neither a pass nor a broken catalog", async () => {
  const repo = await ownedRepository();
  repo.write({ [PROBES]: "" }).git("add", "--all");
  for (const line of ["check", "check --staged", "generate", "list", "probe --all", "assign", "show i0001"]) {
    expect(repo.json(...line.split(" "), "--repo-root", "catalog"), line).toMatchObject({
      status: 2,
      findings: [{ help: `give --repo-root ${repo.root}` }],
    });
  }
  expect(Sandbox.repository().json("check")).toMatchObject({
    status: 2,
    findings: [{ help: expect.stringContaining("intrinsic-ledger init") }],
  });
});

test("every checking command counts commits and entries, even when it read none", async () => {
  const repo = await ownedRepository();
  const counts = (line: string) => repo.json(...line.split(" ")).checked;
  for (const line of ["check", "probe --all --recorded", "check-intrinsics absent --recorded"])
    expect(counts(line), line).toMatchObject({ commits: 0, entries: 12 });
  for (const line of ["check --staged", "check-abi-history --base-ref absent", "audit absent", "check --stage"])
    expect(counts(line), line).toMatchObject({ commits: 0, entries: 0 });
});
