import { memoize } from "../../../../core/memo.js";
import type { Definition, Outline } from "../../../catalog/model.js";
import type { LoadedShard } from "../../../catalog/shard/read.js";

/** An entry's outline as plain data. The entries of one form share their `form`. */
export interface StoredOutline extends Omit<Outline, "source"> {
  form: { line: number };
}

/** `more` gives what else to keep of an entry. */
export function storeOutlines<More extends object>(
  shard: LoadedShard,
  more: (entry: Definition) => More,
): LoadedShard<StoredOutline & More> {
  const formOf = memoize((source: Definition["source"]) => ({ line: source.line() }));
  return mapEntries(shard, (entry) => {
    const { id, key, aliases, externs, llvm, betterName, deprecation, retirement, slips } = entry;
    return {
      id,
      key,
      aliases,
      externs,
      llvm: llvm && { symbol: llvm.symbol },
      form: formOf(entry.source),
      ...((betterName || deprecation || retirement) && { betterName, deprecation, retirement }),
      ...(slips?.length && { slips }),
      ...more(entry),
    };
  });
}

export function restoreOutlines<Stored extends StoredOutline>(
  shard: LoadedShard<Stored>,
): LoadedShard<Outline & Stored> {
  const path = shard.family?.path ?? "";
  const sourceOf = memoize(({ line }: StoredOutline["form"]) => ({ path, line: () => line }));
  return mapEntries(shard, (entry) => ({ source: sourceOf(entry.form), ...entry }));
}

function mapEntries<From, To>({ family, ...rest }: LoadedShard<From>, convert: (entry: From) => To): LoadedShard<To> {
  return { ...rest, family: family && { ...family, entries: family.entries.map(convert) } };
}
