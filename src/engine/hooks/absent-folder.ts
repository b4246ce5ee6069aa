import { mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { removeIfEmpty } from "../../core/files.js";

/** A check starts from the catalog's folder, though it reads only Git. An empty one, which Git ignores, stands in. */
export async function withFolder<T>(folder: string, check: () => Promise<T>): Promise<T> {
  const first = mkdirSync(resolve(folder), { recursive: true });
  try {
    return await check();
  } finally {
    let made = resolve(folder);
    while (first && removeIfEmpty(made) && made !== first) made = dirname(made);
  }
}
