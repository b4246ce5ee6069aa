import { expect, test, vi } from "vitest";
import { sync } from "../../support/commands.js";
import { ownedRepository } from "../../support/owned.js";
import { LEDGER } from "../../support/paths.js";
import { form, SHARD, wgmmaWait } from "../../support/proofs.js";
import { lacks } from "../../support/sandbox.js";
import { llc } from "../../support/tools.js";

// The search also looks in fixed folders, so an empty PATH would not hide ptxas.
vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  const accessSync: typeof fs.accessSync = (path, mode) => fs.accessSync(`${path}`.endsWith("ptxas") ? "" : path, mode);
  return { ...fs, accessSync };
});
vi.hoisted(() => vi.stubEnv("INTRINSIC_LEDGER_PTXAS", ""));

test.skipIf(lacks(llc))("with no ptxas, sync gives no row until it is told to leave ptxas out", async () => {
  const repo = (await ownedRepository()).write({ [SHARD]: form(wgmmaWait) });
  expect(await sync({ repoRoot: repo.root })).toMatchObject({
    outcome: "unverified",
    findings: [{ help: expect.stringContaining("--skip-terminal") }],
  });
  expect(repo.read(LEDGER)).not.toContain("wgmma_wait");
  expect((await sync({ repoRoot: repo.root, skipTerminal: true })).outcome).toBe("pass");
});
