import type { Fault } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { memoize } from "../../core/memo.js";
import { awaitSides, mapSides, type Sides } from "../../core/merge/sides.js";
import { losslessText } from "../../core/text.js";
import { withoutIds } from "../formats/index.js";
import type { Move } from "../merge/model.js";
import { ledgerAt, ledgerOf, type Policy } from "../policy/policy.js";
import { lineIndex } from "../readers/layout.js";
import { type Files, readableIn } from "./past.js";
import { MENTION, type Mention, mentionsOf, type Phrase, phraseAt, phrasesOf, rewriteMentions } from "./references.js";

const MOST_COMPARED = 21;

/** One side's version of a file, with the moved IDs that this side wrote in it. */
export interface Mentioning {
  text: string | undefined;
  mentions: Mention[];
  /** With the IDs that the side would have written had it known the merged ledger. */
  rewritten: string | undefined;
}

export async function readText(files: Files, path: string): Promise<string | undefined> {
  const bytes = await files.read(path);
  return bytes && losslessText(bytes);
}

export async function mentioningIn(
  policy: Policy,
  path: string,
  files: Files,
  inherited: Files,
  moves: readonly Move[],
): Promise<Mentioning> {
  const text = await readText(files, path);
  if (text === undefined || moves.length === 0) return { text, mentions: [], rewritten: text };
  const stored = ledgerOf(policy, path) && (await readableIn(files, ledgerAt(policy, path)));
  const mentions = mentionsOf(text, (await readText(inherited, path)) ?? "", moves, stored && withoutIds(stored));
  return { text, mentions, rewritten: rewriteMentions(text, mentions) };
}

export function mentioningSides(
  { policy, sides, inherited }: { policy: Policy; sides: Sides<Files>; inherited: Sides<Files> },
  path: string,
  moves: Sides<Move[]>,
): Promise<Sides<Mentioning>> {
  return awaitSides(mapSides(sides, (files, side) => mentioningIn(policy, path, files, inherited[side], moves[side])));
}

/** The places in a merged text that still have an old ID which a renumbered side wrote. */
export function staleMentions(path: string, text: string, sides: Sides<Mentioning>): Fault[] {
  const now = phrasesOf(text);
  const twinOf = twinFinder(now);
  const found = [sides.ours, sides.theirs].flatMap(({ text: written = "", mentions }) => {
    const own = mentions.length > 0 ? phrasesOf(written) : [];
    return mentions.flatMap((mention) => {
      const at = phraseAt(own, mention.start);
      const [phrase, current] = [own[at] as Phrase, twinOf(own, at)];
      const nth = [...phrase.words.matchAll(MENTION)].findIndex(({ index }) => phrase.start + index === mention.start);
      return current && current.words.match(MENTION)?.[nth] === mention.text ? [{ ...mention, ...current }] : [];
    });
  });
  if (found.length === 0) return [];
  // The other side may use its own ID in the same words. A text that has no more of them than is right was mended.
  const byWords = (phrases: Phrase[]) => groupBy(phrases, ({ words }) => words);
  const [present, right] = [byWords(now), mapSides(sides, ({ rewritten = "" }) => byWords(phrasesOf(rewritten)))];
  const isSurplus = ({ words }: Phrase): boolean => {
    const { base, ours, theirs } = mapSides(right, (phrases) => phrases.get(words)?.length ?? 0);
    return (present.get(words)?.length ?? 0) > ours + theirs - base;
  };
  if (!found.some(({ moves, ...phrase }) => moves.length > 1 || isSurplus(phrase))) return [];
  return [
    ...new Map(mentionFaults(path, text, found).map((fault) => [`${fault.line} ${fault.message}`, fault])).values(),
  ];
}

/** Finds what a phrase has become. Many differ only in their numbers, so their neighbours tell which is which. */
function twinFinder(now: readonly Phrase[]): (own: readonly Phrase[], at: number) => Phrase | undefined {
  const shapes = shapesOf(now);
  const withNeighbours = (all: readonly string[], n: number): string => [all[n - 1], all[n], all[n + 1]].join("\n");
  const byShape = groupBy(shapes.keys(), (n) => shapes[n]);
  const byNeighbours = groupBy(shapes.keys(), (n) => withNeighbours(shapes, n));
  return (phrases, at) => {
    const own = shapesOf(phrases);
    let best = { n: -1, likeness: 0 };
    for (const n of byNeighbours.get(withNeighbours(own, at)) ?? byShape.get(own[at]) ?? []) {
      const likeness = reach(own, at, shapes, n, 1) + reach(own, at, shapes, n, -1);
      if (likeness > best.likeness) best = { n, likeness };
      if (likeness === 2 * MOST_COMPARED) break;
    }
    return now[best.n];
  };
}

const shapesOf = memoize((phrases: readonly Phrase[]) => phrases.map(({ words }) => words.replace(MENTION, "#")));

/** How many shapes agree, from two places on in one direction. */
function reach(these: readonly string[], here: number, those: readonly string[], there: number, step: number): number {
  let n = 1;
  while (n < MOST_COMPARED && these[here + n * step] === those[there + n * step]) n++;
  return n;
}

/** A fault on the line of each mention, for each row that it may mean. */
export function mentionFaults(path: string, text: string, mentions: readonly Mention[]): Fault[] {
  const [lineAt, lines] = [lineIndex(text), text.split("\n")];
  return mentions.flatMap(({ start, moves }) => {
    const line = lineAt(start);
    const excerpt = [(lines[line - 1] ?? "").trim().slice(0, 200).toWellFormed()];
    return moves.map((move) => ({ ...mentionFault(move, path), line, excerpt }));
  });
}

export function mentionFault({ catalog_id, from, to }: Move, path: string): Fault {
  const message = `this line mentions ${from}, and ${catalog_id} is now ${to}`;
  return { path, message, help: `if it means ${catalog_id}, write ${to}`, abi_id: from };
}
