import type { Span } from "../layout.js";

/** A top-level statement or directive of a file, or a short `#if` with all that is in it. */
export interface Bounds extends Span {
  /** It bears on all that follows it, as an `#include`, a namespace's brace or a line of a long `#if` does. */
  isFrame: boolean;
  /** It is an `#include`. Any other frame bears on more than names. */
  isInclusion?: boolean;
}

/** Up to so many characters, an `#if` is short. An include guard holds its whole file, and should seldom be. */
const SHORT = { guard: 2000, other: 16_000 };

/** Notes the bounds in a text, as its outline is made. */
export class BoundsList {
  readonly all: Bounds[] = [];
  private open: Bounds | undefined;

  /** If the text is an excerpt, `inWhole` tells where an offset lies in its file. */
  constructor(private readonly inWhole: (offset: number) => number) {}

  /** The index that the open one will have. */
  get index(): number {
    return this.all.length;
  }

  /** How long something is in the file, of which an excerpt may leave out the middle. */
  lengthOf({ start, end }: Span): number {
    return this.inWhole(end - 1) + 1 - this.inWhole(start);
  }

  /** Opens one, unless one is open. */
  start(text: string, start: number): void {
    // Such a start changes how a macro's use before it is read.
    const isFrame = "{:(=".includes(text.charAt(start));
    this.open ??= { start, end: start, isFrame, isInclusion: text.startsWith("#include", start) };
  }

  end(end: number): void {
    if (this.open) this.all.push(Object.assign(this.open, { end }));
    this.open = undefined;
  }

  markFrame(index = this.index): void {
    const bounds = this.all[index] ?? this.open;
    if (bounds) bounds.isFrame = true;
  }

  /** Takes the indexes of those that hold the earlier lines of an `#if`, whose `#endif` stands at an offset. */
  endConditional(indexes: readonly number[], at: number, isGuard: boolean): void {
    const first = this.all[indexes[0] as number];
    if (!first || !this.open) return;
    if (this.lengthOf({ start: first.start, end: at + 1 }) > (isGuard ? SHORT.guard : SHORT.other)) {
      for (const index of [...indexes, this.index]) this.markFrame(index);
      return;
    }
    this.open.start = first.start;
    if (this.all.splice(indexes[0] as number).some(({ isFrame }) => isFrame)) this.markFrame();
  }
}
