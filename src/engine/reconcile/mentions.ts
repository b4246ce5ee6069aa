import type { Fault } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { awaitSides, mapSides, type Sides } from "../../core/merge/sides.js";
import { lineAt, losslessText } from "../../core/text.js";
import { withoutIds } from "../formats/index.js";
import { isAt } from "../ledger/paths.js";
import type { Move } from "../merge/model.js";
import { ledgerAt, type Policy } from "../policy/policy.js";
import { type Files, readableIn } from "./past.js";
import { MENTION, type Mention, mentionsOf, type Phrase, phrasesOf, rewriteMentions } from "./references.js";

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
  const isLedger = policy.ledgers.some((ledger) => isAt(path, ledger.path));
  const stored = isLedger ? await readableIn(files, ledgerAt(policy, path)) : undefined;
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
  const byShape = groupBy(now.keys(), (n) => shapeOf(now[n]));
  const found = [sides.ours, sides.theirs].flatMap(({ text: written = "", mentions }) => {
    const own = mentions.length > 0 ? phrasesOf(written) : [];
    return mentions.flatMap((mention) => {
      const at = own.findLastIndex(({ start }) => start <= mention.start);
      const phrase = own[at] as Phrase;
      // Many phrases differ only in their numbers, so their neighbours tell which is which.
      const [twin] = (byShape.get(shapeOf(phrase)) ?? [])
        .map((n) => ({ n, likeness: likeness(own, at, now, n) }))
        .sort((a, b) => b.likeness - a.likeness);
      const nth = [...phrase.words.matchAll(MENTION)].findIndex(({ index }) => phrase.start + index === mention.start);
      const current = twin && (now[twin.n] as Phrase);
      return current && current.words.match(MENTION)?.[nth] === mention.text ? [{ ...mention, ...current }] : [];
    });
  });
  if (found.length === 0) return [];
  // The other side may use its own ID in the same words. A text that has no more of them than is right was mended.
  const right = mapSides(sides, ({ rewritten = "" }) => groupBy(phrasesOf(rewritten), ({ words }) => words));
  const isSurplus = ({ words }: Phrase): boolean => {
    const { base, ours, theirs } = mapSides(right, (phrases) => phrases.get(words)?.length ?? 0);
    return now.filter((phrase) => phrase.words === words).length > ours + theirs - base;
  };
  if (!found.some(({ moves, ...phrase }) => moves.length > 1 || isSurplus(phrase))) return [];
  const faults = found.flatMap(({ start, moves }) => moves.map((move) => mentionFault(move, path, text, start)));
  return [...new Map(faults.map((fault) => [`${fault.line} ${fault.message}`, fault])).values()];
}

function shapeOf(phrase: Phrase | undefined): string | undefined {
  return phrase?.words.replace(MENTION, "#");
}

/** How many of the phrases around two places agree, up to 20 each way. */
function likeness(these: readonly Phrase[], here: number, those: readonly Phrase[], there: number): number {
  const reach = (step: number): number => {
    let n = 1;
    while (n <= 20 && shapeOf(these[here + n * step]) === shapeOf(those[there + n * step])) n++;
    return n;
  };
  return reach(1) + reach(-1);
}

export function mentionFault({ catalog_id, from, to }: Move, path: string, text: string, offset: number): Fault {
  const line = lineAt(text, offset);
  return {
    path,
    line,
    message: `this line mentions ${from}, and ${catalog_id} is now ${to}`,
    help: `if it means ${catalog_id}, write ${to}`,
    abi_id: from,
    excerpt: [(text.split("\n")[line - 1] ?? "").trim().slice(0, 200).toWellFormed()],
  };
}
