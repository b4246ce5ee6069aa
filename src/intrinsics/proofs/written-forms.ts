import { readToml } from "../../core/document.js";
import { unlessInvalid } from "../../core/errors.js";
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
  // `check` reports a shard that is not TOML, and it need not stop work on another.
  const forms = await Promise.all(paths.map((path) => formsIn(tree, path).catch(unlessInvalid)));
  return forms.flatMap((own) => own ?? []);
}

async function formsIn(tree: Snapshot, path: string): Promise<WrittenForm[]> {
  const { data, lineOf } = readToml((await tree.read(path)) ?? new Uint8Array(), path);
  const { form } = data as { form?: unknown };
  if (!Array.isArray(form)) return [];
  return form.map(({ id = "", llvm = "", overload = "", ptx = "" }, index) => ({
    id: String(id).toLowerCase().replace(/\.|::/g, "_"),
    llvm: `${llvm} ${overload}`.trim().replaceAll(" ", "."),
    ptx: [ptx].flat().join("; "),
    path,
    line: () => lineOf(["form", index]),
  }));
}
