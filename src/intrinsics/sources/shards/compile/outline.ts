import { memoize } from "../../../../core/memo.js";
import { describeSignature } from "../../../../engine/ledger/model.js";
import type { Definition, Outline } from "../../../catalog/model.js";
import { signatureOf } from "../../../catalog/rows.js";

/** An outline, with what the ledger pins of its entry. */
export interface SignedOutline extends Outline {
  signature: string;
}

/** An entry's source as plain data. The entries of one form share it. */
export interface StoredForm {
  line: number;
}

export const storedForm = memoize((source: Outline["source"]): StoredForm => ({ line: source.line() }));

/** Gives back the source of each form in a shard. */
export function sourcesIn(path: string): (form: StoredForm) => Outline["source"] {
  return memoize(({ line }: StoredForm) => ({ path, line: () => line }));
}

/** The outlines of a shard's entries as plain data, in columns: an object for each takes far longer to read back. */
export interface StoredOutlines {
  ids: string[];
  keys: string[];
  symbols: string[];
  signatures: string[];
  /** Of each one's form. */
  forms: StoredForm[];
  /** What few entries have, by their places in the columns. */
  rare: Map<number, Partial<Outline>>;
}

export function storeOutlines(entries: readonly Definition[]): StoredOutlines {
  const rare: StoredOutlines["rare"] = new Map();
  entries.forEach(({ aliases, externs, betterName, deprecation, retirement, slips }, n) => {
    if (aliases.length || externs.length || slips?.length || betterName || deprecation || retirement)
      rare.set(n, { aliases, externs, betterName, deprecation, retirement, slips });
  });
  return {
    ids: entries.map(({ id }) => id),
    keys: entries.map(({ key }) => key),
    symbols: entries.map(({ llvm }) => llvm?.symbol ?? ""),
    signatures: entries.map((entry) => describeSignature(signatureOf(entry))),
    forms: entries.map(({ source }) => storedForm(source)),
    rare,
  };
}

const NO_NAMES: readonly string[] = [];

export function restoreOutlines(stored: StoredOutlines, path: string): SignedOutline[] {
  const sourceOf = sourcesIn(path);
  return stored.ids.map((id, n) => ({
    id,
    key: stored.keys[n] as string,
    llvm: stored.symbols[n] ? { symbol: stored.symbols[n] } : null,
    signature: stored.signatures[n] as string,
    source: sourceOf(stored.forms[n] as StoredForm),
    aliases: NO_NAMES,
    externs: NO_NAMES,
    ...stored.rare.get(n),
  }));
}
