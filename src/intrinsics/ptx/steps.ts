import { byText } from "../../core/memo.js";
import { type InstructionFacts, instructionFacts } from "./opcodes.js";
import type { Operation } from "./operation.js";
import { guardLength, parseStatements, withoutComments } from "./parse.js";

/** One operand of an instruction, as it is written. */
export interface Term {
  kind: "brackets" | "vector" | "value";
  /** The operands (`$a`, `$a.1`), registers and labels in it, in order. */
  names: readonly string[];
}

/** One instruction of an operation. */
export interface Step {
  instruction: string;
  /** `null` for an opcode of which nothing is known. */
  facts: InstructionFacts | null;
  /** `p` or `!p` for an instruction under that predicate, and otherwise empty. */
  guard: string;
  terms: readonly Term[];
}

const TERM = /(?:\[[^\]]*\]|\{[^}]*\}|[^,[{])+/g;
const NAME = /\$\w+(?:\.\d+)?|(?<![\w.])%?[A-Za-z]\w*|(?<![\w.])%?_\w+/g;

/** The bindings run `asm` where there is one, and it may hold more than the instructions that are expected. */
export function stepsOf({ ptx, asm }: Pick<Operation, "ptx" | "asm">): Step[] {
  if (asm !== undefined) return parsedSteps(asm);
  return ptx.flatMap((text) => {
    // Nearly every line starts with its instruction, and parsing thousands of them would slow every command.
    const instruction = /^[a-z](?:[\w.]|::)*(?= |$)/.exec(text)?.[0];
    return instruction && !text.includes("/") ? step(instruction, text.slice(instruction.length)) : parsedSteps(text);
  });
}

function parsedSteps(text: string): Step[] {
  return parseStatements(withoutComments(text)).map(({ opcode, tokens }) => {
    const at = guardLength(tokens);
    return step(opcode, tokens.slice(at + 1).join(""), tokens.slice(1, at).join(""));
  });
}

function step(instruction: string, operands: string, guard = ""): Step {
  return { instruction, facts: instructionFacts(instruction), guard, terms: termsIn(operands) };
}

/** The text of each operand: `{$a, $b}, [$p]` has two. */
export function splitOperands(operands: string): string[] {
  return (operands.trim().match(TERM) ?? []).map((text) => text.trim());
}

export function kindOf(operand: string): Term["kind"] {
  return operand.startsWith("[") ? "brackets" : operand.startsWith("{") ? "vector" : "value";
}

const termsIn = byText((operands) =>
  splitOperands(operands).map((text): Term => ({ kind: kindOf(text), names: text.match(NAME) ?? [] })),
);

/** Whether an instruction writes the registers of its operand at this position. */
export function isDestination({ facts, terms }: Pick<Step, "facts" | "terms">, position: number): boolean {
  return position < (facts?.destinations ?? 0) && terms[position]?.kind !== "brackets";
}

/** What an instruction writes, and what it reads. `@p add $d, $a, 1` writes `$d`, and reads `p` and `$a`. */
export function accessesOf(step: Step): { written: string[]; read: string[] } {
  const written: string[] = [];
  const read = step.guard ? [step.guard.replace("!", "")] : [];
  for (const [position, { names }] of step.terms.entries()) {
    if (isDestination(step, position)) written.push(...names);
    if (!isDestination(step, position) || step.facts?.updates) read.push(...names);
  }
  return { written, read };
}
