import { expect, test } from "vitest";
import { auditHistory, check, checkAbiHistory, diff } from "../../../src/index.js";
import {
  byKind,
  CATALOG,
  cudaOxideFiles,
  cudaOxideRepository,
  type Edit,
  on,
  TENSOR_CORES,
} from "../../support/cuda-oxide.js";

function branchWith(edit: Edit) {
  const repo = cudaOxideRepository();
  repo.git("checkout", "--quiet", "-b", "change");
  repo.commit(cudaOxideFiles(edit));
  return repo;
}

test.each<[string, Edit]>([
  ["has another public Rust path", ({ meet }) => (meet.rust.public_path = "toy::gather")],
  ["lost the compatibility path old::meet", ({ meet }) => (meet.rust.compatibility_paths = [])],
  ["lost sm_80, through libNVVM", ({ multiply }) => (multiply.backend_lowerings[1].target = on("7.0", "86"))],
  [
    "needs PTX 7.1, not 7.0, on sm_80+, through LLVM NVPTX",
    ({ multiply }) => (multiply.backend_lowerings[0].target = on("7.1", "80")),
  ],
  ["lost its libNVVM route", ({ meet }) => meet.backend_lowerings.pop()],
  [
    "lost sm_110a with kind = i8",
    ({ tensor_multiply: entry }) => {
      for (const holder of [entry, ...entry.backend_lowerings])
        holder.target = byKind({ f16: TENSOR_CORES, i8: ["100a", "101a"] });
    },
  ],
  ["lost the public Rust path toy::warps::meet", ({ meet }) => (meet.rust.public_path = undefined)],
])("an entry that %s is a break, reported once", async (message, edit) => {
  const repoRoot = branchWith(edit).root;
  expect((await diff({ repoRoot, from: "main" })).changes).toMatchObject([{ message, breaking: true }]);
  expect(await checkAbiHistory({ repoRoot })).toMatchObject({
    outcome: "fail",
    findings: [{ rule: "catalog/meaning-changed", message: expect.stringContaining(message) }],
  });
});

test("more cautious effects only warn", async () => {
  const repoRoot = branchWith(({ lane }) => Object.assign(lane.semantics, { pure: false, convergent: true })).root;
  expect(await checkAbiHistory({ repoRoot })).toMatchObject({
    outcome: "pass",
    findings: [{ rule: "catalog/meaning-adjusted", severity: "warning" }],
  });
});

test.each<[string, Edit]>([
  [
    "moves to another path and keeps the old one",
    ({ meet: { rust } }) => {
      rust.compatibility_paths.push(rust.public_path);
      rust.public_path = "toy::gather";
    },
  ],
  ["lowers its floor on one back end", ({ multiply }) => (multiply.backend_lowerings[1].target = on("6.5", "75"))],
])("an entry that %s breaks no caller", async (_, edit) => {
  expect(await checkAbiHistory({ repoRoot: branchWith(edit).root })).toMatchObject({ outcome: "pass", findings: [] });
});

test("an added entry shows its instruction, its targets and its effects", async () => {
  const repo = cudaOxideRepository((entries) => delete entries.tensor_multiply).write(cudaOxideFiles());
  const { changes } = await diff({ repoRoot: repo.root, from: "HEAD" });
  expect(changes).toMatchObject([{ kind: "added" }]);
  for (const fact of ["tcgen05.mma.cta_group::1.kind::f16 <address>", "sm_110a with kind = i8", "memory write"])
    expect(changes[0].after).toContain(fact);
});

test("a lost target is an error, and its help gives a command that writes a whole policy to waive it", async () => {
  const repo = branchWith(({ multiply }) => {
    for (const holder of [multiply, ...multiply.backend_lowerings]) holder.target = on("7.0", "86");
  });
  const { findings } = await checkAbiHistory({ repoRoot: repo.root });
  expect(findings).toMatchObject([{ rule: "catalog/meaning-changed", severity: "error" }]);

  const name = findings[0].help.match(/intrinsic-ledger accept --reason \S+ (\S+)$/)?.[1];
  expect(repo.cli("accept", "--reason", "Nobody has that GPU.", `${name}`).status).toBe(0);
  const policy = repo.read("policy/policy.toml");
  expect(policy).toContain('extends = "cuda-oxide"');
  repo.git("reset", "--quiet", "--hard");
  repo.git("checkout", "--quiet", "main");
  repo.commit({ "policy/policy.toml": policy });
  repo.git("checkout", "--quiet", "change");
  repo.git("rebase", "--quiet", "main");
  expect(await checkAbiHistory({ repoRoot: repo.root })).toMatchObject({ outcome: "pass", findings: [] });
});

test("one entry that cannot be read does not let another change its instruction", async () => {
  const repoRoot = branchWith(({ lane, meet }) => {
    lane.expected_ptx.mnemonic = "neg";
    meet.semantics = undefined;
  }).root;
  const unverified = { outcome: "unverified", findings: [{ rule: "check/unverified", path: CATALOG }] };
  expect(await checkAbiHistory({ repoRoot })).toMatchObject(unverified);
});

test("an audit that cannot read the latest catalog does not pass, and mending the file does", async () => {
  const repo = cudaOxideRepository();
  repo.commit({ [CATALOG]: "{}" });
  expect((await auditHistory({ repoRoot: repo.root })).outcome).toBe("unverified");
  repo.commit(cudaOxideFiles());
  expect((await auditHistory({ repoRoot: repo.root })).outcome).toBe("pass");
});

test.each([[[]], [["--format", "markdown"]]])("diff %j does not say that unread catalogs have no change", (flags) => {
  const repo = cudaOxideRepository();
  repo.commit({ [CATALOG]: "{}" });
  const { output, status } = repo.write({ [CATALOG]: "[]" }).cli("diff", "HEAD", ...flags);
  expect(status).toBe(2);
  expect(output).toContain("not compared");
  expect(output).not.toContain("No change of meaning");
});

test("diff only notes the catalog of another generator, which may have a format of its own", async () => {
  const repo = cudaOxideRepository();
  repo.commit({ [CATALOG]: "{}" });
  repo.write({ [CATALOG]: "[]" });
  const policy = { extends: "cuda-oxide", generator: { stamps: "none" as const } };
  expect(await diff({ repoRoot: repo.root, from: "HEAD", policy })).toMatchObject({
    outcome: "pass",
    checked: { unread: 2 },
  });
});

test("check takes the later layout: a newer schema, outputs with no stamp, and a hand edit of those", async () => {
  const table = "intrinsics/generated/table.rs";
  const repo = cudaOxideRepository(undefined, 47);
  repo.commit({
    "intrinsics/overlay/table.toml": "schema = 2\n",
    [table]: "// @generated by cuda-intrinsics-gen from overlay/table.toml.\nconst A: u32 = 1;\n",
  });
  expect(await check({ repoRoot: repo.root })).toMatchObject({
    outcome: "pass",
    notes: [expect.stringContaining("schema 47")],
  });
  const edited = await check({ repoRoot: repo.replace(table, "= 1", "= 2").root });
  expect(edited.findings).toMatchObject([{ rule: "generated/hand-edit", path: table }]);
});
