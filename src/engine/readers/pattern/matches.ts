import type { RE2JS } from "re2js";
import { loadRe2 } from "../../../core/libraries.js";
import { byText } from "../../../core/memo.js";
import type { Span } from "../layout.js";
import { expressionAround } from "./expression.js";

type Group = Span & { text: string };

/** A match, with offsets from the start of the text that was searched. */
export interface Match extends Span {
  groups: ReadonlyMap<string, Group>;
}

/** A match in a file, whose own offsets count from `base`. */
export interface PlacedMatch {
  base: number;
  match: Match;
}

/** The names of a pattern's groups. Throws for a pattern that RE2 does not take. */
export function groupNames(pattern: string): string[] {
  return Object.keys(compiled(pattern).namedGroups());
}

/** A pattern is tried on each line by itself, unless it spells out a line end. */
export function findMatches(text: string, pattern: string): PlacedMatch[] {
  if (/(?<!\[\^[^\]]*)\\n/.test(pattern)) return search(text, pattern).map((match) => ({ base: 0, match }));
  const searchLine = lineSearcher(pattern);
  const found: PlacedMatch[] = [];
  let base = 0;
  for (const line of text.split("\n")) {
    for (const match of searchLine(line)) found.push({ base, match });
    base += line.length + 1;
  }
  return found;
}

const compiled = byText((pattern: string): RE2JS => {
  const { RE2JS } = loadRe2();
  return RE2JS.compile(pattern, RE2JS.MULTILINE);
});

/** RE2 is slow beside JavaScript's own patterns, and a file's versions share most of their lines. */
const lineSearcher = byText((pattern: string) => byText((line: string) => search(line, pattern)));

function search(text: string, pattern: string): Match[] {
  const names = groupNames(pattern);
  const matcher = compiled(pattern).matcher(text);
  const matches: Match[] = [];
  while (matcher.find()) {
    const groups = new Map<string, Group>();
    for (const name of names) {
      const [start, end] = [matcher.start(name), matcher.end(name)];
      if (end > start) groups.set(name, { start, end, text: text.slice(start, end) });
    }
    const whole = withWholeId(text, { start: matcher.start(), end: matcher.end() }, groups, pattern);
    const matched = text.slice(whole.start, whole.end);
    const start = whole.end - matched.trimStart().length;
    const end = whole.start + matched.trimEnd().length;
    if (end > start) matches.push({ start, end, groups });
  }
  return matches;
}

/**
 * Widens the group `id` to the expression of which it is a part, and gives the match's span with that. A pattern that
 * spells the rest out, as `BASE \+ (?<id>\d+)` does, is taken at its word: it would not match without that.
 */
function withWholeId(text: string, match: Span, groups: Map<string, Group>, pattern: string): Span {
  const [id, name] = [groups.get("id"), groups.get("name")];
  if (!id || !name) return match;
  const others = [...groups.values()].filter((group) => group !== id);
  const room = {
    start: Math.max(0, ...others.map(({ end }) => end).filter((end) => end <= id.start)),
    end: Math.min(text.length, ...others.map(({ start }) => start).filter((start) => start >= id.end)),
  };
  const between = name.start < id.start ? text.slice(name.end, id.start) : text.slice(id.end, name.start);
  const { start, end } = expressionAround(text, id, room, between);
  if (start === id.start && end === id.end) return match;
  const whole = { start: Math.min(start, match.start), end: Math.max(end, match.end) };
  const matchesWith = (value: string): boolean => {
    const other = compiled(pattern).matcher(text.slice(whole.start, start) + value + text.slice(end, whole.end));
    return other.find() && other.group("name") === name.text && other.group("id") === id.text;
  };
  if (!matchesWith(id.text) && !matchesWith(`(${id.text})`)) return match;
  groups.set("id", { start, end, text: text.slice(start, end) });
  return whole;
}
