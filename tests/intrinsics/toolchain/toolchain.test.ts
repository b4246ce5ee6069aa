import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { Batches } from "../../../src/intrinsics/toolchain/batch.js";
import { cacheFolder, findTool } from "../../../src/intrinsics/toolchain/find.js";
import { nvccCompiler } from "../../../src/intrinsics/toolchain/routes/cuda.js";
import { bindingPackages, bindingsFolder } from "../../../src/intrinsics/toolchain/routes/prefix.js";
import { installToolchain, toolchainStatus } from "../../support/commands.js";
import { mul24, project } from "../../support/proofs.js";
import { bin, lacks, Sandbox } from "../../support/sandbox.js";
import { llc, script } from "../../support/tools.js";

// No machine has these, so the tools that are really installed never count as pinned.
const pins = { llvm: "99.1", ptxas: "99.2" };
const CACHE = "cache/intrinsic-ledger/toolchain";
const llvm = (version: string) => `echo "Debian LLVM version ${version}"`;

afterEach(() => void vi.unstubAllEnvs().restoreAllMocks());

function machine() {
  const box = new Sandbox().write({
    "catalog/upstream.lock": 'schema = 1\nllvm.version = "99.1"\nptxas.version = "99.2"',
  });
  vi.stubEnv("PATH", box.path("bin"));
  vi.stubEnv("XDG_CACHE_HOME", box.path("cache"));
  for (const name of ["LLC", "LLVM_TBLGEN", "PTXAS"]) vi.stubEnv(`INTRINSIC_LEDGER_${name}`, "");
  return box;
}

test("the pinned version wins wherever it is; failing that, the newest", async () => {
  const box = machine();
  script(box.path(`${CACHE}/bin/llc`), llvm("9.0.1"));
  const newest = script(box.path("bin/llc"), llvm("99.10.0"));
  expect(await findTool("llc", { pins })).toMatchObject({ path: newest, pinned: false });

  const pinned = script(box.path("bin/llc-99"), llvm("99.1.7"));
  expect(await findTool("llc", { pins })).toMatchObject({ path: pinned, version: "99.1.7", pinned: true });
});

test("a flag beats the variable, which beats the search, and neither falls back", async () => {
  const box = machine();
  const [flagged, named] = [script(box.path("flagged"), llvm("1.0")), script(box.path("named"), llvm("2.0"))];
  script(box.path("bin/llc"), llvm("99.1.0"));
  vi.stubEnv("INTRINSIC_LEDGER_LLC", named);

  expect((await findTool("llc", { pins }))?.path).toBe(named);
  expect((await findTool("llc", { pins, path: flagged }))?.path).toBe(flagged);
  await expect(findTool("llc", { pins, path: box.path("none") })).rejects.toThrow("was not found");
  await expect(findTool("llc", { pins, path: script(box.path("other"), "echo hello") })).rejects.toThrow("is not llc");
});

test("with no way to install, install prints the exact commands", async () => {
  const box = machine();
  const { outcome, findings } = await installToolchain({ repoRoot: box.root });
  expect(outcome).toBe("unverified");
  expect(findings[0]?.help).toContain(
    `micromamba create --yes --prefix ${box.path(CACHE)} --override-channels --channel conda-forge llvmdev=99.1 cuda-nvcc-tools=99.2`,
  );
  expect(findings[0]?.help).toContain("llvm-99 llvm-99-dev");
});

test("--routes adds NVRTC to a folder that an earlier release filled, and then leaves it alone", async () => {
  const box = machine();
  const records = "cache/intrinsic-ledger/bindings/conda-meta";
  const older = bindingPackages()
    .flat()
    .filter((spec) => !spec.startsWith("cuda-nvrtc"));
  box.write(Object.fromEntries(older.map((spec) => [`${records}/${spec.replace("=", "-")}.0-build_0.json`, ""])));
  const added = box.path(`${records}/cuda-nvrtc-13.2.78-build_0.json`);
  script(
    box.path("bin/conda"),
    `case "$*" in *cuda-nvrtc=*) echo "$1" >> '${box.path("calls")}'; : > '${added}';; esac`,
  );

  for (const _ of [1, 2]) await installToolchain({ repoRoot: box.root, routes: true });
  expect(box.read("calls")).toBe("install\n");
});

test("install runs conda once, and status then finds the tools", async () => {
  const box = machine();
  for (const name of ["llc", "llvm-tblgen"]) script(box.path(`packages/bin/${name}`), llvm("99.1.2"));
  script(box.path("packages/bin/ptxas"), "echo 'Cuda compilation tools, release 99.2, V99.2.51'");
  box.write({ "packages/include/llvm/IR/Intrinsics.td": "", "cache/intrinsic-ledger/keep": "" });
  script(box.path("bin/conda"), `echo "$1" >> '${box.path("calls")}'; /bin/cp -R '${box.path("packages")}' "$4"`);
  expect((await toolchainStatus({ repoRoot: box.root })).notes).toEqual([expect.stringContaining("toolchain install")]);

  for (const _ of [1, 2])
    expect(await installToolchain({ repoRoot: box.root })).toMatchObject({ outcome: "pass", findings: [] });
  expect(box.read("calls")).toBe("create\n");
  expect(await toolchainStatus({ repoRoot: box.root })).toMatchObject({
    notes: [],
    tools: Array(3).fill({ pinned: true }),
  });
});

/** A conda that has LLVM, under `folder` in its environment, and fails as a whole if it is asked for anything of CUDA's. */
function condaWithoutCuda(box: Sandbox, folder = ".") {
  for (const name of ["llc", "llvm-tblgen"]) script(box.path(`packages/${folder}/bin/${name}`), llvm("99.1.2"));
  box.write({ [`packages/${folder}/include/llvm/IR/Intrinsics.td`]: "", "cache/intrinsic-ledger/keep": "" });
  const refuse = "case \"$*\" in *cuda-*) echo 'cuda-nvcc-tools does not exist' >&2; exit 1;; esac";
  script(
    box.path("bin/conda"),
    `echo "$*" >> '${box.path("calls")}'\n${refuse}\n/bin/cp -R '${box.path("packages")}' "$4"`,
  );
}

test.each([".", "Library"])("LLVM is installed and found under %s, though ptxas cannot be had", async (folder) => {
  const box = machine();
  condaWithoutCuda(box, folder);
  expect(await installToolchain({ repoRoot: box.root })).toMatchObject({
    outcome: "pass",
    findings: [{ severity: "warning", excerpt: expect.arrayContaining(["cuda-nvcc-tools does not exist"]) }],
    tools: [{ pinned: true }, { pinned: true }, { pinned: false }],
  });
});

test("on macOS, conda is asked for nothing of CUDA's", async () => {
  const box = machine();
  condaWithoutCuda(box);
  vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  expect(await installToolchain({ repoRoot: box.root, routes: true })).toMatchObject({
    outcome: "pass",
    findings: [{ severity: "warning", message: "NVIDIA makes no ptxas for this system" }],
  });
  expect(box.read("calls").match(/conda-forge .*/g)).toEqual([
    "conda-forge llvmdev=99.1",
    "conda-forge rust=1.96 rust-src=1.96",
  ]);
});

const [withPtxas, withRoutes] = [cacheFolder(), bindingsFolder()];
const hasBothNvccs = [withPtxas, withRoutes].every((folder) => existsSync(join(folder, "bin/nvcc")));

test.skipIf(lacks(hasBothNvccs)).each(["toolchain", "bindings"])(
  "an nvcc that cannot compile, in the cache's %s folder, hides none on PATH",
  async (name) => {
    const box = new Sandbox();
    mkdirSync(box.path("intrinsic-ledger"));
    symlinkSync(withPtxas, box.path(`intrinsic-ledger/${name}`));
    vi.stubEnv("XDG_CACHE_HOME", box.root);
    vi.stubEnv("PATH", join(withRoutes, "bin") + delimiter + process.env.PATH);
    expect((await nvccCompiler()).tools).toMatchObject([{ path: join(withRoutes, "bin/nvcc") }]);
  },
);

test("an installer's failure is shown in its own words", async () => {
  const box = machine();
  script(box.path("bin/micromamba"), "echo 'nothing provides llvmdev' >&2; exit 1");
  expect((await installToolchain({ repoRoot: box.root })).findings[0]?.excerpt).toContain("nothing provides llvmdev");
});

test("items that wait together share a run, and a tool that fails on nothing at all is not bisected", async () => {
  const failure = { tool: "llc", kind: "crashed", event: "died", words: [] } as const;
  for (const works of [true, false]) {
    const batches = new Batches<number, number>();
    const run = vi.fn(async (values: number[]) =>
      works ? { values } : { failure: { ...failure, words: [] }, blamed: new Map() },
    );
    const verdicts = await Promise.all([...Array(50).keys()].map((n) => batches.ask("key", n, run)));
    expect(verdicts[49]).toEqual(works ? { value: 49 } : { failure });
    expect(run).toHaveBeenCalledTimes(works ? 1 : 2);
  }
});

test.skipIf(lacks(llc))("Ctrl-C leaves no child process and no temporary file", async () => {
  const repo = project(mul24).write({ "tmp/keep": "" });
  const hanging = script(
    repo.path("ptxas"),
    `case "$1" in --*) echo ', V13.2.0'; exit;; esac\nsleep 600 &\necho $! > '${repo.path("pid")}'\nwait`,
  );
  const env = { ...process.env, TMPDIR: repo.path("tmp") };
  const child = spawn(process.execPath, [bin, "probe", "--all", "--ptxas", hanging], { cwd: repo.root, env });
  await expect.poll(() => repo.exists("pid") && repo.read("pid"), { timeout: 30_000 }).toMatch(/\d\n/);
  child.kill("SIGINT");
  await once(child, "exit");

  await expect.poll(() => repo.run("ps", ["-o", "stat=", "-p", repo.read("pid").trim()]).stdout).toMatch(/^(Z.*\s*)?$/);
  expect(readdirSync(repo.path("tmp")).filter((name) => name.startsWith("intrinsic-ledger"))).toEqual([]);
});
