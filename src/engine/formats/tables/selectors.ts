import type { Item } from "../../readers/reading.js";

/** Whether a name fits a glob, in which `*` is any text. It never backtracks. */
function globTest(glob: string): (name: string) => boolean {
  const [first = "", ...middle] = glob.split("*");
  const last = middle.pop();
  if (glob === "*") return () => true;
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
  return anyOf(globs.map(globTest));
}

/** A selector is a glob of names or of `TABLE/NAME`; or `FIELD = GLOB`, for the items whose field has such a value. */
export function anySelector(selectors: readonly string[] = []): (item: Item) => boolean {
  return anyOf(selectors.flatMap(selectorTests));
}

function anyOf<T>(tests: readonly ((value: T) => boolean)[]): (value: T) => boolean {
  return (value) => {
    for (let at = 0; at < tests.length; at++) if (tests[at]?.(value)) return true;
    return false;
  };
}

function selectorTests(selector: string): ((item: Item) => boolean)[] {
  const fits = globTest(selector);
  const tests = [(item: Item) => fits(item.name)];
  if (selector.includes("/")) tests.push((item) => fits(`${item.table}/${item.name}`));
  const [, path, glob] = /^([\w.[\]-]+) = (.*)$/.exec(selector) ?? [];
  if (path === undefined || glob === undefined) return tests;
  const fitsValue = globTest(glob);
  return [...tests, (item) => item.field?.(path).some(fitsValue) ?? false];
}
