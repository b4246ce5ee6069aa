import type { Block, Text } from "../model.js";
import type { VendorTopic } from "./vendor.js";

/**
 * Moves list items such as "arg0: the vector" into the table of operands. That is only safe where they name exactly
 * the arguments of every intrinsic in the block; otherwise the prose stays as it was written.
 */
export function withOperandNotes(topic: VendorTopic): VendorTopic {
  const items = topic.description.flatMap((block) => (block.kind === "list" ? block.items : []));
  const found = items.flatMap((item) => noteOf(item) ?? []);
  const notes = new Map(found.map(({ name, note }) => [name, note]));
  const argumentsIn = (names: string[]): string => names.filter((name) => name.startsWith("arg")).join();
  const described = argumentsIn([...notes.keys()]);
  const fits = topic.entries.every(({ operands }) => argumentsIn(operands.map(({ name }) => name)) === described);
  if (!fits || notes.size !== found.length) return topic;

  if (!topic.entries.every(({ operands }) => operands.some(({ name }) => name === "result"))) notes.delete("result");
  return {
    ...topic,
    documented: notes.size > 0,
    description: topic.description.flatMap((block) => {
      if (block.kind !== "list") return block;
      const left = block.items.filter((item) => !notes.has(noteOf(item)?.name ?? ""));
      return left.length > 0 ? { ...block, items: left } : [];
    }),
    entries: topic.entries.map((entry) => ({
      ...entry,
      operands: entry.operands.map((operand) => ({ ...operand, note: notes.get(operand.name) ?? operand.note })),
    })),
  };
}

function noteOf([first, ...more]: readonly Block[]): { name: string; note: Text } | undefined {
  const [start, ...rest] = first?.kind === "paragraph" && more.length === 0 ? first.text : [];
  const match = typeof start === "string" ? start.match(/^(?:(arg\d+)|[Rr]eturn value) ?: ?(.*)/) : null;
  return match ? { name: match[1] ?? "result", note: [match[2] ?? "", ...rest] } : undefined;
}
