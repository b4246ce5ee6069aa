// One quick pass over a file, and over those that it includes, cuts it into directives and top-level declarations.
import { InvalidInput } from "../../../core/errors.js";
import { memoize } from "../../../core/memo.js";
import { MAX_NESTING, tooDeep } from "../../../core/structure-limits.js";
import { lineAt } from "../../../core/text.js";
import { type FindInclude, type SourceFile, STANDARD_HEADER } from "../includes.js";
import type { Span } from "../layout.js";
import type { BoundsList } from "./bounds.js";
import type { Builds } from "./builds.js";
import { type Branch, isListPath, isWithin } from "./directives.js";
import { Cursor, isMacroUse, mayDeclare, scopeOpenedBy } from "./text.js";

/** Code between two directives. */
export interface Segment extends Span {
  text: string;
  branch: Branch;
  order: number;
  /** Its text is another file's, and its span is that of the `#include`. */
  isIncluded: boolean;
}

/** Where the file's text enters a branch, or returns to it. */
export interface Stretch {
  start: number;
  branch: Branch;
}

/** One top-level declaration, or a few that an `#if` ties together. */
export interface Chunk {
  segments: [Segment, ...Segment[]];
  /** The innermost branch that has all of it. */
  branch: Branch;
  /** The namespaces around it, each with `::` after it. */
  namespace: string;
  /** It is nothing but the use of a macro, as in a `.def` file. */
  isUse: boolean;
  index: number;
}

/** A directive, or a whole top-level statement, which has a text only if it may declare something. */
interface Step extends Span {
  text?: string;
  isDirective: boolean;
  isUse: boolean;
}

/** By the end of the step before. An included file is met again in each version of each file that includes it. */
const stepsIn = memoize((_file: SourceFile) => new Map<number, Step>());

/** What each branch of an `#if` starts from, and may leave otherwise. */
interface Brackets {
  /** Of the open declaration's braces. */
  depth: number;
  /** The open namespaces and `extern "C"` blocks, each with its full name. */
  scopes: readonly { namespace: string; start: number }[];
  /** Where the outermost open brace stands, and whether it may be a function's. */
  body?: { start: number; isFunction: boolean };
}

const DIRECTIVE = /^#\s*(\w*)(?=(?:\s|\\\n){0,99}([\w$]*))/;
const MAX_INCLUSIONS = 4;
const MAX_CONDITIONALS = 200;

export class Outline {
  readonly chunks: Chunk[] = [];
  readonly stretches: Stretch[] = [];
  /** Each directive, with where it or its `#include` stands in the file itself. */
  readonly lines: { at: number; text: string }[] = [];
  /** Some statement or namespace starts in one file and ends in another, or has an `#include` within it. */
  isTangled = false;
  private brackets: Brackets = { depth: 0, scopes: [] };
  /** `bounds` are the indexes of those that hold its lines. */
  private readonly conditionals: { before: Brackets; ends: Brackets[]; start: number; bounds: number[] }[] = [];
  /** The open declaration. */
  private segments: Segment[] = [];
  /** How many `#endif`s must come before it may end, and how many of those are within its braces. */
  private awaited = 0;
  private awaitedInBody = 0;
  private readonly files: SourceFile[] = [];
  private readonly includedIn = new Map<string, Branch[]>();
  /** The file's own `#include` that is being followed. */
  private inclusion: Span | undefined;

  constructor(
    private readonly main: SourceFile,
    private readonly builds: Builds,
    private readonly include: FindInclude,
    readonly bounds: BoundsList,
  ) {
    this.scan(main);
    const open = this.brackets.depth > 0 ? this.brackets.body : this.brackets.scopes.at(-1);
    if (open) throw neverClosed("brace", main, open.start);
    this.endChunk();
    // A last statement that has no end would run on into whatever follows.
    bounds.markFrame();
    bounds.end(main.text.length);
  }

  private scan(file: SourceFile): void {
    const cursor = new Cursor(file.text);
    const floor = this.conditionals.length;
    this.files.push(file);
    this.builds.effort.spend(file.text.length / 20 + 100);
    const steps = file === this.main ? undefined : stepsIn(file);
    while (!cursor.isDone()) {
      const from = cursor.at;
      const step = this.isBetweenStatements() ? steps?.get(from) : undefined;
      if (step) {
        this.repeat(step, file, floor);
        cursor.at = step.end;
        continue;
      }
      cursor.skipBlanks();
      if (cursor.isDone()) break;
      const { branch } = this.builds.directives;
      if (file === this.main && branch !== this.stretches.at(-1)?.branch)
        this.stretches.push({ start: cursor.at, branch });
      this.bounds.start(file.text, cursor.at);
      const taken = this.takeStep(cursor, file, floor);
      if (taken) steps?.set(from, taken);
      if (file === this.main && this.segments.length === 0 && this.brackets.depth <= 0) this.bounds.end(cursor.at);
    }
    if (file === this.main && cursor.openComment !== undefined) throw neverClosed("comment", file, cursor.openComment);
    if (file === this.main && this.conditionals[0]) throw neverClosed("#if", file, this.conditionals[0].start);
    while (this.conditionals.length > floor) this.endConditional();
    this.files.pop();
  }

  /** Takes a directive, or some code. Gives that as a step if it was whole, and so will be the same wherever it is met. */
  private takeStep(cursor: Cursor, file: SourceFile, floor: number): Step | undefined {
    const start = cursor.at;
    if (cursor.isAtDirective()) {
      const step = { start, text: cursor.takeDirective(), end: cursor.at, isDirective: true, isUse: false };
      this.follow(step, file, floor);
      return step;
    }
    const { scopes } = this.brackets;
    const count = this.chunks.length;
    const wasBetween = this.isBetweenStatements();
    this.scanCode(cursor);
    if (!wasBetween || !this.isBetweenStatements() || scopes !== this.brackets.scopes) return undefined;
    const chunk = this.chunks[count];
    return { start, text: chunk?.segments[0].text, end: cursor.at, isDirective: false, isUse: chunk?.isUse ?? false };
  }

  private repeat(step: Step, file: SourceFile, floor: number): void {
    if (step.isDirective) this.follow(step, file, floor);
    else if (step.text !== undefined) {
      this.addSegment(step.text, 0, Infinity);
      this.endChunk(step.isUse);
    }
  }

  private isBetweenStatements(): boolean {
    return this.segments.length === 0 && this.brackets.depth === 0 && this.awaited === 0 && this.awaitedInBody === 0;
  }

  /** Goes to the end of the declaration, or to the next directive. */
  private scanCode(cursor: Cursor): void {
    const { text, at: start } = cursor;
    if (this.segments.length === 0 && isMacroUse(cursor)) {
      this.addSegment(text, start, cursor.at);
      this.endChunk(true);
      return;
    }
    for (let mark = cursor.nextMark(); mark; mark = cursor.nextMark()) {
      const { depth, scopes, body } = this.brackets;
      const isTop = depth <= 0 && this.awaitedInBody === 0;
      const head = isTop && mark === "{" ? text.slice(Math.max(start, cursor.at - 400), cursor.at - 1) : "";
      const opened = head ? scopeOpenedBy(head) : undefined;
      if (opened !== undefined || (isTop && mark === "}")) {
        this.addSegment(text, start, cursor.at - 1);
        this.endChunk();
        this.bounds.markFrame();
        const inner = { namespace: (scopes.at(-1)?.namespace ?? "") + opened, start: this.offsetOf(start) };
        this.brackets = { depth: 0, scopes: mark === "{" ? [...scopes, inner] : scopes.slice(0, -1) };
        if (scopes.length > MAX_NESTING)
          throw tooDeep(this.main.path, lineAt(this.main.text, inner.start), MAX_NESTING);
        return;
      }
      if (mark !== ";") {
        const isFunction = isTop && head.includes("(") && !/\b(enum|struct|class|union)\b|=/.test(head);
        const outermost = isTop ? { start: this.offsetOf(cursor.at - 1), isFunction } : body;
        this.brackets = { depth: depth + (mark === "{" ? 1 : -1), scopes, body: outermost };
      }
      const endsFunction = mark === "}" && body?.isFunction && text[cursor.at] !== ";";
      if (this.brackets.depth > 0 || this.awaited > 0 || (mark !== ";" && !endsFunction)) continue;
      if (this.segments.length > 0 || mayDeclare(text.slice(start, cursor.at), mark === "}"))
        this.addSegment(text, start, cursor.at);
      this.endChunk();
      return;
    }
    this.addSegment(text, start, cursor.at);
  }

  private follow({ start, end, text = "" }: Step, file: SourceFile, floor: number): void {
    const { directives } = this.builds;
    const { 0: head, 1: command = "", 2: name = "" } = DIRECTIVE.exec(text) as RegExpExecArray;
    const rest = text.slice(head.length);
    const open = this.conditionals.length > floor ? this.conditionals.at(-1) : undefined;
    directives.order++;
    this.lines.push({ at: this.offsetOf(start), text: rest });
    if (command === "include" || (command === "pragma" && name === "pack")) this.bounds.markFrame();
    if (command === "define" || command === "undef")
      directives.define(name, command === "undef" ? "" : text, start, file);
    else if (command === "pragma" && name === "pack") directives.pack(/\(([^)]*)/.exec(rest)?.[1] ?? "", file);
    else if (command === "include") this.followInclude(rest, { start, end }, file);
    else if (/^if(n?def)?$/.test(command)) {
      if (
        this.conditionals.push({ before: this.brackets, ends: [], start, bounds: [this.bounds.index] }) >
        MAX_CONDITIONALS
      )
        throw tooDeep(file.path, lineAt(file.text, start), MAX_CONDITIONALS);
      if (this.segments.length > 0) this.awaited++;
      if (this.brackets.depth > 0) this.awaitedInBody++;
      directives.startBranch(command, rest, file, this.offsetOf(start));
    } else if (open && /^el(se|if(n?def)?)$/.test(command)) {
      open.ends.push(this.brackets);
      open.bounds.push(this.bounds.index);
      this.brackets = open.before;
      if (this.segments.length > 0) this.awaited ||= 1;
      directives.startBranch(command, rest, file, this.offsetOf(start));
    } else if (open && command === "endif") {
      this.bounds.endConditional(open.bounds, this.offsetOf(start), directives.branch.conditional?.isGuard ?? false);
      this.endConditional();
    }
  }

  /** Where the branches leave different brackets open, one build decides for the whole file. */
  private endConditional(): void {
    const { before, ends } = this.conditionals.pop() ?? { before: this.brackets, ends: [] };
    const { parent, branches } = this.builds.directives.endConditional();
    const all = [...ends, this.brackets, before].slice(0, branches.length);
    if (all.some(({ depth, scopes }) => depth !== before.depth || scopes.at(-1) !== before.scopes.at(-1))) {
      const build = this.builds.reach(parent);
      this.brackets = all[branches.findIndex((branch) => build?.takes(branch))] ?? before;
    }
    if (before.depth > 0) this.awaitedInBody--;
    this.awaited = Math.max(0, this.awaited - 1);
    const isComplete = this.segments.at(-1)?.text.trimEnd().endsWith(";");
    if (this.awaited === 0 && this.brackets.depth <= 0 && isComplete) this.endChunk();
  }

  private followInclude(rest: string, span: Span, from: SourceFile): void {
    const [written = `"${rest.trim()}"`, name = ""] = /["<]([^">\n]+)[">]/.exec(rest.slice(0, 999)) ?? [];
    const isInBody = this.brackets.depth > 0;
    if (STANDARD_HEADER.test(written)) return;
    const file = this.include(name, from.path);
    const [outer, scope, wasBetween] = [this.inclusion, this.brackets.scopes.at(-1), this.isBetweenStatements()];
    this.inclusion ??= span;
    if (!file && isInBody) this.addSegment(`#include ${written}`, 0, Infinity);
    if (
      file &&
      this.files.every(({ path }) => path !== file.path) &&
      (isInBody || isListPath(file.path) || this.isNew(file))
    )
      this.scan(file);
    this.inclusion = outer;
    if (!outer) this.isTangled ||= !wasBetween || !this.isBetweenStatements() || scope !== this.brackets.scopes.at(-1);
  }

  /** Whether some build may come here without having included the file. */
  private isNew({ path }: SourceFile): boolean {
    const earlier = this.includedIn.get(path) ?? [];
    let { branch } = this.builds.directives;
    if (earlier.length >= MAX_INCLUSIONS || earlier.some((outer) => isWithin(branch, outer))) return false;
    while (branch.conditional?.isGuard) branch = branch.conditional.parent;
    this.includedIn.set(path, [...earlier, branch]);
    return true;
  }

  private addSegment(text: string, start: number, end: number): void {
    const { branch, order } = this.builds.directives;
    const span = this.inclusion ?? { start, end };
    const isIncluded = this.inclusion !== undefined;
    this.segments.push({ text: text.slice(start, end), start: span.start, end: span.end, branch, order, isIncluded });
  }

  private endChunk(isUse = false): void {
    const segments = this.segments as Chunk["segments"];
    this.awaited = 0;
    if (segments.length === 0) return;
    this.segments = [];
    let { branch } = segments[0];
    for (const segment of segments)
      while (!isWithin(segment.branch, branch)) branch = branch.conditional?.parent as Branch;
    this.chunks.push({
      segments,
      branch,
      namespace: this.brackets.scopes.at(-1)?.namespace ?? "",
      isUse,
      index: this.chunks.length,
    });
  }

  private offsetOf(offset: number): number {
    return this.inclusion?.start ?? offset;
  }
}

function neverClosed(what: string, { path, text }: SourceFile, offset: number): InvalidInput {
  const message = `this ${what} is never closed; the file may be truncated`;
  return new InvalidInput({
    path,
    line: lineAt(text, offset),
    message,
    help: "close it, or restore the file from Git",
  });
}
