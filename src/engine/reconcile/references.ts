// The IDs that files mention, and how they follow a renumbering.

import picomatch from "picomatch";
import { groupBy } from "../../core/group.js";
import { memoize } from "../../core/memo.js";
import { matches } from "../../core/merge/sequence.js";
import { formatAbiId, isAbiId } from "../ledger/abi-id.js";
import type { Move } from "../merge/model.js";
import type { Policy } from "../policy/policy.js";
import { countBelow } from "../readers/layout.js";
import { parseId, respell } from "../readers/numbers.js";

/** `i0042`, or a whole number that is no part of a word or of a version such as `1.4`. */
export const MENTION =
  /(?<!\w)i\d{4,9}(?!\w)|(?:(?<![\w)\]-])-)?(?<!\w|\d\.)(?:0[xX][\da-fA-F]+|0[bB][01]+|\d+(?:_\d+)*)(?=(?:[uUlLn]*|_?[ui]\d+)(?!\w|\.\d))/g;

/** A bare number stands for an ABI ID where its name says so: in `FIRST_ABI_NUMBER: usize = 42`, it is i0042. */
const BEFORE_ABI_NUMBER = /abi_?(?:id|number)(?:: *\w+)? *[=:] *$/i;

/** A place where one side wrote an ID that has moved. */
export interface Mention {
  start: number;
  text: string;
  /** Several, if rows of several tables had that number. */
  moves: [Move, ...Move[]];
}

/** Whether the policy has the moved IDs rewritten in a file. */
export const referenceTest = memoize(({ catalog }: Policy): ((path: string) => boolean) =>
  picomatch([...catalog.references], { dot: true }),
);

/**
 * The moved IDs on the lines that a branch wrote. A line that was already in `inherited`, the file as the branch found
 * it, cannot mean a row that the branch added. In a ledger, `searched` is the text without its rows' own IDs.
 */
export function mentionsOf(text: string, inherited: string, moves: readonly Move[], searched = text): Mention[] {
  if (moves.length === 0 || text.includes("\0")) return [];
  const byId = byOldId(moves);
  const found = [...searched.matchAll(MENTION)].flatMap(({ 0: own, index }): Mention[] => {
    const isAbiNumber = /^\d+$/.test(own) && BEFORE_ABI_NUMBER.test(searched.slice(Math.max(0, index - 80), index));
    const moved = byId.get(String(parseId(own) ?? own)) ?? (isAbiNumber && byId.get(formatAbiId(Number(own))));
    return moved ? [{ start: index, text: own, moves: moved }] : [];
  });
  if (found.length === 0) return [];

  const [before, after] = [inherited, text].map(phrasesOf) as [Phrase[], Phrase[]];
  const old = new Set(before.map(({ words }) => words));
  const places = found.map(({ start }) => phraseAt(after, start));
  // Only a phrase that stands in both versions needs its place looked at, and most files have none that matters.
  if (!places.some((place) => old.has(after[place]?.words ?? ""))) return found;
  const wordsOf = (phrases: Phrase[]): string[] => phrases.map(({ words }) => words);
  const kept = new Set(matches(wordsOf(before), wordsOf(after), Infinity).values());
  return found.filter((_, n) => !kept.has(places[n] as number));
}

const byOldId = memoize((moves: readonly Move[]) => groupBy(moves, ({ from }) => from));

/** Rewrites them all at once, but for a number that could mean rows of two tables. */
export function rewriteMentions(text: string, mentions: readonly Mention[]): string {
  let [result, at] = ["", 0];
  for (const { start, text: own, moves } of mentions) {
    const [{ to }] = moves;
    if (moves.some((move) => move.to !== to)) continue;
    result += text.slice(at, start) + (isAbiId(own) ? to : respell(own, BigInt(to.replace("i", ""))));
    at = start + own.length;
  }
  return result + text.slice(at);
}

/** A line, or the part of one between two commas, so that a list on one line is not taken for a single thing. */
export interface Phrase {
  start: number;
  words: string;
}

export function phrasesOf(text: string): Phrase[] {
  return [...text.matchAll(/[^\s,](?:[^\n,]*[^\s,])?/g)].map(({ 0: words, index }) => ({ start: index, words }));
}

/** The index of the phrase that holds an offset. */
export function phraseAt(phrases: readonly Phrase[], offset: number): number {
  return countBelow(startsOf(phrases), offset + 1) - 1;
}

const startsOf = memoize((phrases: readonly Phrase[]) => phrases.map(({ start }) => start));
