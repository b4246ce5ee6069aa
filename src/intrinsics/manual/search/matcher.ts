// The site runs this file too: the build bundles it for browsers. So nothing that it imports may need Node.
import { groupBy } from "../../../core/group.js";
import { once } from "../../../core/memo.js";
import { InstructionFinder, readStatements } from "./instructions.js";
import type { Answer, IndexedEntry, SearchIndex } from "./model.js";
import { NameFinder, namesIn, withoutSuffixes } from "./names.js";
import { TermReader, TOWARDS } from "./terms.js";
import { WordFinder } from "./words.js";

/** The longest instruction has 128 registers, and is a third of this. */
const LONGEST_QUERY = 4000;
const MOST_NAMES = 12;
const MOST_SUGGESTIONS = 3;
const PROSE = /^[\p{L}\d\s'?-]+$/u;

/** A sentence may hold a name, as "wait for cp.async" does, but none of the signs of code. */
const isProse = (text: string): boolean =>
  PROSE.test(text) ||
  (!/[;(%@=[{]/.test(text) && text.split(/\s+/).filter((word) => /^\p{L}{2,}$/u.test(word)).length > 1);

const tidy = (query: string): string =>
  query
    .slice(0, LONGEST_QUERY)
    .toLowerCase()
    .replace(/\s*→\s*|\s->\s/g, " to ")
    .trim()
    .replace(/^(["'`])(.*)\1$/s, "$2");

/** `SM_90a`, `sm90a` and `compute_90a` are one target, and `RTX 4090` is `rtx4090`. */
const gpuKey = (name: string): string =>
  name
    .toLowerCase()
    .replace(/^compute/, "sm")
    .replace(/[\s_?-]/g, "");

/** Answers whatever people have in hand: a name, a line of PTX or of other code, a GPU, or a few words. */
export class Matcher {
  private readonly names: NameFinder;
  private readonly terms: TermReader;
  private readonly gpus: ReadonlyMap<string, { name: string; target: string }>;
  private readonly instructions = once(() => new InstructionFinder(this.index));
  private readonly words = once(() => new WordFinder(this.index));

  constructor(private readonly index: SearchIndex) {
    this.names = new NameFinder(index);
    this.terms = new TermReader(index.vocabulary);
    const gpus = [...Object.entries(index.products), ...index.targets.map((target) => [target, target] as const)];
    this.gpus = new Map(gpus.map(([name, target]) => [gpuKey(name), { name, target }]));
  }

  /** Does now what the first search would have to. */
  prepare(): void {
    this.instructions();
    this.words();
  }

  /** With `needsAll`, an entry that words find must have every one of them. */
  search(query: string, needsAll = false): Answer {
    const text = tidy(query);
    if (text === "") return { entries: this.index.entries, exact: 0 };
    const named = this.names.named(text);
    const found =
      named.length > 0 ? undefined : (this.byGpu(text, needsAll) ?? this.byInstruction(text) ?? this.byCode(text));
    return found ?? { entries: [...new Set([...named, ...this.alike(text, needsAll)])], exact: named.length };
  }

  /** Names that are near to a query which found nothing. */
  suggest(query: string): string[] {
    const text = tidy(query);
    if (isProse(text) && text.includes(" ")) return [];
    const opcode = readStatements(text)[0]?.opcode ?? "";
    const opcodes = opcode.includes(".") ? this.instructions().nearest(opcode, MOST_SUGGESTIONS) : [];
    if (opcodes.length > 0) return opcodes;
    return this.names.nearest(namesIn(text)[0] ?? text, MOST_SUGGESTIONS);
  }

  /** The target that a product or a target's spelling stands for. */
  targetOf(name: string): string | undefined {
    return this.gpus.get(gpuKey(name))?.target;
  }

  runs({ claim, maximumPtx }: IndexedEntry, target = "", ptx = ""): boolean {
    if (!target && !ptx) return true;
    if (ptx && maximumPtx && Number(ptx) > Number(maximumPtx)) return false;
    const support = this.index.claims[claim] ?? [];
    return support.some(([name, floor]) => (!target || name === target) && (!ptx || floor <= Number(ptx)));
  }

  private byGpu(text: string, needsAll: boolean): Answer | undefined {
    // In a line of code, `a10` is a register.
    if (/[,;(]/.test(text)) return undefined;
    const words: string[] = text.match(/(?:[rg]tx |[cr]dna )?\S+/g) ?? [];
    const [gpu] = words.flatMap((word) => this.gpus.get(gpuKey(word)) ?? []);
    if (!gpu) return undefined;
    const others = words.filter((word) => !this.gpus.has(gpuKey(word)));
    const rest = others.every((word) => this.terms.isIdle(word)) ? "" : others.join(" ");
    const entries = this.search(rest, needsAll).entries.filter((entry) => this.runs(entry, gpu.target));
    return { entries, exact: 0, gpu: { ...gpu, rest } };
  }

  private byInstruction(text: string): Answer | undefined {
    if (PROSE.test(text) && !/^\w+ \d+$/.test(text)) return undefined;
    const statements = readStatements(text);
    const { entries, exact } = this.instructions().find(statements);
    const [best] = entries;
    // A line that reads a special register is about that, whatever type it gives: `mov.u16 %rs1, %tid.x`.
    const registers = statements.flatMap(({ terms }) => terms).filter((term) => term.startsWith("%"));
    const readers = registers.flatMap((register) => this.names.named(register));
    if (!best || (readers.length > 0 && !readers.includes(best))) return undefined;
    if (/[\s;]/.test(text)) return { entries, exact };
    // An opcode alone may also be the start of a longer one that is being typed.
    return { entries: [...new Set([...entries, ...this.names.containing([text])])], exact };
  }

  private byCode(text: string): Answer | undefined {
    // Words are a name only as a whole, as "population count" is.
    for (const name of isProse(text) ? [text] : namesIn(text).slice(0, MOST_NAMES)) {
      for (const spelling of [name, ...withoutSuffixes(name)]) {
        const entries = this.names.named(spelling);
        // Where the entries are for certain overloads, another is only like them.
        const isOtherOverload = spelling !== name && this.names.containing([`\n${spelling}.`]).length > 0;
        if (entries.length > 0) return { entries, exact: isOtherOverload ? 0 : entries.length };
        const exclusion = this.index.exclusions.find(({ names }) =>
          names.some((one) => one.toLowerCase() === spelling),
        );
        if (!exclusion) continue;
        // It may also be the start of a name, as `add.f32` is of `add.f32x2`, or a word of one, as `popc` is.
        const longer = this.names.containing([isProse(text) ? `_${text}` : `\n${text}`]);
        return { entries: longer, exact: 0, excluded: { name: spelling, reason: exclusion.reason } };
      }
    }
    return undefined;
  }

  /** The entries that hold the text's parts in their names, and those that its words describe. */
  private alike(text: string, needsAll: boolean): IndexedEntry[] {
    const parts = text.replace(/^@/, "").split(/\s+/);
    const telling = parts.filter((part) => !this.terms.isIdle(part));
    const byName = this.names.containing([...new Set(telling.length > 0 ? telling : parts)]);
    // Some of an instruction's modifiers, in any order, are enough.
    if (!isProse(text)) return byName.length > 0 ? byName : this.names.containing(text.split(/\s+|(?=\.)/));
    const terms = this.terms.read(text);
    const byWords = this.words().find(terms, needsAll);
    // Names do not say which way "f32 to f16" goes.
    const isNamed = new Set(TOWARDS.test(text) ? [] : byName);
    const all = new Set([...byWords.filter((entry) => isNamed.has(entry)), ...isNamed, ...byWords]);
    const isSpecial = this.terms.specialFor(terms);
    const bySpecial = groupBy(all, ({ name }) => isSpecial(name));
    return [false, true].flatMap((special) => operationsInTurn(bySpecial.get(special) ?? []));
  }
}

/** The first variant of each operation, then the second, and so on. Else one with hundreds would bury the others. */
function operationsInTurn(entries: Iterable<IndexedEntry>): IndexedEntry[] {
  return [...groupBy(entries, ({ operation }) => operation).values()]
    .flatMap((variants) => variants.map((entry, turn) => ({ entry, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ entry }) => entry);
}
