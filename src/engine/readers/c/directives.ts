// The preprocessor's lines, as they stand in the text. What they come to in a build is for builds.ts.
import { negated } from "../../ledger/model.js";
import type { SourceFile } from "../includes.js";

export interface Conditional {
  parent: Branch;
  /** The last is its `#else`, even if it has none. */
  branches: Branch[];
  /** It is an `#ifndef X` that defines X, as an include guard or a default does. That makes no build. */
  isGuard: boolean;
}

/** One arm of an `#if`, or else the whole file. */
export interface Branch {
  conditional?: Conditional;
  /** As it would stand after `#if`. */
  condition: string;
  /** The number of directives up to its own. */
  order: number;
  depth: number;
  /** Where its directive, or the `#include` that leads to that, stands in the file itself. */
  at: number;
  file: SourceFile;
}

/** A `#define` or an `#undef`. */
export interface Definition {
  /** The whole directive, or nothing for an `#undef`. */
  text: string;
  start: number;
  order: number;
  branch: Branch;
  file: SourceFile;
  /** It stands under `#ifndef` of its own name. */
  isDefault: boolean;
}

/** The name under which `#pragma pack` is kept, as if it were a macro. */
export const PACKING = "#pack";

/** Whether a file is meant to be included many times, with other macros each time. */
export const isListPath = (path: string): boolean => /\.(def|inc)(\.in)?$/i.test(path);

export function isWithin(branch: Branch, outer: Branch): boolean {
  let inner: Branch | undefined = branch;
  while (inner && inner.depth > outer.depth) inner = inner.conditional?.parent;
  return inner === outer;
}

/** What holds wherever a branch is taken: its own condition, and none of those before it. */
export function conditionsOf(branch: Branch): string[] {
  const { conditional } = branch;
  if (!conditional) return [];
  const tests = conditional.branches.slice(0, conditional.branches.indexOf(branch) + 1).map(({ condition }) => {
    const [, not, name] = /^\s*(!?)\s*defined[\s(]+([\w$]+)[\s)]*$/.exec(condition) ?? [];
    return name ? `${not}defined ${name}` : `(${condition.trim()})`;
  });
  const own = [...tests.slice(0, -1).map(negated), ...(branch.condition === "1" ? [] : tests.slice(-1))];
  return [...conditionsOf(conditional.parent), ...(conditional.isGuard ? [] : own)];
}

export class Directives {
  readonly definitions = new Map<string, Definition[]>();
  readonly root: Branch;
  branch: Branch;
  order = 0;
  private readonly packings = [""];

  constructor(file: SourceFile) {
    this.root = { condition: "1", order: 0, depth: 0, at: -1, file };
    this.branch = this.root;
  }

  /** Takes `if`, `ifdef`, `elif`, `else` and their kin. */
  startBranch(command: string, rest: string, file: SourceFile, at: number): void {
    const fresh = { parent: this.branch, branches: [], isGuard: false };
    const conditional = command.startsWith("if") ? fresh : (this.branch.conditional ?? fresh);
    const tested = `${command.endsWith("ndef") ? "!" : ""}defined ${/[\w$]+/.exec(rest)?.[0]}`;
    const condition = command === "else" ? "1" : command.endsWith("def") ? tested : rest;
    conditional.isGuard = false;
    this.branch = { conditional, condition, order: this.order, depth: conditional.parent.depth + 1, at, file };
    conditional.branches.push(this.branch);
  }

  endConditional(): Conditional {
    const conditional = this.branch.conditional as Conditional;
    if (this.branch.condition !== "1") conditional.branches.push({ ...this.branch, condition: "1" });
    this.branch = conditional.parent;
    return conditional;
  }

  define(name: string, text: string, start: number, file: SourceFile): void {
    const guard = text ? this.guardOf(name) : undefined;
    if (guard) guard.isGuard = true;
    const definition = { text, start, order: this.order, branch: this.branch, file, isDefault: guard !== undefined };
    if (!this.definitions.get(name)?.push(definition)) this.definitions.set(name, [definition]);
  }

  /** Takes what stands in the brackets of `#pragma pack`, such as `push, 1`. */
  pack(inside: string, file: SourceFile): void {
    const words: string[] = inside.match(/\w+/g) ?? [];
    if (words[0] === "push") this.packings.push(this.packings.at(-1) ?? "");
    if (words[0] === "pop" && this.packings.length > 1) this.packings.pop();
    const width = words.at(-1) ?? "";
    if (width !== "push" && words[0] !== "pop") this.packings[this.packings.length - 1] = width;
    const packing = this.packings.at(-1);
    this.define(PACKING, packing ? `#define pack ${packing}` : "", 0, file);
  }

  private guardOf(name: string): Conditional | undefined {
    for (let at = this.branch; at.conditional; at = at.conditional.parent) {
      if (!at.condition.includes(name) || at.conditional.branches.length > 1) continue;
      if (/^\s*!\s*defined[\s(]+([\w$]+)[\s)]*(\/[/*].*)?$/.exec(at.condition)?.[1] === name) return at.conditional;
    }
    return undefined;
  }
}
