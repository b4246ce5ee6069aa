import { byText } from "../../../core/memo.js";
import type { Vocabulary } from "./model.js";

export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];

/** `stores`, `stored` and `storing` are all `stor`. */
const stem = byText((word) => {
  const shorter = word.replace(/(?<=matri)(?:x|ces)$|(?:ications?|ations?|i?e[sd]|ing|(?<!s)s|[ey])$/, "");
  return shorter.length < 3 ? word : shorter.replace(/(?<=...i)z$/, "s");
});

/** A text as it is searched: its stems, each between spaces. */
export const stemmed = (text: string): string => ` ${wordsOf(text).map(stem).join(" ")} `;

/** The words that part a source from a destination, as in "f32 to f16". */
export const TOWARDS = / (?:to|into) /;

/** A word or a phrase of a query. */
export interface Term {
  /** As `stemmed` gives them. */
  typed: string;
  synonyms: readonly string[];
  /** It follows "to" or "into". */
  isDestination: boolean;
}

const LONGEST_PHRASE = 3;
const MOST_TERMS = 12;

/** Cuts a query into terms, by the manual's vocabulary. */
export class TermReader {
  private readonly idle: ReadonlySet<string>;
  private readonly synonyms: ReadonlyMap<string, readonly string[]>;
  private readonly special: readonly string[];
  private readonly unsaid: string;

  constructor({ idle, special, unsaid, synonyms }: Vocabulary) {
    this.special = special;
    this.unsaid = unsaid;
    this.idle = new Set(idle);
    this.synonyms = new Map(
      Object.entries(synonyms).flatMap(([typed, meant]) =>
        typed.split(", ").map((one) => [stemmed(one), meant.map(stemmed)] as const),
      ),
    );
  }

  isIdle(word: string): boolean {
    return this.idle.has(word.replace(/\?$/, ""));
  }

  /** Tells which names are of a special form, such as a sparse one, that these terms do not ask for. */
  specialFor(terms: readonly Term[]): (name: string) => boolean {
    const asked = new Set(terms.flatMap(({ typed, synonyms }) => [typed, ...synonyms]));
    const unasked = this.special.filter((word) => !asked.has(stemmed(word)));
    return (name) => wordsOf(name).some((word) => unasked.includes(word));
  }

  /** "how to turn half precision into fp8" has the terms "turn", "half precision" and "fp8". */
  read(text: string): Term[] {
    const words = wordsOf(text);
    const terms: Term[] = [];
    let isDestination = false;
    while (words.length > 0 && terms.length < MOST_TERMS) {
      let length = LONGEST_PHRASE;
      while (length > 1 && !this.synonyms.has(stemmed(words.slice(0, length).join(" ")))) length--;
      const phrase = words.splice(0, length).join(" ");
      const typed = stemmed(phrase);
      if (this.isIdle(phrase)) {
        isDestination ||= TOWARDS.test(typed);
      } else {
        terms.push({ typed, synonyms: this.synonyms.get(typed) ?? [], isDestination });
        isDestination = false;
      }
    }
    // "double to float" leaves its verb unsaid.
    const [source, destination] = terms;
    return source && isType(source) && destination?.isDestination ? [...this.read(this.unsaid), ...terms] : terms;
  }
}

const isType = ({ typed, synonyms }: Term): boolean => [typed, ...synonyms].some((one) => /^ [a-z]+\d/.test(one));
