import { closest, distance } from "fastest-levenshtein";
import { groupBy } from "../../../core/group.js";
import { memoize, once } from "../../../core/memo.js";
import type { IndexedEntry, SearchIndex } from "./model.js";
import { stemmed, type Term, TOWARDS, wordsOf } from "./terms.js";

/** What a term is worth in each of an entry's texts. A family's introduction speaks of much else. */
const WORTH = { operation: 1, name: 0.9, family: 0.8, summary: 0.8, aliases: 0.5, introduction: 0.2 };

/** Beside the word itself: a synonym, and a longer word that starts with either, as `f16x2` does with `f16`. */
const SYNONYM = 0.95;
const START = 0.8;
/** A shorter word starts too many others. */
const SHORTEST_START = 3;

/** An entry is listed if it has this much of what the best one has of the query, and this much of the whole query. */
const SHARE_OF_BEST = 0.8;
const SHARE_OF_QUERY = 0.15;
/** The weight of a term that no entry has. */
const UNKNOWN = 1;
/** What is left of the score of an entry that is retired, or that newer PTX lacks. */
const OUTDATED = 0.9;

/** An entry, with its own texts as stems. */
interface Document extends Record<"name" | "summary" | "aliases", string> {
  entry: IndexedEntry;
  /** An entry comes before its special forms, whose names are longer. */
  plainness: number;
}

/** The texts that all of an operation's variants have. `variants` is all their own, of which most terms are in none. */
type SharedTexts = Record<"operation" | "family" | "introduction" | "variants", string>;

/**
 * Finds entries by words. An entry need not have them all, and a rare word counts for more than a common one.
 *
 * With MiniSearch in its place, given the same stems, synonyms and worths, 193 of the tests' 210 questions have a right
 * answer among their first three, against 206, and the first search takes five times as long.
 */
export class WordFinder {
  private readonly documents: readonly Document[];
  private readonly shared: readonly SharedTexts[];

  constructor(private readonly index: SearchIndex) {
    // The types in "cvt (to f16 and bf16)" or "Conversions of f32 and f64" are not those of every variant.
    const untyped = (text: string): string => text.replace(/(?<=[ (])[a-z]+\d\w*/g, "");
    this.documents = index.entries.map((entry) => {
      const { name, summary, aliases, operation } = entry;
      const length = wordsOf(name).length * wordsOf(untyped(index.operations[operation]?.name ?? "")).length;
      const plainness = length ** -0.04 * (entry.retired || entry.maximumPtx ? OUTDATED : 1);
      return { entry, name: stemmed(name), summary: stemmed(summary), aliases: stemmed(aliases.join(" ")), plainness };
    });
    const variantsOf = groupBy(this.documents, ({ entry }) => entry.operation);
    this.shared = index.operations.map(({ name, family }, n) => {
      const { title = "", keywords = "", introduction = "" } = index.families[family] ?? {};
      return {
        operation: stemmed(untyped(name)),
        family: stemmed(`${untyped(title)} ${keywords}`),
        introduction: stemmed(introduction),
        variants: (variantsOf.get(n) ?? []).map(({ name, summary, aliases }) => name + summary + aliases).join(""),
      };
    });
  }

  /** Best first. With `needsAll`, only those that have every term. */
  find(terms: readonly Term[], needsAll: boolean): IndexedEntry[] {
    const columns = terms.map((term) => this.column(term));
    const whole = columns.reduce((sum, { weight }) => sum + weight, 0);
    const found = this.documents.flatMap(({ entry, summary, plainness }, n) => {
      let score = 0;
      let share = 0;
      let count = 0;
      for (const { worths, weight } of columns) {
        const worth = worths[n] ?? 0;
        if (needsAll && worth <= WORTH.introduction) return [];
        score += weight * worth;
        share += weight * (worth > WORTH.introduction ? 1 : worth);
        if (worth > WORTH.introduction) count++;
      }
      if (share === 0 || share < SHARE_OF_QUERY * whole || isReversed(terms, summary)) return [];
      return { entry, share, count, score: score * share * plainness };
    });
    const best = found.reduce((most, one) => (one.share > most.share ? one : most), { share: 0, count: 0 });
    // The rarest word may be an idle one, so an entry with as many words as the best stays too.
    return found
      .filter(({ share, count }) => share >= SHARE_OF_BEST * best.share || count >= Math.max(best.count, 2))
      .sort((a, b) => b.score - a.score)
      .map(({ entry }) => entry);
  }

  /** The word of the titles and summaries that a misspelt one most likely means: "shufle" is "shuffle". */
  private respelt(term: Term): Term | undefined {
    const word = term.typed.trim();
    if (!/^\p{L}{5,}$/u.test(word)) return undefined;
    const meant = closest(word, this.knownWords());
    return distance(word, meant) <= word.length / 4 ? { ...term, typed: ` ${meant} ` } : undefined;
  }

  private readonly knownWords = once(() => [
    ...new Set([
      "",
      ...this.documents.flatMap(({ entry, summary }) => wordsOf(this.shared[entry.operation]?.family + summary)),
    ]),
  ]);

  /** What the term is worth in each entry, and its weight. That counts operations, since some have many variants. */
  private column(term: Term): { worths: number[]; weight: number } {
    const fitIn = fitOf(term);
    const operations = new Set<number>();
    const better = (best: number, worth: number, text: string): number =>
      best < worth ? Math.max(best, worth * fitIn(text)) : best;
    const shared = this.shared.map(({ operation, family, introduction }) =>
      Math.max(
        WORTH.operation * fitIn(operation),
        WORTH.family * fitIn(family),
        WORTH.introduction * fitIn(introduction),
      ),
    );
    const inVariants = this.shared.map(({ variants }) => fitIn(variants) > 0);
    const worths = this.documents.map(({ entry, name, summary, aliases }) => {
      let worth = shared[entry.operation] ?? 0;
      if (inVariants[entry.operation]) {
        worth = better(worth, WORTH.name, name);
        worth = better(worth, WORTH.summary, summary);
        worth = better(worth, WORTH.aliases, aliases);
      }
      if (worth > WORTH.introduction) operations.add(entry.operation);
      return worth;
    });
    const meant = worths.some(Boolean) ? undefined : this.respelt(term);
    if (meant && meant.typed !== term.typed) return this.column(meant);
    const rarity = Math.log(1 + this.index.operations.length / operations.size);
    return { worths, weight: operations.size === 0 ? UNKNOWN : Math.sqrt(rarity) };
  }
}

/** How well a text has the term, from 0 to 1. Stems are letters and digits, so they need no escaping. */
const fitOf = memoize(({ typed, synonyms }: Term) => {
  const loose = [typed, ...synonyms].map((one) => (one.trim().length < SHORTEST_START ? one : one.trimEnd()));
  const anyStart = new RegExp(loose.join("|"));
  return (text: string): number => {
    if (!anyStart.test(text)) return 0;
    return text.includes(typed) ? 1 : synonyms.some((one) => text.includes(one)) ? SYNONYM : START;
  };
});

/** For "f32 to f16", a summary that says "Widens one f16 to an f32" is. */
function isReversed(terms: readonly Term[], summary: string): boolean {
  // The "to" of "Starts to copy" leads nowhere.
  const cut = summary.replace(/^ start to /, " start    ").search(TOWARDS);
  if (cut === -1) return false;
  const [before, after] = [summary.slice(0, cut + 1), summary.slice(cut)];
  const has = (text: string, term: Term | undefined): boolean => term !== undefined && fitOf(term)(text) > 0;
  return terms.some((term, n) => {
    if (!term.isDestination || has(after, term)) return false;
    return has(before, term) || (has(after, terms[n - 1]) && !has(before, terms[n - 1]));
  });
}
