import type { Item } from "../reading.js";
import { commandOf, spanOf, spell, type Token } from "./tokens.js";

/** The number that the next row takes if it gives none; or else the text after which that cannot be known. */
type Next = bigint | { after: string };

interface Conditional {
  text: string;
  before: Next;
  /** Where each finished branch left off. */
  ends: Next[];
  hasElse: boolean;
}

/** Collects one table's items, and counts its implicit IDs through the preprocessor's branches. */
export class Sequence {
  readonly items: Item[] = [];
  private readonly open: Conditional[] = [];
  private readonly conditionalRows = new Set<string>();

  constructor(
    private readonly table: string,
    private next: Next = 0n,
  ) {}

  /** Adds a row that takes the next number. */
  addImplicit(item: Omit<Item, "table">): Item {
    if (typeof this.next === "bigint") return this.add({ ...item, id: this.next });
    const flaw = `comes after \`${this.next.after}\`, so its ID cannot be known`;
    return this.push({ ...item, flaw, repeats: true });
  }

  add(item: Omit<Item, "table">): Item {
    this.next = item.id === undefined ? { after: item.name } : BigInt(item.id) + 1n;
    return this.push(item);
  }

  addUnread(tokens: readonly Token[], flaw: string): void {
    this.add({ name: spell(tokens), flaw, place: { span: spanOf(tokens), id: { kind: "follows" } } });
  }

  follow(directive: Token): void {
    const command = commandOf(directive);
    const conditional = this.open.at(-1);
    if (command === "include") this.addUnread([directive], "brings in rows from another file");
    else if (command.startsWith("if"))
      this.open.push({ text: directive.text, before: this.next, ends: [], hasElse: false });
    else if (conditional && command.startsWith("el")) {
      conditional.ends.push(this.next);
      conditional.hasElse ||= command === "else";
      this.next = conditional.before;
    } else if (conditional && command === "endif") {
      const { text, before, ends, hasElse } = conditional;
      // The count goes on only if every way through, skipping it included, leaves off at the same number.
      const otherEnds = hasElse ? ends : [...ends, before];
      if (otherEnds.some((end) => end !== this.next)) this.next = { after: text };
      this.open.pop();
    }
  }

  /** Two branches may each give the same row, and that is no duplicate. */
  private push(found: Omit<Item, "table">): Item {
    const item = { ...found, table: this.table };
    const key = `${item.name} ${item.id}`;
    const isRepeated = this.open.some(({ ends }) => ends.length > 0) && this.conditionalRows.has(key);
    if (this.open.length > 0) this.conditionalRows.add(key);
    if (!isRepeated) this.items.push(item);
    return item;
  }
}
