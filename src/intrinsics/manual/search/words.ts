import MiniSearch from "minisearch";
import { groupBy } from "../../../core/group.js";
import { memoize } from "../../../core/memo.js";
import type { IndexedEntry, SearchIndex } from "./model.js";
import { nameLines } from "./names.js";

const BOOSTS = { name: 4, keywords: 3, title: 3, summaries: 1, introduction: 0.2 };
const FIELDS = Object.keys(BOOSTS);
const FILLERS = new Set("a an the of to in on for from with by do does how i is what".split(" "));

/** A stem is always the start of its word, so that it can be looked for in plain text too. */
function stem(word: string): string {
  const shorter = word.replace(/(?<=matri)(?:x|ces)$|(?:ications?|ations?|i?e[sd]|ing|[esy])$/, "");
  return shorter.length < 3 ? word : shorter;
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];

/** An operation comes before its special forms, whose names are longer. */
const plainness = (name: string): number => wordsOf(name).length ** -0.35;

const ownText = memoize((entry: IndexedEntry) => nameLines(entry) + entry.summary.toLowerCase());

/** Finds entries by words. It ranks operations: variants say much the same, and are too many to index as a page opens. */
export class WordFinder {
  private readonly operations = new MiniSearch({ fields: FIELDS, tokenize: wordsOf, processTerm: stem });
  private readonly variants: ReadonlyMap<number, readonly IndexedEntry[]>;

  constructor(private readonly index: SearchIndex) {
    this.variants = groupBy(index.entries, ({ operation }) => operation);
    index.operations.forEach(({ name, family }, id) => {
      const summaries = (this.variants.get(id) ?? []).map(({ summary }) => summary).join(" ");
      const distinctWords = [...new Set(wordsOf(summaries))].join(" ");
      this.operations.add({ ...index.families[family], id, name, summaries: distinctWords });
    });
  }

  /** A family's introduction speaks of much else, so it is read only where nothing else has the words. */
  find(text: string): IndexedEntry[] {
    const words = [...new Set(wordsOf(text))].filter((word) => !FILLERS.has(word));
    const found = this.findIn(words, false);
    return found.length > 0 ? found : this.findIn(words, true);
  }

  /** The name of the operation that misspelt words most likely mean, if there is one. */
  nearest(text: string): string[] {
    const [best] = this.operations.search([...new Set(wordsOf(text))].join(" "), {
      combineWith: "AND",
      fuzzy: 0.3,
      boost: BOOSTS,
    });
    const operation = best && this.index.operations[best.id];
    return operation ? [operation.name] : [];
  }

  private findIn(words: readonly string[], inIntroduction: boolean): IndexedEntry[] {
    const fields = FIELDS.filter((field) => inIntroduction || field !== "introduction");
    const results = this.operations.search(words.join(" "), {
      combineWith: "AND",
      prefix: true,
      boost: BOOSTS,
      boostDocument: (id) => plainness(this.index.operations[id]?.name ?? ""),
      fields,
    });
    const stems = words.map(stem);
    return results.flatMap(({ id, match }) => {
      // A word of the operation's name or family holds for every variant. Any other must be in the variant's own text.
      const shared = Object.keys(match).filter((term) => match[term]?.some((field) => field !== "summaries"));
      const left = stems.filter((wanted) => !shared.some((term) => term.startsWith(wanted)));
      return (this.variants.get(id) ?? []).filter((entry) => left.every((wanted) => ownText(entry).includes(wanted)));
    });
  }
}
