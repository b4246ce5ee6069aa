import { expect, test } from "vitest";
import { found, ownedRepository, SHARD } from "../support/owned.js";
import { LEDGER, POLICY } from "../support/paths.js";

const NEXT = "catalog/abi-v2.toml";

test.each(["", '[[ledger]]\npath = "catalog/abi-v1.toml"\n[rules]', 'ledger = [{ path = "catalog/abi-v1.toml" }]\n'])(
  "the next ABI keeps every ID, and revives nothing, under the policy %j",
  async (policy) => {
    const repo = await ownedRepository({ policy });
    repo.cli("retire", "i0002");
    repo.commit();
    repo.git("checkout", "--quiet", "-b", "v2");
    const [entries, first] = [repo.json("list").entries, repo.read(LEDGER)];

    expect(repo.json("next-abi").status).toBe(0);
    expect(repo.json("assign").assigned).toEqual([]);
    expect([repo.json("list").entries, repo.read(LEDGER)]).toEqual([entries, first]);
    repo.commit();
    expect(repo.json("check-intrinsics", "--recorded")).toMatchObject({ status: 0, findings: [] });
    expect(repo.json("diff", "main")).toMatchObject({ abi: { from: 1, to: 2 }, changes: [] });
    expect(repo.json("next-abi").findings[0].message).toContain("not released yet");
  },
);

test("a signature is corrected in place until the release, and diff pairs entries by operation", async () => {
  const repo = await ownedRepository();
  repo.git("tag", "v1");
  repo.cli("next-abi");
  repo.commit();
  repo.replace(SHARD, 'id = "dp4a_{types}"', 'id = "dp4a_{types}"\nsafety = "Take care."');
  expect(repo.json("assign").notes).toContain("corrected i0001 (dp4a_s32)");
  repo.replace(NEXT, "i0012", "i0013");
  expect(repo.json("check-abi-history").status).toBe(0);

  const changes = repo.json("diff", "v1").changes.map(({ abi_id, kind, breaking }) => `${abi_id} ${kind} ${breaking}`);
  expect(changes).toEqual([1, 2, 3, 4].map((n) => `i000${n} redefined true`).concat("i0013 renumbered true"));

  repo.replace(POLICY, "released = false\n", "").commit();
  repo.replace(SHARD, '\nsafety = "Take care."', "");
  expect(found(repo.json("assign"))).toContain(`catalog/ledger-mismatch ${NEXT}`);
});

test("a catalog that is out of step with its ledger starts no ABI", async () => {
  const repo = await ownedRepository();
  repo.replace(SHARD, 'safety = "safe"', 'safety = "Take care."');
  expect([repo.json("next-abi").status, repo.exists(NEXT)]).toEqual([1, false]);
});

test.each([
  ["0.9.0", 1],
  ["0.10.0-rc.1", 1],
  ["0.10.1", 0],
])("catalog_version may not go down: 0.10.0 to %s", async (version, status) => {
  const repo = await ownedRepository();
  const set = (to: string) => repo.replace("catalog/overlay.toml", /catalog_version = .*/, `catalog_version = "${to}"`);
  set("0.10.0").commit();
  set(version);
  const expected = status === 1 ? ["catalog/version-lowered catalog/overlay.toml"] : [];
  expect(found(repo.json("check-abi-history"))).toEqual(expected);
  repo.commit();
  expect(found(repo.json("audit"))).toEqual(expected);
});
