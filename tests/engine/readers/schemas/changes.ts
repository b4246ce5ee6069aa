import { judgeLedger } from "../../../../src/library/ledgers.js";

/** The rules that one edit of a file breaks. */
export function rulesBroken(path: string, published: string, from: string, to: string) {
  if (!published.includes(from)) throw new Error(`the file has no ${from}`);
  const { findings } = judgeLedger(published.replace(from, to), { path, table: {}, published });
  return [...new Set(findings.map(({ rule }) => rule.replace("ledger/", "")))].sort().join(" ");
}

export const times = <T>(count: number, make: (n: number) => T) => Array.from({ length: count }, (_, n) => make(n));
