import { CannotCheck } from "../../core/errors.js";
import { parseOperands } from "../catalog/shard/operand-spec.js";
import { bindPlain } from "../catalog/shard/operands.js";
import { readClaim } from "../catalog/shard/support.js";
import { instructionFacts } from "../ptx/opcodes.js";
import type { Operation } from "../ptx/operation.js";
import { parseStatements, withoutComments } from "../ptx/parse.js";
import { isDestination, kindOf, type Step, splitOperands, stepsOf } from "../ptx/steps.js";
import { type OperandPlace, typesToTry } from "./operand-types.js";

/** One instruction, with an operand of ours in the place of each register or list of registers. */
export interface PtxLine {
  instruction: string;
  /** Such as `ld.global.v2.f32 {$d}, [$a+8]`. */
  template: string;
  operands: readonly Hole[];
}

interface Hole {
  name: string;
  role: "result" | "inout" | "argument";
  /** The number of registers. */
  length: number;
  /** As a shard writes them, the likeliest first. */
  types: readonly string[];
}

/** A list in braces, or else a word: `%r1`, `%0`, `$a`, `d`, `16`, `%tid.x`. A selector such as `.b0` stays behind it. */
const WORD = /\{[^}]*\}|(?<![\w.])[%$]?\w+/g;
const SPECIAL_REGISTER = /^(?:%(?!(?:r|rd|rs|rq|p|f|fd|h|hh)?\d+$)|WARP_SZ$)/;
const LETTERS = "abcefghijklmnopqrstuvwxyz";

/** Whether a name that `add` was given is an instruction, and not one of LLVM's. */
export function isPtxLine(name: string): boolean {
  if (name.startsWith("llvm.")) return false;
  // An instruction with no operands is there for its effects.
  return /[\s;]/.test(name.trim()) || Boolean(instructionFacts(name)?.effects.length);
}

/** Reads an instruction as a compiler prints it, as inline assembly has it, or as the PTX ISA's examples write it. */
export function readPtxLine(text: string): PtxLine {
  const line = withoutComments(text)
    .replaceAll("%%", "%")
    .replace(/\s+/g, " ")
    .replace(/^ |[ ;]+$/g, "");
  const step = onlyStep(line);
  const { instruction, facts } = step;
  const texts = splitOperands(line.slice(instruction.length));
  const operands: Hole[] = [];
  const nameFor = (word: string, role: Hole["role"]): string => {
    const own = /^\$?([a-z][a-z_]*)$/.exec(word)?.[1] ?? [];
    const names = [own, role === "argument" ? [] : ["d", "p"], ...LETTERS].flat();
    return names.find((name) => !operands.some((other) => other.name === name)) ?? `a${operands.length}`;
  };

  const terms = texts.map((term, position) => {
    const role = !isDestination(step, position) ? "argument" : facts?.updates ? "inout" : "result";
    let index = 0;
    const hole = (registers: readonly string[], inVector: boolean): string => {
      const [register = ""] = registers;
      const place: OperandPlace = { step, position, index: index++, register, inVector };
      const name = nameFor(registers.length === 1 ? register : "", role);
      operands.push({ name, role, length: registers.length, types: typesToTry(place) });
      return `$${name}`;
    };
    return term.replace(WORD, (word) => {
      if (kindOf(word) !== "vector") return isRegister(word) ? hole([word], false) : word;
      const items = word
        .slice(1, -1)
        .split(",")
        .map((item) => item.trim());
      if (items.every(isRegister)) return `{${hole(items, true)}}`;
      return `{${items.map((item) => (isRegister(item) ? hole([item], true) : item)).join(", ")}}`;
    });
  });
  return { instruction, template: `${instruction} ${terms.join(", ")}`.trim(), operands };
}

function isRegister(word: string): boolean {
  return /^[%$]?\w+$/.test(word) && !/^\d|^_$/.test(word) && !SPECIAL_REGISTER.test(word);
}

function onlyStep(line: string): Step {
  const [step] = stepsOf({ ptx: [line] });
  // Optional parts as in `mad{.hi}`, an ellipsis, or a bracket that is not closed.
  const isSketch = /\{[.,]|\.\.\.|…/.test(line) || /[[\]{}]/.test(line.replace(/\[[^\]]*\]|\{[^}]*\}/g, ""));
  if (!step || isSketch || parseStatements(line).length > 1 || !line.startsWith(step.instruction)) {
    throw new CannotCheck({
      message: `"${line}" is not one instruction with all its operands`,
      help: "leave out any predicate, label or optional part, as in 'popc.b32 d, a'; write a form by hand for several instructions",
    });
  }
  if (step.facts) return step;
  throw new CannotCheck({
    message: `nothing is known of ${step.instruction}`,
    help: "correct its spelling; if it is newer than this package, write its form by hand",
  });
}

/** The line as an entry of plain PTX that has these types, or the likeliest. It claims every target, and no effect yet. */
export function operationOf(
  { instruction, template, operands }: PtxLine,
  types = operands.map((hole) => hole.types[0]),
): Operation {
  const bound = (isResult: boolean): Operation["args"] =>
    operands.flatMap(({ name, role, length }, n) => {
      if ((role === "result") !== isResult) return [];
      const [, constant = "", type] = /^(const )?(.*)/.exec(types[n] ?? "") ?? [];
      const spec = `${role === "inout" ? "inout " : constant}${name}: ${length > 1 ? `[${type}; ${length}]` : type}`;
      return parseOperands(spec).map(bindPlain);
    });
  return {
    // A special register tells more than the `mov` that reads it.
    id: (/^mov\..*%([a-z][\w.]*)$/.exec(template)?.[1] ?? instruction).toLowerCase().replace(/[^a-z0-9]+/g, "_"),
    llvm: null,
    args: bound(false),
    results: bound(true),
    ptx: [template],
    instruction,
    effects: [],
    ...readClaim("all", "", ""),
  };
}
