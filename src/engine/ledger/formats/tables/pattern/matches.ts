import type { RE2JS } from "re2js";
import { loadRe2 } from "../../../../../core/libraries.js";
import { byText } from "../../../../../core/memo.js";
import type { Span } from "../layout.js";

/** A match, with offsets from the start of the text that was searched. */
export interface Match extends Span {
  groups: ReadonlyMap<string, Span & { text: string }>;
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
    const groups = new Map<string, Span & { text: string }>();
    for (const name of names) {
      const [start, end] = [matcher.start(name), matcher.end(name)];
      if (end > start) groups.set(name, { start, end, text: text.slice(start, end) });
    }
    const matched = text.slice(matcher.start(), matcher.end());
    const start = matcher.end() - matched.trimStart().length;
    const end = matcher.start() + matched.trimEnd().length;
    if (end > start) matches.push({ start, end, groups });
  }
  return matches;
}
