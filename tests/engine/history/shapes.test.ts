import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Volume } from "memfs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { openRepository } from "../../../src/engine/git/repository.js";
import { auditHistory } from "../../../src/index.js";
import { add, BACKENDS, div, faults, mul, Story } from "../../support/history.js";
import { ledgerText } from "../../support/ledger.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import { bin, Sandbox, scratch } from "../../support/sandbox.js";

afterEach(() => vi.unstubAllEnvs());

/** On `work`, one commit removes a row and the next restores it, so only a reader of history can see the fault. */
function withHiddenFault(...initFlags: string[]) {
  const repo = Story.start({}, ...initFlags);
  repo.git("config", "uploadpack.allowFilter", "true");
  repo.commit();
  const broke = repo.on("work", "main").rows(add);
  repo.rows(add, mul, div);
  return { repo, fault: [`ledger/entry-removed i0002 ${broke}`], broke };
}

const UNVERIFIED = ["check/unverified"];

describe.each(BACKENDS)("%s", (backend) => {
  const verdicts = async (repo: Story) => [
    faults(await repo.check({ backend })),
    faults(await repo.audit({ backend })),
  ];
  const onlyNative = (fault: string[]) => (backend === "native" ? fault : UNVERIFIED);

  test.each<[string, (repo: Story) => Story]>([
    [
      "packed objects and refs",
      (repo) => {
        repo.git("gc", "--quiet");
        return repo;
      },
    ],
    ["a bare repository", (repo) => repo.clone("--bare")],
    ["a clone with CRLF in its work tree", (repo) => repo.clone("--config=core.autocrlf=true")],
    ["a detached HEAD", (repo) => repo.on("--detach")],
    [
      "alternates",
      (repo) => {
        const copy = new Story();
        copy.git("clone", "--quiet", "--shared", "--branch=work", repo.on("main").root, ".");
        return copy;
      },
    ],
    [
      "a linked worktree",
      (repo) => {
        const linked = new Story();
        repo.on("main").git("worktree", "add", "--quiet", linked.root, "work");
        return linked;
      },
    ],
    [
      "a replacement that skips the bad commit",
      (repo) => {
        repo.git("replace", "--graft", "work", "main");
        return repo;
      },
    ],
    [
      "a graft that skips the bad commit",
      (repo) => repo.write({ ".git/info/grafts": `${repo.git("rev-parse", "work", "main").replace("\n", " ")}\n` }),
    ],
    [
      "a tag that is named as the published branch",
      (repo) => {
        repo.git("tag", "main", "work");
        return repo;
      },
    ],
    [
      "a sparse checkout without the ledger",
      (repo) => {
        repo.git("sparse-checkout", "set", "--cone", "--sparse-index", "docs");
        return repo;
      },
    ],
  ])("finds the fault in %s", async (_, shape) => {
    const { repo, fault } = withHiddenFault();
    expect(await verdicts(shape(repo))).toEqual([fault, fault]);
  });

  test("a SHA-256 repository needs native Git", async () => {
    const { repo, fault } = withHiddenFault("--object-format=sha256");
    expect(await verdicts(repo)).toEqual([onlyNative(fault), onlyNative(fault)]);
  });

  test("a folder of a monorepo is judged by itself, in a bare repository too", async () => {
    const repo = Story.start({ [`gpu/${LEDGER}`]: ledgerText([add, div]) }).on("work", "main");
    const broke = repo.commit({ [`gpu/${LEDGER}`]: ledgerText([add]), [LEDGER]: null });
    const fault = [`ledger/entry-removed i0003 ${broke}`];

    expect(await verdicts(new Story(repo.path("gpu")))).toEqual([fault, fault]);
    expect(faults(await repo.clone("--bare").audit({ backend, prefix: "gpu" }))).toEqual(fault);
  });

  test("a shallow clone that hides part of the range gives the command that mends it", async () => {
    const { repo, fault } = withHiddenFault();
    for (const flags of [[], ["--no-single-branch"]]) {
      const clone = repo.clone("--depth=1", ...flags);
      expect(await verdicts(clone)).toEqual([UNVERIFIED, UNVERIFIED]);
      const { status, findings } = clone.json("check-abi-history", "--base-ref", "origin/main", "--backend", backend);
      expect(status).toBe(2);

      clone.git(
        ...findings[0].help
          .match(/git (fetch --unshallow origin '.*')/)[1]
          .replaceAll("'", "")
          .split(" "),
      );
      expect(await verdicts(clone)).toEqual([fault, fault]);
    }
  });

  test("a shallow clone that holds the whole range is judged", async () => {
    const { repo, fault } = withHiddenFault();
    const clone = repo.clone("--depth=3");
    expect(faults(await clone.check({ backend, baseRef: "HEAD~2" }))).toEqual(fault);
    expect(faults(await clone.audit({ backend, range: "HEAD~2.." }))).toEqual(fault);
    expect(faults(await repo.clone("--depth=4").audit({ backend }))).toEqual(fault);
  });

  test("a shallow base that hides the merge base does not make every row a draft", async () => {
    const { repo } = withHiddenFault();
    repo.on("main").commit();
    const clone = repo.on("work").clone("--single-branch");
    clone.git("fetch", "--quiet", "--depth=1", "origin", "main:main");
    expect(faults(await clone.check({ backend }))).toEqual(UNVERIFIED);
  });

  test("a partial clone's missing blob is never taken for a missing file", async () => {
    const { repo, fault } = withHiddenFault();
    const [online, offline] = [repo.clone("--filter=blob:none"), repo.clone("--filter=blob:none")];
    offline.git("remote", "set-url", "origin", offline.path("nowhere"));

    expect(await verdicts(offline)).toEqual([UNVERIFIED, UNVERIFIED]);
    expect(await verdicts(online)).toEqual([onlyNative(fault), onlyNative(fault)]);
  });

  test.each(["", "^{tree}", `:${LEDGER}`])("a lost object (commit%s) stops the check", async (suffix) => {
    const { repo, broke } = withHiddenFault();
    const id = repo.git("rev-parse", broke + suffix);
    rmSync(repo.path(`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`));
    expect(await verdicts(repo)).toEqual([UNVERIFIED, UNVERIFIED]);
  });

  test("a ledger behind a symbolic link is not passed", async () => {
    const repo = Story.start({ [POLICY]: 'schema = 1\n[[ledger]]\npath = "link/abi-v1.toml"\n' });
    symlinkSync("catalog", repo.path("link"));
    repo.commit();
    repo.on("work", "main").rows(add);
    expect(await verdicts(repo)).toEqual([UNVERIFIED, UNVERIFIED]);
  });

  test("a ledger that becomes a symbolic link is invalid", async () => {
    const repo = Story.start({ "copy.toml": ledgerText([add, mul]) })
      .on("work", "main")
      .write({ [LEDGER]: null });
    symlinkSync("../copy.toml", repo.path(LEDGER));
    const fault = [`ledger/invalid ${repo.commit()}`];
    expect(await verdicts(repo)).toEqual([fault, fault]);
  });

  test("revisions resolve as Git resolves them", async () => {
    const repo = withHiddenFault().repo.clone();
    repo.git("tag", "--annotate", "--message", "One", "v1", "HEAD~2");
    repo.git("tag", "--annotate", "--message", "Nested", "nested", "v1");
    repo.on("side", "origin/main").commit({}, "Find me");
    repo.on("work").merge("side", add, mul, div);
    const repository = await openRepository({ repoRoot: repo.root, backend });

    const names = [
      "@",
      "HEAD~2",
      "HEAD^2",
      "HEAD^^",
      "@^2~1^0",
      "v1",
      "nested^{}",
      "tags/v1^{commit}~",
      "origin",
      "@{u}",
    ];
    const rare = ["work@{upstream}~", "@{1}", "HEAD@{2}", "@{-1}", ":/Find m", "HEAD^{/^Start}", repo.git("describe")];
    for (const name of [...names, ...rare, repo.git("rev-parse", "--short", "HEAD")]) {
      const expected = repo.git("rev-parse", `${repo.git("rev-parse", name)}^{commit}`);
      expect([name, await repository.resolve(name)]).toEqual([name, expected]);
    }
    for (const name of [
      "",
      "nope",
      "HEAD~99",
      "HEAD^3",
      "HEAD^{tree}",
      "@{99}",
      "--all",
      "-h",
      "a\nHEAD",
      "../HEAD",
      "0".repeat(40),
    ]) {
      expect([name, await repository.resolve(name)]).toEqual([name, undefined]);
    }
  });
});

test("isomorphic-git refuses a reftable, whose refs it would not see", async () => {
  const repo = Story.start().write({ ".git/reftable/tables.list": "" });
  expect(await repo.audit({ backend: "isomorphic" })).toMatchObject({
    findings: [{ message: expect.stringContaining("reftable") }],
  });
});

test("with no git on PATH, the command reads the repository by itself", () => {
  const { repo, fault } = withHiddenFault();
  const { status, stdout } = repo.run(process.execPath, [bin, "check-abi-history", "--format=json"], { PATH: "" });
  expect([status, faults(JSON.parse(stdout))]).toEqual([1, fault]);
});

test("the library reads a repository that lies in a caller's file system", async () => {
  const { repo, fault } = withHiddenFault();
  const files = readdirSync(repo.root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  const fs = Volume.fromJSON(
    Object.fromEntries(paths.map((path) => [path.replace(repo.root, "/memory"), readFileSync(path)])),
  );

  expect(faults(await auditHistory({ repoRoot: "/memory", fs }))).toEqual(fault);
});

test("a folder outside any repository is exit 2", () => {
  expect(new Sandbox().json("audit")).toMatchObject({
    status: 2,
    findings: [{ message: expect.stringContaining("not in a Git") }],
  });
});

describe("the index", () => {
  const read = async (repoRoot: string, path = LEDGER) =>
    (await (await openRepository({ repoRoot })).index().read(path))?.toString();

  test.each([
    ["version 4", ["update-index", "--index-version=4"]],
    ["split", ["update-index", "--split-index"]],
    ["sparse", ["sparse-checkout", "set", "--cone", "--sparse-index", "docs"]],
  ])("is read when it is %s", async (_, command) => {
    const repo = Story.start();
    repo.git(...command);
    expect(await read(repo.root)).toBe(ledgerText([add, mul]));
  });

  test("holds an empty file, but not one that is only intended", async () => {
    const repo = Story.start({ empty: "" }).write({ later: "text" });
    repo.git("add", "--intent-to-add", "later");
    expect([await read(repo.root, "empty"), await read(repo.root, "later")]).toEqual(["", undefined]);
  });

  test("refuses a path with a conflict", async () => {
    const repo = Story.start();
    repo.rows(add);
    repo.on("work", "main~1").rows(add, mul, div);
    repo.run("git", ["merge", "main"]);
    await expect(read(repo.root)).rejects.toThrow("unresolved conflict");
  });

  test("is the one that a hook is given, unless that is another repository's", async () => {
    const [repo, other] = [Story.start().write({ [LEDGER]: "temporary" }), Story.start()];
    repo.run("git", ["add", LEDGER], { GIT_INDEX_FILE: ".git/next-index" });
    vi.stubEnv("GIT_INDEX_FILE", ".git/next-index");
    expect(await read(repo.path("catalog"), "abi-v1.toml")).toBe("temporary");

    vi.stubEnv("GIT_INDEX_FILE", repo.path(".git/next-index"));
    expect(await read(other.root)).toBe(ledgerText([add, mul]));
    vi.stubEnv("GIT_DIR", repo.path(".git"));
    expect([await read(repo.root), await read(other.root)]).toEqual(["temporary", ledgerText([add, mul])]);
  });

  test("is found when the repository lies apart from its work tree", async () => {
    const gitDir = join(scratch(), "apart.git");
    const repo = Story.start({}, `--separate-git-dir=${gitDir}`).write({ ".git": null });
    vi.stubEnv("GIT_DIR", gitDir);
    vi.stubEnv("GIT_WORK_TREE", repo.root);
    expect(await read(repo.root)).toBe(ledgerText([add, mul]));
  });
});

test.each(BACKENDS)("pre-receive sees the pushed objects in quarantine, %s", (backend) => {
  const { repo, broke } = withHiddenFault();
  const server = repo.clone("--bare", "--single-branch", "--branch=main");
  const hook = `#!/bin/sh\nread old new ref\nexec "${process.execPath}" "${bin}" audit --backend ${backend} "$old..$new"\n`;
  server.write({ "hooks/pre-receive": hook }).run("chmod", ["+x", "hooks/pre-receive"]);

  const { status, output } = repo.run("git", ["push", server.root, "work:main"]);
  expect(status).toBe(1);
  expect(output).toContain("ledger/entry-removed");
  expect(output).toContain(broke.slice(0, 7));
});
