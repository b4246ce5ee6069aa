import { expect, test } from "vitest";
import type { Entry } from "../../../src/intrinsics/catalog/model.js";
import { slotsOf } from "../../../src/intrinsics/ptx/template.js";
import { smallCatalog } from "../../support/catalog.js";

const { entries } = await smallCatalog(["multiword"]);

/** Runs a chain as the PTX ISA defines its instructions. The results, joined, are one number. */
function run({ args, results, ptx }: Entry, bits: bigint, values: Record<string, bigint>): bigint {
  const mask = (1n << bits) - 1n;
  const words = args
    .flatMap(slotsOf)
    .map(({ name, operand, index }) => [name, (values[operand.name] >> (bits * BigInt(index))) & mask] as const);
  const registers = new Map(words);
  let flag: bigint;
  for (const line of ptx) {
    const [opcode, target, ...sources] = line.split(/,? /);
    const [name, ...modifiers] = opcode.split(".");
    const [a, b, c] = sources.map((source) => registers.get(source) ?? BigInt(source) & mask);
    const carry = name.endsWith("c") ? flag : 0n;
    const exact = {
      add: () => a + b + carry,
      sub: () => a - b - carry,
      mad: () => (modifiers.includes("hi") ? (a * b) >> bits : (a * b) & mask) + c + carry,
      neg: () => -a,
    }[name.slice(0, 3)]();
    registers.set(target, exact & mask);
    if (modifiers.includes("cc")) flag = exact === (exact & mask) ? 0n : 1n;
  }
  return results.flatMap(slotsOf).reduceRight((sum, { name }) => (sum << bits) | registers.get(name), 0n);
}

test.each(entries.map((entry) => [entry.id, entry] as const))("%s computes what big integers do", (id, entry) => {
  const [, operation, width, count] = /^(add|sub|mad)c?_cc_u(\d+)_x(\d)$/.exec(id);
  const bits = BigInt(width);
  const top = 1n << (bits * BigInt(count));
  let state = 1n;
  const nextWord = () => {
    state = BigInt.asUintN(128, state * 0x2360ed051fc65da44385df649fccf645n + 1n);
    // Words at the ends of the range make a carry run far.
    return BigInt.asUintN(Number(bits), [0n, 1n, -1n, -1n, state >> 60n][Number((state >> 120n) % 5n)]);
  };
  for (let round = 0; round < 200; round++) {
    const draw = (arg: Entry["args"][number]) => slotsOf(arg).reduce((sum) => (sum << bits) | nextWord(), 0n);
    const values = Object.fromEntries(entry.args.map((arg) => [arg.name, draw(arg)]));
    const { a, b, c, carry_in = 0n, borrow_in = 0n } = values;
    const difference = a - b - (borrow_in ? 1n : 0n);
    const expected = {
      add: () => a + b + (carry_in ? 1n : 0n),
      sub: () => (difference < 0n ? difference + 2n * top : difference),
      mad: () => a * b + c + carry_in,
    }[operation]();
    expect(run(entry, bits, values)).toBe(expected);
  }
});
