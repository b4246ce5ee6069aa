import { expect, test } from "vitest";
import { generate } from "../../../src/index.js";
import { ownedRepository, PROBES, SHARD } from "../../support/owned.js";

test("wherever generate is killed, a hand edit survives, and a second run finishes the job", async () => {
  const repo = await ownedRepository();
  let kills = 0;
  for (let at = 1; ; at++, kills++) {
    repo.git("reset", "--quiet", "--hard");
    repo.replace(SHARD, "to an accumulator", "to a sum").replace(PROBES, "define ", `; my edit ${at}\ndefine `);
    const killed = repo.killedAt(at, "generate");
    expect((await generate({ repoRoot: repo.root })).outcome).toBe("pass");
    expect(await generate({ repoRoot: repo.root })).toMatchObject({ written: [], removed: [] });
    expect(repo.run("grep", ["-rq", `my edit ${at}$`, ".git/intrinsic-ledger/saved"]).status).toBe(0);
    expect(repo.git("ls-files", "--others")).toBe("");
    if (!killed) break;
  }
  expect(kills).toBeGreaterThan(3);
});
