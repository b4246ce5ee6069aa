import { distance } from "fastest-levenshtein";

/** The known names that a misspelt one most likely means, best first. */
export function nearMatches(name: string, known: Iterable<string>, most = 3): string[] {
  const wanted = name.toLowerCase().slice(0, 200);
  const limit = Math.max(2, wanted.length / 3);
  return [...known]
    .map((candidate) => ({ candidate, cost: distance(wanted, candidate.toLowerCase()) }))
    .filter(({ candidate, cost }) => cost <= limit || (wanted.length > 2 && candidate.toLowerCase().includes(wanted)))
    .sort((a, b) => a.cost - b.cost)
    .slice(0, most)
    .map(({ candidate }) => candidate);
}

/** Help for an unknown name: its near matches, or else the given advice. */
export function didYouMean(name: string, known: Iterable<string>, otherwise: string): string {
  const matches = nearMatches(name, known);
  const last = matches.pop();
  return last ? `did you mean ${matches.length > 0 ? `${matches.join(", ")} or ` : ""}${last}?` : otherwise;
}
