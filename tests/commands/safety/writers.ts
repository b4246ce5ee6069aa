import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ownedRepository, SHARD } from "../../support/owned.js";
import type { Sandbox } from "../../support/sandbox.js";

/** Each command that writes, with a folder that it writes in. */
export const WRITERS = [
  ["generate", "catalog/generated/reference"],
  ["assign", "catalog"],
  ["retire i0001", "catalog"],
  ["sync --skip-terminal", "catalog/evidence"],
  ["init --no-hooks --family movmatrix", "catalog/overlay"],
  ["add llvm.nvvm.mul24.i --family dotprod --skip-terminal", "catalog/overlay"],
  ["probe --all --record --skip-terminal", "catalog/evidence"],
  ["extract --intrinsics-json dump.json", "catalog"],
  ["manual --to md --out site", "site"],
] as const;

const NEW_ENTRY = '[[form]]\nid = "stop"\nresult = ""\nptx = "brkpt"\neffects = "volatile"\nsummary = "Stops."\n';
const DUMP = { "!tablegen_json_version": 1, [`int_nvvm_${"x".repeat(2000)}`]: { RetTypes: [], ParamTypes: [] } };

/** A repository in which the command has something to write. */
export async function withWorkFor(command: string) {
  const repo = await ownedRepository({ files: { "dump.json": JSON.stringify(DUMP), "site/keep": "" } });
  repo.replace(SHARD, "to an accumulator", "to a sum");
  if (/^(assign|sync|probe)/.test(command)) repo.write({ [SHARD]: repo.read(SHARD) + NEW_ENTRY });
  return repo;
}

/** Every file but Git's, with its content. */
export function filesOf({ root }: Sandbox) {
  return Object.fromEntries(
    readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((file) => file.isFile() && !file.parentPath.includes("/.git"))
      .map((file) => join(file.parentPath, file.name))
      .map((path) => [path, readFileSync(path, "latin1")]),
  );
}
