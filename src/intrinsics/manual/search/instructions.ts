import { groupBy } from "../../../core/group.js";
import { byText } from "../../../core/memo.js";
import type { IndexedEntry, SearchIndex } from "./model.js";
import { opcodeKey } from "./opcode.js";
import { misfit, operandTerms } from "./operands.js";

export interface Statement {
  opcode: string;
  terms: readonly string[];
}

/** A scope's brace, a label and a guard may stand before the opcode. */
const STATEMENT = /^[\s{}]*(?:[\w$]+:\s+)?(?:@!?[%$\w]+\s+)?([a-z][\w.:]*)((?:[\s{[].*)?)$/s;

/** The instructions in lower-case PTX, which may be quoted as inline assembly. */
export function readStatements(text: string): Statement[] {
  const quoted = /^\W*\w*asm\w*\b[^"]*((?:"[^"]*"\s*)+)/.exec(text)?.[1];
  const source = quoted?.replace(/"|\\[nt]/g, " ").replaceAll("%%", "%") ?? text;
  return source
    .replace(/\/\/.*|\/\*.*?\*\//g, "")
    .split(";")
    .flatMap((line) => {
      const [, opcode, operands = ""] = STATEMENT.exec(line) ?? [];
      return opcode ? [{ opcode, terms: operandTerms(operands) }] : [];
    });
}

const opcodeOf = (pattern: string): string => pattern.split(" ", 1)[0] ?? "";

/** It only breaks ties, so it is less than any difference that operands make. */
const SMALL_COST = 1 / 64;

/** Finds entries by lines of PTX. */
export class InstructionFinder {
  private readonly keyOf = byText((opcode) => opcodeKey(opcode, this.index.spellings));

  /** The instructions that have a mnemonic, by their keys. Most mnemonics are never asked for. */
  private readonly byKey = byText((mnemonic) => {
    const all = this.byMnemonic.get(mnemonic) ?? [];
    return groupBy(all, ({ opcode }) => this.keyOf(opcode));
  });

  private readonly byMnemonic: ReadonlyMap<string, readonly { opcode: string; entry: IndexedEntry }[]>;

  constructor(private readonly index: SearchIndex) {
    const all = index.entries.flatMap((entry) =>
      (entry.patterns ?? []).map((one) => ({ opcode: opcodeOf(one), entry })),
    );
    this.byMnemonic = groupBy(all, ({ opcode }) => mnemonicOf(opcode));
  }

  /** The entries that have these instructions, those whose operands fit best first. `exact` counts the best. */
  find(statements: readonly Statement[]): { entries: IndexedEntry[]; exact: number } {
    const [first] = statements;
    const sameKey = first && this.byKey(mnemonicOf(first.opcode)).get(this.keyOf(first.opcode));
    const ranked = [...new Set(sameKey?.map(({ entry }) => entry))]
      .map((entry) => ({ entry, cost: this.costOf(statements, entry.patterns ?? []) }))
      .sort((a, b) => (a.cost === b.cost ? 0 : a.cost - b.cost));
    const best = ranked.filter(({ cost }) => Number.isFinite(cost) && cost === ranked[0]?.cost);
    return { entries: ranked.map(({ entry }) => entry), exact: best.length };
  }

  /** The opcodes with this one's mnemonic that differ from it in the fewest modifiers. */
  nearest(opcode: string, most: number): string[] {
    const known = (this.byMnemonic.get(mnemonicOf(opcode)) ?? []).map((one) => one.opcode);
    return [...new Set(known)]
      .map((other) => ({ other, distance: partsApart(this.keyOf(opcode), this.keyOf(other)) }))
      .sort((a, b) => a.distance - b.distance)
      .slice(0, most)
      .map(({ other }) => other);
  }

  private costOf(statements: readonly Statement[], patterns: readonly string[]): number {
    const costs = statements.map((statement) => Math.min(...patterns.map((one) => this.lineCost(statement, one))));
    return costs.reduce((sum, cost) => sum + cost, statements.length === patterns.length ? 0 : SMALL_COST);
  }

  private lineCost({ opcode, terms }: Statement, pattern: string): number {
    const [own = "", ...expected] = pattern.split(" ");
    if (this.keyOf(own) !== this.keyOf(opcode)) return Number.POSITIVE_INFINITY;
    return spellingCost(opcode, own) + (terms.length > 0 ? misfit(terms, expected) : 0);
  }
}

/** Among the spellings of one instruction, the entry that is written most like the query comes first. */
function spellingCost(written: string, own: string): number {
  if (written === own) return 0;
  return SMALL_COST * (2 + partsApart(written, own));
}

/** How many parts only one of two opcodes has: 3 for `st.f32` and `st.wb.b32`. */
function partsApart(one: string, other: string): number {
  const [a, b] = [new Set(one.split(".")), new Set(other.split("."))];
  return a.size + b.size - 2 * [...a].filter((part) => b.has(part)).length;
}

const mnemonicOf = (opcode: string): string => opcode.split(".", 1)[0] ?? "";
