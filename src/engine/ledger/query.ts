import { byText } from "../../core/memo.js";
import type { Row } from "./model.js";

type Sought = Pick<Row, "table" | "abiId" | "catalogId" | "aliases" | "written">;

/** What a person typed to find a row: a name or an ID, perhaps after its table, as in `Op.ADD`, `Op::ADD` or `Op 0x54`. */
export function queryOf(text: string): Record<"hasId" | "hasName", (row: Sought) => boolean> {
  const wordsIn = byText((table): string[] => {
    const rest = table && text.startsWith(table) ? /^(?:\.|::|\s+)(.+)/.exec(text.slice(table.length)) : undefined;
    return rest?.[1] ? [text, rest[1]] : [text];
  });
  const idsIn = byText((table) => wordsIn(table).flatMap((word) => [word, inDecimal(word) ?? word]));
  return {
    hasId: ({ table, abiId, written }) => idsIn(table).some((id) => id === abiId || id === written),
    hasName: ({ table, catalogId, aliases }) =>
      wordsIn(table).some((word) => word === catalogId || aliases.includes(word)),
  };
}

/** `85` for `0x55u`, `0b101_0101` or `085`, and `8` for `1 << 3`. */
function inDecimal(word: string): string | undefined {
  const bare = word.replace(/[\s_'()]/g, "").toLowerCase();
  const [, sign, digits, shift = 0] =
    /^(-?)(0x[\da-f]+|0b[01]+|0o[0-7]+|\d+)(?:[ul]*|[iu]\d+|n)(?:<<(\d{1,3})[ul]*)?$/.exec(bare) ?? [];
  return digits && sign + String(BigInt(digits) << BigInt(shift));
}
