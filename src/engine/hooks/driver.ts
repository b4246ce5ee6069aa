import { existsSync, rmSync } from "node:fs";
import { join, posix } from "node:path";
import { digest } from "../../core/hash.js";
import { packagePath } from "../../core/package.js";
import { shellWord } from "../../core/shell.js";
import { workTree } from "../../core/work-tree.js";
import { records } from "../git/run.js";
import { isOutput } from "../outputs/files.js";
import type { Policy } from "../policy/policy.js";
import { outputRoots } from "../policy/resolve.js";
import { block, hasBlocks, withBlock, withoutBlock } from "./block.js";
import { readScript, writeScript } from "./files.js";
import type { Site } from "./location.js";

const OUTPUT_DRIVER = "intrinsic-ledger-output";

/** Each catalog of a monorepo has its own, as the command names the catalog. */
const ledgerDriver = ({ folder }: Site): string => `intrinsic-ledger${folder === "." ? "" : `-${digest(folder)}`}`;

/** Unlike `.gitattributes`, it holds on every branch and at every step of a rebase, and no tracked file changes. */
const attributesFile = (site: Site): string => join(site.commonDir, "info", "attributes");

export async function installDriver(site: Site, policy: Policy): Promise<void> {
  await define(site, ledgerDriver(site), "merge-ledger", ["%P", ...site.flags.map(commandWord)].join(" "));
  await define(site, OUTPUT_DRIVER, "merge-output", '"$PPID"');
  await site.configure("intrinsic-ledger.node", process.execPath);
  const lines = [
    ...(await outputPatterns(site, policy)).map((pattern) => `${pattern} merge=${OUTPUT_DRIVER}`),
    ...policy.ledgers.map(({ path }) => `${attributePattern(site, path)} merge=${ledgerDriver(site)}`),
  ];
  const file = attributesFile(site);
  writeScript(file, withBlock(readScript(file) ?? "", site.folder, block(site.folder, lines)), 0o644);
}

export async function uninstallDriver(site: Site): Promise<void> {
  const file = attributesFile(site);
  const before = readScript(file) ?? "";
  const rest = withoutBlock(before, site.folder);
  if (rest !== before && rest === "") rmSync(file);
  else if (rest !== before) writeScript(file, rest, 0o644);
  for (const name of hasBlocks(rest) ? [ledgerDriver(site)] : [ledgerDriver(site), OUTPUT_DRIVER]) {
    for (const key of ["driver", "recursive"]) await site.configure(`merge.${name}.${key}`, undefined);
  }
}

/** Why Git would not call the driver for the ledger; `undefined` if it would. */
export async function driverObstacle(site: Site, policy: Policy): Promise<string | undefined> {
  const paths = policy.ledgers.map(({ path }) => posix.join(site.folder, path));
  const answers = records(await site.git("check-attr", "-z", "merge", "--", ...paths));
  const unmatched = paths.find((_, n) => answers[3 * n + 2] !== ledgerDriver(site));
  if (unmatched) return `Git's attributes do not name it for ${unmatched}`;
  for (const name of [ledgerDriver(site), OUTPUT_DRIVER]) {
    const command = await site.config(`merge.${name}.driver`);
    if (!command) return `merge.${name}.driver is not set`;
    const script = /^if \[ -f '?(.*?)'? \]/.exec(command)?.[1]?.replaceAll("'\\''", "'").replaceAll("%%", "%");
    if (!script || !existsSync(script)) return `merge.${name}.driver does not lead to our script`;
  }
  return undefined;
}

async function define(site: Site, name: string, script: string, rest: string): Promise<void> {
  const path = commandWord(packagePath("hooks", script).replaceAll("\\", "/"));
  // If the package is removed, merges go on as Git's own would.
  const fallback = "git merge-file -L ours -L base -L theirs %A %O %B";
  await site.configure(
    `merge.${name}.driver`,
    `if [ -f ${path} ]; then /bin/sh ${path} %O %A %B ${rest}; else ${fallback}; fi`,
  );
  // Where there are several merge bases, Git merges those first. Neither of them is the published side.
  await site.configure(`merge.${name}.recursive`, "binary");
}

function commandWord(word: string): string {
  return shellWord(word).replaceAll("%", "%%");
}

/** Another generator's outputs lie among files that people write, whose merges we leave alone: each is named. */
async function outputPatterns(site: Site, policy: Policy): Promise<string[]> {
  const roots = outputRoots(policy);
  if (!policy.generator) return roots.map((root) => attributePattern(site, root, "/**"));
  const pathspecs = roots.map((root) => `:(literal)${posix.join(site.folder, root)}`);
  const tree = workTree(site.root);
  const patterns: string[] = [];
  for (const tracked of new Set(records(await site.git("ls-files", "-z", "--", ...pathspecs)))) {
    const path = posix.relative(site.folder, tracked);
    const bytes = await tree.read(path);
    if (bytes && isOutput(path, bytes, policy)) patterns.push(attributePattern(site, path));
  }
  return patterns;
}

function attributePattern(site: Site, path: string, wildcard = ""): string {
  const pattern = `${posix.join("/", site.folder, path).replace(/[*?[\\]/g, "\\$&")}${wildcard}`;
  return /[\s"]/.test(pattern) ? JSON.stringify(pattern) : pattern;
}
