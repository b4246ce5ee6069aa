import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import { cli, git, projectRoot, run } from "./bench.mjs";

/** Makes a repository with the project's catalog, `times` over, and its evidence, ledger and outputs, all committed. */
export function catalogRepository(root, times = 1) {
  const catalog = join(root, "catalog");
  for (const name of ["overlay", "evidence", "overlay.toml", "imported.json", "upstream.lock"]) {
    cpSync(join(projectRoot, "catalog", name), join(catalog, name), { recursive: true });
  }
  for (const file of readdirSync(join(catalog, "overlay"))) {
    for (let copy = 1; copy < times; copy++) copyFamily(catalog, file.replace(/\.toml$/, ""), `copy${copy}_`);
  }
  mkdirSync(join(root, "policy"));
  writeFileSync(join(root, "policy/policy.toml"), "schema = 1\n");
  git(root, "init", "--quiet", "--initial-branch=main");
  for (const step of ["assign", "generate"]) run(cli(root, step));
  git(root, "add", "--all");
  git(root, "commit", "--quiet", "--message", "Start");
  return root;
}

export const cacheFolder = (root) => join(root, ".git/intrinsic-ledger/cache");

/** The command as it runs in a fresh clone. */
export const cold = (command) => without(cacheFolder(command.cwd), command);
export const withoutOutputs = (command) => without(join(command.cwd, "catalog/generated"), command);

function without(folder, command) {
  const before = () => {
    command.before?.();
    rmSync(folder, { recursive: true, force: true });
  };
  return { ...command, before };
}

/** The same entries under other names. A probe's digest does not cover its name, so the evidence holds for them. */
function copyFamily(catalog, family, prefix) {
  const shard = parse(readFileSync(join(catalog, `overlay/${family}.toml`), "utf8"));
  if (!shard.form) return;
  for (const fields of [shard.defaults ?? {}, ...shard.form, ...shard.form.flatMap((form) => form.override ?? [])]) {
    if (fields.id) fields.id = prefix + fields.id;
    delete fields.aliases;
    delete fields.externs;
  }
  delete shard.excluded;
  writeFileSync(join(catalog, `overlay/${prefix}${family}.toml`), stringify({ ...shard, family: prefix + family }));

  const evidence = join(catalog, `evidence/${family}.json`);
  if (!existsSync(evidence)) return;
  const renamed = readFileSync(evidence, "utf8").replace(/^"ptx\./gm, `$&${prefix}`);
  writeFileSync(join(catalog, `evidence/${prefix}${family}.json`), renamed);
}
