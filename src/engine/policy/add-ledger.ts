import { withLineEndsOf } from "../../core/line-ends.js";
import { scanToml } from "../../core/toml-layout.js";
import type { Policy } from "./policy.js";

/** A policy's text, as it was saved, with an unreleased ledger after its others. */
export function withUnreleasedLedger(text: string, policy: Policy, path: string): string {
  const statements = scanToml(text).filter((statement) => statement.path[0] === "ledger");
  const inline = statements.find((statement) => statement.path.length === 1);
  if (inline) {
    const list = text.slice(0, inline.end - 1);
    const comma = /,(?:\s|#.*)*$/.test(list) ? "" : ",";
    return `${list}${comma} { path = ${JSON.stringify(path)}, released = false }${text.slice(inline.end - 1)}`;
  }
  const table = (at: string): string => `\n[[ledger]]\npath = ${JSON.stringify(at)}\n`;
  // A list replaces the preset's, so the ledgers that were only implied must now be named.
  const implied = statements.length > 0 ? [] : policy.ledgers.map((ledger) => table(ledger.path));
  const added = `${text.endsWith("\n") ? "" : "\n"}${implied.join("")}${table(path)}released = false\n`;
  return text + withLineEndsOf(text, added);
}
