import type { Item } from "./reading.js";

/** Whether a name fits a glob, in which `*` is any text. It never backtracks. */
function globTest(glob: string): (name: string) => boolean {
  const [first = "", ...middle] = glob.split("*");
  const last = middle.pop();
  if (last === undefined) return (name) => name === glob;
  return (name) => {
    if (!name.startsWith(first)) return false;
    let at = first.length;
    for (const part of middle) {
      const found = name.indexOf(part, at);
      if (found === -1) return false;
      at = found + part.length;
    }
    return name.length - last.length >= at && name.endsWith(last);
  };
}

export function anyGlob(globs: readonly string[]): (name: string) => boolean {
  const tests = globs.map(globTest);
  return (name) => tests.some((fits) => fits(name));
}

/** Whether the policy guards a table. `OpCode` names the outermost of the tables that end in `::OpCode`. */
export function tableTest(tables: readonly string[] = ["*"]): (table: string) => boolean {
  return anyGlob(tables);
}

/** A selector is a glob of names, or `FIELD = GLOB` for the items whose field has such a value. */
export function anySelector(selectors: readonly string[] = []): (item: Item) => boolean {
  const tests = selectors.map((selector) => {
    const fitsName = globTest(selector);
    const [, path, glob] = /^([\w.[\]-]+) = (.*)$/.exec(selector) ?? [];
    if (path === undefined || glob === undefined) return (item: Item) => fitsName(item.name);
    const fitsValue = globTest(glob);
    return (item: Item) => fitsName(item.name) || (item.field?.(path).some(fitsValue) ?? false);
  });
  return (item) => tests.some((fits) => fits(item));
}
