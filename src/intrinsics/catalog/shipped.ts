import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix, relative } from "node:path";
import { CannotCheck } from "../../core/errors.js";
import { packagePath } from "../../core/package.js";
import { rawText } from "../../core/text.js";
import { workTree } from "../../core/work-tree.js";
import type { Definition } from "./model.js";
import { requireFamilies } from "./names.js";

/** The inputs that the package ships for these families, by their paths in a catalog's folder. */
export async function shippedFiles(families: readonly string[] | undefined): Promise<Map<string, string>> {
  const shipped = workTree(packagePath("catalog"));
  const chosen = families ?? [starterFamily()];
  requireFamilies(chosen, shippedFamilies());
  const names = ["upstream.lock", "imported.json", "overlay.toml"];
  for (const family of chosen) {
    const shard = `overlay/${family}.toml`;
    // A shard that only lists exclusions has nothing to prove.
    const hasForms = shippedShard(family).includes("[[form]]");
    names.push(shard, ...(hasForms ? [`evidence/${family}.json`] : []));
  }
  const files = new Map<string, string>();
  for (const name of names) {
    const bytes = await shipped.read(name);
    if (!bytes)
      throw new CannotCheck({ message: `the package lacks catalog/${name}`, help: "install intrinsic-ledger again" });
    files.set(name, rawText(bytes));
  }
  return files;
}

export function shippedFamilies(): { name: string }[] {
  return readdirSync(packagePath("catalog/overlay"))
    .sort()
    .map((file) => ({ name: posix.basename(file, ".toml") }));
}

export function shippedShard(family: string): string {
  return readFileSync(packagePath("catalog/overlay", `${family}.toml`), "utf8");
}

/** The shipped entries, among which is any that has this operation's intrinsic or instruction. */
export async function shippedEntriesLike(operation: Named): Promise<readonly Definition[]> {
  const { loadOverlay } = await import("./overlay.js");
  // To expand every shard would take a second.
  const families = shippedFamilies().filter(({ name }) => mayGive(shippedShard(name), operation));
  const paths = families.map(({ name }) => `catalog/overlay/${name}.toml`);
  return (await loadOverlay(workTree(packagePath()), "catalog", paths)).definitions;
}

type Named = Pick<Definition, "llvm" | "instruction">;

/** Whatever its axes are, `llvm = "llvm.nvvm.shfl.{mode}"` can only give names that start with `llvm.nvvm.shfl.`. */
export function mayGive(shard: string, { llvm, instruction }: Named): boolean {
  const starts = shard.matchAll(llvm ? /\bllvm = "(?!")([\w.]*)/g : /\bptx = [[\s"']+([\w.:]*)/g);
  return [...starts].some(([, start = ""]) => (llvm?.name ?? instruction).startsWith(start));
}

/** The package names it, since no code names a family. */
function starterFamily(): string {
  return JSON.parse(readFileSync(packagePath("package.json"), "utf8")).config.starterFamily;
}

/** Points an editor at the installed schema, or drops the line if the package lies outside the repository. */
export function withSchemaLine(text: string, root: string, path: string): string {
  return text.replace(/^#:schema \S*?([\w.-]+)\r?\n/, (_, name) => {
    const schema = join(root, "node_modules/intrinsic-ledger/schemas", name);
    if (!existsSync(schema)) return "";
    return `#:schema ${relative(join(root, posix.dirname(path)), schema).replaceAll("\\", "/")}\n`;
  });
}
