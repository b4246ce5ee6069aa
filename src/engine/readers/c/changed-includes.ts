import { isDeepStrictEqual } from "node:util";
import type { Pass } from "./pass.js";

/**
 * Tells the names that may have another meaning, now that a file includes something else. If it includes `a.h` and then
 * `b.h`, and only `b.h` has changed, the macros of `a.h` are as they were, unless an `#include` has `moved`.
 */
export function mayDiffer(before: Pass, after: Pass, moved: boolean): (name: string) => boolean {
  const lists = [before.included, after.included];
  const differs = after.included.findIndex((one, at) => !isDeepStrictEqual(one, before.included[at]));
  const upToChange = after.included.slice(0, differs === -1 ? undefined : differs + 1);
  const from = moved
    ? 0
    : Math.max(
        0,
        upToChange.findLastIndex((one) => one.from === after.file.path),
      );
  const later = new Set(lists.flatMap((list) => list.slice(from).map(({ file }) => file?.path)));
  return (name) => [before, after].some(({ program }) => program.isFromInclude(name, later));
}
