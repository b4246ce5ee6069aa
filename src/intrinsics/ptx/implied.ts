import { byText } from "../../core/memo.js";
import { instructionFacts, isChangingRegister } from "./opcodes.js";
import type { Effect, Operation, Space } from "./operation.js";
import { parseStatements, withoutComments } from "./parse.js";

/** What the instructions of an operation imply, whatever is claimed of it. */
export interface Implications {
  /** Each effect, with an instruction or a special register that has it. */
  effects: ReadonlyMap<Effect, string>;
  /** By operand name, where plain PTX uses one as an address. LLVM's types settle that for an intrinsic. */
  addresses: ReadonlyMap<string, { space: Space; instruction: string }>;
  /** The instructions of which nothing is known. */
  unknown: readonly string[];
}

/** An instruction, and the text of its operands. */
type Line = readonly [instruction: string, operands: string];

export function implicationsOf(operation: Pick<Operation, "llvm" | "ptx" | "asm" | "results">): Implications {
  const effects = new Map<Effect, string>();
  const addresses = new Map<string, { space: Space; instruction: string }>();
  const unknown: string[] = [];
  for (const [instruction, operands] of linesOf(operation)) {
    const { bracketed, bare, changing } = usesIn(operands);
    if (changing) effects.set("volatile", changing);
    const facts = instructionFacts(instruction);
    if (!facts) {
      unknown.push(instruction);
      continue;
    }
    for (const effect of facts.effects) effects.set(effect, instruction);
    if (operation.llvm) continue;
    for (const [position, name] of bracketed.entries()) {
      if (name) addresses.set(name, { space: facts.bracketed(position), instruction });
    }
    for (const name of facts.takes ? bare : []) {
      const space = operation.results.some((result) => result.name === name) ? facts.gives : facts.takes;
      if (space) addresses.set(name, { space, instruction });
    }
  }
  return { effects, addresses, unknown };
}

/** The bindings run `asm` where there is one, and it may hold more than the instructions that are expected. */
function linesOf({ ptx, asm }: Pick<Operation, "ptx" | "asm">): Line[] {
  if (asm !== undefined) return parsedLines(asm);
  return ptx.flatMap((text): Line[] => {
    // Nearly every line starts with its instruction, and parsing thousands of them would slow every command.
    const instruction = /^[a-z](?:[\w.]|::)*(?= |$)/.exec(text)?.[0];
    return instruction ? [[instruction, text.slice(instruction.length)]] : parsedLines(text);
  });
}

function parsedLines(text: string): Line[] {
  return parseStatements(withoutComments(text)).map(({ opcode, tokens }) => [
    opcode,
    tokens.slice(tokens.indexOf(opcode) + 1).join(""),
  ]);
}

/** The operand that starts each pair of brackets, the operands outside them, and a special register that changes. */
const usesIn = byText((operands) => ({
  bracketed: [...operands.matchAll(/\[\s*(?:\$(\w+))?/g)].map(([, name]) => name),
  bare: operands.replace(/\[[^\]]*\]/g, "").match(/(?<=\$)\w+/g) ?? [],
  changing: operands.match(/%\w+/g)?.find((register) => isChangingRegister(register.slice(1))),
}));
