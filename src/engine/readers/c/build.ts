// A build gives values to the macros that a file tests and does not settle.

import { byCopiedText } from "../../../core/memo.js";
import { type Branch, type Conditional, type Definition, type Directives, isListPath, isWithin } from "./directives.js";
import type { Effort } from "./effort.js";
import { evaluate, type Names } from "./expression.js";
import { convert, LONG, numberValue } from "./integers.js";
import { expand, type Macro, macroOf, standardMacros } from "./macros.js";
import { closerOf, spell, type Token, tokenize } from "./tokens.js";

/** By a macro's name. `undefined` says that it is not defined. */
export type Settings = ReadonlyMap<string, bigint | undefined>;

/** What all the builds of a file share. */
export interface Preprocessed {
  directives: Directives;
  effort: Effort;
  isC: boolean;
  /** A condition has used a macro that joins words, so its text does not tell all that it depends on. */
  joinsWords: boolean;
}

const CPLUSPLUS = 201703n;
const tokensOf = byCopiedText(tokenize);
const NO_NAMES: Names = { value: () => undefined, type: () => undefined, call: () => undefined };
/** The setting that takes a branch for whose condition no values were found. */
export const forcing = ({ order, condition }: Branch): string => `#${order} ${condition}`;

function literal(number: bigint | number | string): Token {
  return { kind: "number", text: `${number}L`, start: 0, end: 0, startsLine: false, expanded: false, isInert: false };
}

/** The values of a macro that may change the outcome of a condition with these tokens. */
function valuesNear(tokens: readonly Token[]): bigint[] {
  const numbers = tokens.flatMap(({ text }) => numberValue(text)?.number ?? []).slice(0, 8);
  return [0n, ...numbers.flatMap((n) => [n, n + 1n]), 2n ** 31n - 1n];
}

export class Build {
  /** The macros that its conditions have left to it, each with the values that may change the outcome. */
  readonly asked = new Map<string, (bigint | undefined)[]>();
  private readonly taken = new Map<Branch, boolean>();
  private readonly truths = new Map<Branch, boolean>();

  constructor(
    readonly settings: Settings,
    private readonly file: Preprocessed,
  ) {}

  takes(branch: Branch): boolean {
    const { conditional } = branch;
    const known = conditional ? this.taken.get(branch) : true;
    if (known !== undefined) return known;
    const { parent, branches } = conditional as Conditional;
    const isFirst = (): boolean => this.isTrue(branch) && branches.find((other) => this.isTrue(other)) === branch;
    const isTaken = this.takes(parent) && (this.settings.has(forcing(branch)) || isFirst());
    this.taken.set(branch, isTaken);
    return isTaken;
  }

  /** The last `#define` or `#undef` up to a place. `view` is told of each branch that has a say. */
  definitionOf(name: string, order: number, view?: View): Definition | undefined {
    const all = this.file.directives.definitions.get(name);
    if (!all) return undefined;
    let found: Definition | undefined;
    for (let at = all.length - 1; at >= 0 && (!found || (view && found.isDefault)); at--) {
      const definition = all[at] as Definition;
      this.file.effort.spend(0.1);
      if (definition.order > order) continue;
      const isTaken = !found && this.takes(definition.branch);
      // A build that lacks a name's only definition would not compile. A file that is included twice repeats it.
      if (view && (!isTaken || all.length > 4 || all.some(({ text }) => text !== definition.text)))
        view.meet(definition.branch);
      if (isTaken) found = definition;
    }
    return found;
  }

  private isTrue(branch: Branch): boolean {
    this.file.effort.spend(0.1);
    if (branch.condition === "1" || this.settings.has(forcing(branch))) return true;
    const truth = this.truths.get(branch) ?? this.file.effort.nested(() => this.test(branch));
    this.truths.set(branch, truth);
    return truth;
  }

  private test(branch: Branch): boolean {
    const written = tokensOf(branch.condition);
    this.file.effort.spend(written.length + 10);
    const open = new Set<string>();
    const tested: Token[] = [];
    for (let at = 0; at < written.length; at++) {
      const token = written[at] as Token;
      const hasBrackets = written[at + 1]?.text === "(";
      if (token.text === "defined") {
        const name = written[at + (hasBrackets ? 2 : 1)]?.text ?? "";
        const isDefined = this.macroIn(branch, name, open) !== undefined;
        tested.push(
          literal(Number(isDefined || (!branch.conditional?.isGuard && this.setting(name, open) !== undefined))),
        );
        at += hasBrackets ? 3 : 1;
      } else tested.push(token);
    }
    const tokens = expand(tested, ({ text }) => this.macroIn(branch, text, open), this.file.effort);
    for (const { text } of tokens) if (open.has(text)) this.ask(text, valuesNear(tokens));
    const plain: Token[] = [];
    for (let at = 0; at < tokens.length; at++) {
      const start = at;
      const token = tokens[at] as Token;
      // A call such as `__has_feature(x)` is a setting too, and all of a condition's arithmetic is in 64 bits.
      if (token.kind === "word" && tokens[at + 1]?.text === "(") at = closerOf(tokens, at + 1);
      if (token.kind === "word") plain.push(literal(this.setting(spell(tokens.slice(start, at + 1)), open) ?? 0n));
      else plain.push(token.kind === "number" && !/l/i.test(token.text) ? literal(token.text) : token);
    }
    const { number } = evaluate(plain, NO_NAMES) ?? convert(this.setting(spell(tokens), open) ?? 0n, LONG);
    return number !== 0n;
  }

  /** A build may overrule a default, and what another file defines, such as a configuration's header. `open` gets such a name. */
  private macroIn(branch: Branch, name: string, open: Set<string>): Macro | undefined {
    const definition = this.definitionOf(name, branch.order - 1);
    const isOpen = !definition || definition.isDefault || definition.file !== branch.file;
    // An included list tests macros to learn which part of it is wanted, and the including file says that.
    const { root, definitions } = this.file.directives;
    const isChosen = branch.file !== root.file && isListPath(branch.file.path) && definitions.has(name);
    if (isOpen && !isChosen && !branch.conditional?.isGuard) {
      this.ask(name);
      open.add(name);
      if (this.settings.has(name)) return undefined;
    }
    if (definition?.text.includes("##")) this.file.joinsWords = true;
    return definition?.text ? macroOf(definition.text) : undefined;
  }

  private setting(name: string, open: Set<string>): bigint | undefined {
    if (name === "true" || name === "false") return BigInt(name === "true");
    if (this.file.directives.definitions.has(name) && !open.has(name)) return undefined;
    this.ask(name);
    open.add(name);
    if (this.settings.has(name)) return this.settings.get(name);
    return name === "__cplusplus" && !this.file.isC ? CPLUSPLUS : undefined;
  }

  private ask(name: string, more: bigint[] = []): void {
    const values = this.asked.get(name) ?? [1n, undefined];
    this.asked.set(name, more.length > 0 ? [...new Set(values.concat(more))] : values);
  }
}

/** One declaration's look at one build. It notes the `#if`s that the reading depends on. */
export class View {
  readonly met: Conditional[] = [];
  private noted: Set<Conditional> | undefined;

  /** `base` is the branch in which the declaration stands. */
  constructor(
    readonly build: Build,
    private readonly base: Branch,
  ) {}

  takes(branch: Branch): boolean {
    if (branch === this.base) return true;
    this.meet(branch);
    return this.build.takes(branch);
  }

  definitionOf(name: string, order: number): Definition | undefined {
    return this.build.definitionOf(name, order, this);
  }

  macro(name: string, order: number): Macro | undefined {
    const definition = this.definitionOf(name, order);
    if (!definition) return standardMacros().get(name);
    return definition.text ? macroOf(definition.text) : undefined;
  }

  meet(branch: Branch): void {
    for (let at = branch; at.conditional && !isWithin(this.base, at); at = at.conditional.parent)
      if (!at.conditional.isGuard) this.note(at.conditional);
  }

  note(conditional: Conditional): void {
    this.noted ??= new Set();
    if (!this.noted.has(conditional)) this.met.push(conditional);
    this.noted.add(conditional);
  }
}
