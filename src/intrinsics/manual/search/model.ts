/** All that the matcher knows. It is plain JSON, because the site carries it in a script. */
export interface SearchIndex {
  families: readonly { slug: string; title: string; keywords: string; introduction: string }[];
  /** `family` is a position in `families`. */
  operations: readonly { name: string; path: string; family: number }[];
  entries: readonly IndexedEntry[];
  /** Each is a list of targets, with the oldest PTX version on each. */
  claims: readonly (readonly [target: string, ptx: number])[][];
  targets: readonly string[];
  /** The target of each product. */
  products: Readonly<Record<string, string>>;
  spellings: readonly Spelling[];
  vocabulary: Vocabulary;
  exclusions: readonly Exclusion[];
}

export interface IndexedEntry {
  /** Positions in the index's `operations` and `claims`. */
  operation: number;
  claim: number;
  anchor: string;
  abiId?: string;
  name: string;
  aliases: readonly string[];
  /** A pattern for each of its instructions, as `operands.ts` describes them. */
  patterns?: readonly string[];
  summary: string;
  targets: string;
  maximumPtx?: string;
  retired?: true;
}

/** `assets/ptx/search.toml` explains these. */
export interface Spelling {
  on?: readonly string[];
  implied?: readonly string[];
  same?: Readonly<Record<string, string>>;
}

/** `assets/manual/words.toml` explains these. */
export interface Vocabulary {
  idle: readonly string[];
  special: readonly string[];
  unsaid: string;
  synonyms: Readonly<Record<string, readonly string[]>>;
}

/** Names that have no entry on purpose, and why. */
export interface Exclusion {
  names: readonly string[];
  reason: string;
}

export interface Answer {
  /** Best first. */
  entries: readonly IndexedEntry[];
  /** How many of the first entries are exactly what was asked for, and not merely like it. */
  exact: number;
  /** The target that the query named, if any, and the rest of the query. Only entries that run there are given. */
  gpu?: { name: string; target: string; rest: string };
  excluded?: { name: string; reason: string };
}
