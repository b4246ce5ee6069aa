import type { Spelling } from "./model.js";

/** Within each of these kinds the order has a meaning: `cvt.f16.f32` is not `cvt.f32.f16`. */
const ORDERED_KINDS = [
  /^(?:[bsuf]\d+|bf16|tf32|u?e\dm\d|s2f6|pred)(?:x\d+)?$/,
  /^(?:row|col)$/,
  /^(?:global|shared|local|const|param)(?:::\w+)?$/,
];

/** One text for all the ways to write an opcode: with its modifiers in another order, or its defaults spelt out. */
export function opcodeKey(opcode: string, spellings: readonly Spelling[]): string {
  const [mnemonic, ...modifiers] = plainParts(opcode, spellings);
  const kindOf = (modifier: string): number => ORDERED_KINDS.findIndex((kind) => kind.test(modifier));
  const ranked = modifiers.map((modifier) => ({ modifier, kind: kindOf(modifier) }));
  const free = ranked.filter(({ kind }) => kind === -1).map(({ modifier }) => modifier);
  const ordered = ranked.filter(({ kind }) => kind !== -1).sort((a, b) => a.kind - b.kind);
  return [mnemonic, ...free.sort(), ...ordered.map(({ modifier }) => modifier)].join(".");
}

function plainParts(opcode: string, spellings: readonly Spelling[]): string[] {
  let parts = opcode.toLowerCase().split(".");
  const holds = (condition: string): boolean => {
    const [mnemonic, ...modifiers] = condition.split(".");
    return parts[0] === mnemonic && modifiers.every((modifier) => parts.includes(modifier));
  };
  for (const { on, implied = [], same = {} } of spellings) {
    if (on && !on.some(holds)) continue;
    parts = parts
      .filter((part) => !implied.includes(part))
      .map((part) => (Object.hasOwn(same, part) ? (same[part] ?? part) : part));
  }
  return parts;
}
