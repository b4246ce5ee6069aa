import { memoize } from "../../../../core/memo.js";
import { describeSignature } from "../../../../engine/ledger/model.js";
import type { Definition, Outline } from "../../../catalog/model.js";
import { signatureOf } from "../../../catalog/rows.js";
import type { LoadedShard } from "../../../catalog/shard/read.js";

/** An entry's outline as plain data. The entries of one form share their `form`. */
export interface StoredOutline extends Omit<Outline, "source"> {
  form: { line: number };
  signature: string;
}

export function storeOutlines(shard: LoadedShard): LoadedShard<StoredOutline> {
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
      signature: describeSignature(signatureOf(entry)),
      ...((betterName || deprecation || retirement) && { betterName, deprecation, retirement }),
      ...(slips?.length && { slips }),
    };
  });
}

export function restoreOutlines(shard: LoadedShard<StoredOutline>): LoadedShard<Outline & StoredOutline> {
  const path = shard.family?.path ?? "";
  const sourceOf = memoize(({ line }: StoredOutline["form"]) => ({ path, line: () => line }));
  return mapEntries(shard, (entry) => ({ source: sourceOf(entry.form), ...entry }));
}

function mapEntries<From, To>({ family, ...rest }: LoadedShard<From>, convert: (entry: From) => To): LoadedShard<To> {
  return { ...rest, family: family && { ...family, entries: family.entries.map(convert) } };
}
