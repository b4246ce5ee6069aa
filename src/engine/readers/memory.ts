// Most of a file is the same in its next version. A reader parses only the pieces of text that differ, and makes items
// only of those pieces. All other items are the very objects that they were, so the steps after it can skip them too.
import { groupBy } from "../../core/group.js";
import type { Span } from "./layout.js";

/** What a parser made of a stretch of text, such as one row or one declaration. No piece lies within another. */
export interface Piece<Value> extends Span {
  value: Value;
  /** All else on which the parsing depended, such as the namespace. */
  context: unknown;
  /** Every span in the value, each once. They are moved with the piece. */
  spans: readonly Span[];
}

/** How many pieces are tried in turn. After so many misses, all are looked up by this many of their first characters. */
const [AHEAD, MOST_MISSES, HEAD] = [8, 24, 100];

/**
 * The pieces of the last version of a file that was read. Reading the next one moves their spans, so the places of a
 * version's items hold only until then.
 */
export class Memory {
  private text = "";
  private pieces: Piece<unknown>[] = [];
  private earlierText = "";
  /** A piece is taken at most once, and leaves a hole. */
  private earlier: (Piece<unknown> | undefined)[] = [];
  private byHead: Map<string | undefined, number[]> | undefined;
  private expected = 0;
  private misses = 0;

  startVersion(text: string): void {
    [this.earlierText, this.earlier] = [this.text, this.pieces];
    [this.text, this.pieces] = [text, []];
    [this.byHead, this.expected, this.misses] = [undefined, 0, 0];
  }

  /** The earlier version's piece whose text stands at an offset, moved there. */
  take<Value>(start: number, context: unknown): Piece<Value> | undefined {
    if (this.earlier.length === 0) return undefined;
    const index = this.find(start, context);
    if (index === undefined) return undefined;
    const piece = this.earlier[index] as Piece<Value>;
    this.earlier[index] = undefined;
    this.expected = index + 1;
    this.misses = 0;
    const distance = start - piece.start;
    move(piece.spans, distance);
    piece.start += distance;
    piece.end += distance;
    return this.keep(piece);
  }

  /** The strings in its value must be `detached`, or a long history would stay in memory. */
  keep<Value>(piece: Piece<Value>): Piece<Value> {
    this.pieces.push(piece);
    return piece;
  }

  /** The character after it must be the same too, since `1` is not `12`. */
  private standsAt(index: number, start: number, context: unknown): boolean {
    const piece = this.earlier[index];
    if (!piece || piece.context !== context) return false;
    const own = this.earlierText.slice(piece.start, piece.end + 1);
    return own === this.text.slice(start, start + piece.end + 1 - piece.start);
  }

  private find(start: number, context: unknown): number | undefined {
    for (let index = this.expected; index < this.expected + AHEAD; index++)
      if (this.standsAt(index, start, context)) return index;
    if (!this.byHead && ++this.misses < MOST_MISSES) return undefined;
    this.byHead ??= groupBy(this.earlier.keys(), (index) => {
      const piece = this.earlier[index];
      return piece && this.earlierText.slice(piece.start, piece.start + HEAD);
    });
    const alike = this.byHead.get(this.text.slice(start, start + HEAD)) ?? [];
    return alike.slice(0, AHEAD).find((index) => this.standsAt(index, start, context));
  }
}

function areSame(these: readonly unknown[], those: readonly unknown[]): boolean {
  for (let at = 0; at < these.length; at++) if (these[at] !== those[at]) return false;
  return these.length === those.length;
}

export function move(spans: readonly Span[], distance: number): void {
  if (distance === 0) return;
  for (let at = 0; at < spans.length; at++) {
    const span = spans[at] as Span;
    span.start += distance;
    span.end += distance;
  }
}

/** Keeps one result for each key, for as long as all else that it was made of stays the very same. */
export class Derived<Result> {
  private readonly known = new WeakMap<object, { needs: readonly unknown[]; result: Result }>();

  of(key: object, needs: readonly unknown[], make: () => Result): Result {
    const known = this.known.get(key);
    if (known && areSame(known.needs, needs)) return known.result;
    const result = make();
    this.known.set(key, { needs, result });
    return result;
  }
}
