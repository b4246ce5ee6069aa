import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { generate } from "../../../src/commands/generate.js";
import { ownedRepository, PROBES, SHARD } from "../../support/owned.js";
import { bin } from "../../support/sandbox.js";

const preload = fileURLToPath(new URL("../reconcile/kill-at.cjs", import.meta.url));

test("wherever generate is killed, a hand edit survives, and a second run finishes the job", async () => {
  const repo = await ownedRepository();
  let kills = 0;
  for (let at = 1; ; at++, kills++) {
    repo.git("reset", "--quiet", "--hard");
    repo.replace(SHARD, "to an accumulator", "to a sum").replace(PROBES, "define ", `; my edit ${at}\ndefine `);
    const { status } = repo.run(process.execPath, ["--require", preload, bin, "generate"], { KILL_AT: String(at) });
    expect((await generate({ repoRoot: repo.root })).outcome).toBe("pass");
    expect(await generate({ repoRoot: repo.root })).toMatchObject({ written: [], removed: [] });
    expect(repo.run("grep", ["-rq", `my edit ${at}$`, ".git/intrinsic-ledger/saved"]).status).toBe(0);
    expect(repo.git("ls-files", "--others")).toBe("");
    if (status !== null) break;
  }
  expect(kills).toBeGreaterThan(3);
});
