import { expect, test } from "vitest";
import { logId } from "../../src/index.js";
import { Sandbox } from "../support/sandbox.js";

/** Each version is its rows, as in `add=0 mul=1`. */
function history(...versions: string[]) {
  const repo = Sandbox.repository();
  for (const rows of versions) repo.commit({ "ops.txt": `${rows.replaceAll(" ", "\n")}\n` });
  return async (id: string) => {
    const { events } = await logId({ repoRoot: repo.root, ledger: "ops.txt", id });
    return events.map(({ abi_id, catalog_id, event, details }) => [abi_id, catalog_id, event, ...details].join(" "));
  };
}

test("a name is followed to its new ID, and the rows that had or took its IDs are left out", async () => {
  const log = history("add=0 mul=1 load=2", "add=0 sub=1 mul=2 load=3", "add=0 minus=1 times=2 load=3");
  expect(await log("mul")).toEqual(["1 mul added", "2 mul changed ID: 1 => 2", "2 times changed name: mul => times"]);
  expect(await log("times")).toEqual(await log("mul"));
  expect(await log("sub")).toEqual(["1 sub added", "1 minus changed name: sub => minus"]);
  expect(await log("2")).toEqual([
    "2 load added",
    "2 mul changed name: load => mul",
    "2 times changed name: mul => times",
  ]);
});

test("a row that takes a removed row's ID is another row, and one that comes back is restored", async () => {
  const log = history("add=0 or=1 mul=2", "add=0 or=1", "add=0 or=1 div=2", "add=0 or=1 div=2 mul=3");
  expect(await log("div")).toEqual(["2 div added"]);
  expect(await log("mul")).toEqual(["2 mul added", "2 mul removed", "3 mul restored"]);
  expect(await log("2")).toEqual(["2 mul added", "2 mul removed", "2 div added"]);
});
