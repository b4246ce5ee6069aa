import { readToml } from "../../core/document.js";
import { InvalidInput } from "../../core/errors.js";
import type { Snapshot } from "../../core/snapshot.js";
import { shardPaths } from "../catalog/overlay.js";

/** A form as its shard spells it. Its templates are not filled in. */
export interface WrittenForm {
  id: string;
  /** With its overload suffixes. Empty for plain PTX. */
  llvm: string;
  ptx: string;
  path: string;
  line(): number;
}

/** Every form, including those that give no entry because they have a fault, such as the blanks that `add` leaves. */
export async function writtenForms(tree: Snapshot, directory: string): Promise<WrittenForm[]> {
  const paths = await shardPaths(tree, directory);
  return (await Promise.all(paths.map(async (path) => formsIn(await tree.read(path), path)))).flat();
}

function formsIn(bytes: Uint8Array | undefined, path: string): WrittenForm[] {
  try {
    const document = bytes && readToml(bytes, path);
    const { form } = (document?.data ?? {}) as { form?: unknown };
    if (!document || !Array.isArray(form)) return [];
    return form.map(({ id = "", llvm = "", overload = "", ptx = "" }, index) => ({
      id: String(id).toLowerCase().replace(/\.|::/g, "_"),
      llvm: `${llvm} ${overload}`.trim().replaceAll(" ", "."),
      ptx: [ptx].flat().join("; "),
      path,
      line: () => document.lineOf(["form", index]),
    }));
  } catch (error) {
    // `check` reports a shard that is not TOML, and it need not stop work on another.
    if (error instanceof InvalidInput) return [];
    throw error;
  }
}
