import { llvmSize } from "./llvm-call.js";
import { type Operand, type Operation, writtenOperands } from "./operation.js";
import {
  formatTokens,
  isCallingConvention,
  literalValue,
  type ParsedFunction,
  type PtxFunction,
  parseFunction,
  type Statement,
  tokenize,
} from "./parse.js";
import { probeConstants, probeParams } from "./probe-ir.js";
import { perShape } from "./shape.js";
import { expandTemplate, type Slot, slotsOf } from "./template.js";
import { isPlumbing, type Trace, traceRegisters } from "./trace.js";

export interface Match {
  matches: boolean;
  /** The statements that matched, or else all that are not plumbing. */
  emitted: string[];
}

/** The tokens of an instruction, with a slot wherever its template names an operand. */
type Pattern = readonly (string | Slot)[];

const REGISTER = /^%?[A-Za-z_]\w*$/;

/** Holds a compiled probe against its operation: the expected instructions, on the right operands, and no other. */
export function matchProbe(operation: Operation, compiled: PtxFunction): Match {
  const fn = parseFunction(compiled);
  const found = findInstructions(operation, fn);
  // Whole inline assembly is the author's own text, and may hold more than the instructions that are claimed.
  const mayHoldMore = !operation.llvm && operation.asm !== undefined;
  const isExpected = (statement: Statement): boolean => found?.includes(statement) || isPlumbing(statement, fn);
  const matches = found !== undefined && (mayHoldMore || fn.statements.every(isExpected));
  return { matches, emitted: (matches ? found : essentials(fn)).map(({ tokens }) => formatTokens(tokens)) };
}

/** What the registers of an operation's probe hold. */
export function traceProbe(operation: Operation, fn: ParsedFunction): Trace {
  return traceRegisters(fn, probeParams(operation), writtenOperands(operation));
}

/** The statements of a probe that are the operation's instructions, in order, each with its operands in their places. */
export function findInstructions(operation: Operation, fn: ParsedFunction): Statement[] | undefined {
  const trace = traceProbe(operation, fn);
  const constants = probeConstants(operation);
  const holds = (slot: Slot, token: string, at: number): boolean => {
    const meanings = trace.meanings(token, at);
    const constant = constants.get(slot.operand);
    if (constant === undefined) return standsFor(meanings, slot);
    return [token, ...meanings].some((literal) => isConstant(literal, constant, slot.operand));
  };

  const found: Statement[] = [];
  let previous = -1;
  for (const template of operation.ptx) {
    const pattern = patternOf(template, operation);
    const isNext = ({ tokens }: Statement, at: number): boolean =>
      at > previous && fits(pattern, tokens, (slot, token) => holds(slot, token, at));
    previous = fn.statements.findIndex(isNext);
    const statement = fn.statements[previous];
    if (!statement) return undefined;
    found.push(statement);
  }
  return found;
}

/** Variants differ mostly in their opcodes, so what follows an opcode is matched once for all of one shape. */
const fittingOperands = perShape(() => new Set<string>());

const VECTOR = /\{[^}]*\}/g;

/**
 * Whether `matchProbe` can have given these lines. They do not show what a register held, so any will do. A vector can
 * list hundreds, and is not read.
 */
export function couldEmit(operation: Operation, emitted: readonly string[]): boolean {
  const constants = probeConstants(operation);
  const known = fittingOperands(operation);
  return operation.ptx.every((template, index) => {
    const line = emitted[index] ?? "";
    const opcode = template.slice(0, template.indexOf(" ") + 1);
    if (opcode === "" || opcode.includes("$") || !line.startsWith(opcode)) return couldBe(template, line, operation);
    const operands = line.slice(opcode.length);
    const key = `${index} ${[...constants.values()].join()} ${operands}`;
    if (!known.has(key) && !couldBe(template.slice(opcode.length), operands, operation)) return false;
    known.add(key);
    return true;
  });
}

function couldBe(template: string, line: string, operation: Operation): boolean {
  const [wanted, found] = [template.replace(VECTOR, "{}"), line.replace(VECTOR, "{}")];
  const holds = ({ operand }: Slot, token: string): boolean => {
    const constant = probeConstants(operation).get(operand);
    return REGISTER.test(token) || (constant !== undefined && isConstant(token, constant, operand));
  };
  return wanted === found || fits(patternOf(wanted, operation), tokenize(found), holds);
}

/** Lines that `matchProbe` gave, with these values for the immediates in place of the probe's. */
export function withImmediates(
  operation: Operation,
  emitted: readonly string[],
  values: ReadonlyMap<Operand, number>,
): readonly string[] {
  if (values.size === 0) return emitted;
  return emitted.map((line, index) => {
    const tokens = tokenize(line);
    const replace = ({ operand }: Slot, _token: string, at: number): boolean => {
      if (values.has(operand)) tokens[at] = String(values.get(operand));
      return true;
    };
    return fits(patternOf(operation.ptx[index] ?? "", operation), tokens, replace) ? formatTokens(tokens) : line;
  });
}

/** A register that is read and written must come from the parameter and also reach the result, so it is named twice. */
function standsFor(meanings: readonly string[], slot: Slot): boolean {
  const first = meanings.indexOf(slot.name);
  return first !== -1 && (!slot.operand.inout || meanings.includes(slot.name, first + 1));
}

/** What a compiled probe does, as templates that a shard can hold. */
export function emittedTemplates(operation: Operation, compiled: PtxFunction): string[] {
  const fn = parseFunction(compiled);
  const trace = traceProbe(operation, fn);
  const immediates = [...probeConstants(operation)].filter(([arg]) => arg.fixed === undefined);
  const arrays = [...operation.results, ...operation.args].filter(({ type }) => type.kind === "array");
  return essentials(fn).map((statement) => {
    const tokens = statement.tokens.map((token) => {
      const immediate = immediates.find(([arg, value]) => isConstant(token, value, arg));
      if (immediate) return `$${immediate[0].name}`;
      const [name, ...others] = trace.meanings(token, fn.statements.indexOf(statement));
      if (name?.startsWith("$") && others.length === 0) return name;
      return name !== undefined || /^%(?:r|rd|rs|rq|p)\d+$/.test(token) ? "_" : token;
    });
    return arrays.reduce(withWholeArray, formatTokens(tokens));
  });
}

/** Writes `$a` for `$a.0, $a.1, …`, where that lists all of the array in order. */
function withWholeArray(template: string, array: Operand): string {
  const elements = slotsOf(array).map(({ name }) => name);
  return template.replaceAll(elements.join(", "), () => `$${array.name}`);
}

/** An operation such as `prmt` or `mov.b64` looks like plumbing, and is then all that there is to show. */
function essentials(fn: ParsedFunction): Statement[] {
  const real = fn.statements.filter((statement) => !isPlumbing(statement, fn));
  return real.length > 0 ? real : fn.statements.filter((statement) => !isCallingConvention(statement));
}

function patternOf(template: string, operation: Operation): Pattern {
  const slots: Slot[] = [];
  // While the text is cut into tokens, `$0`, `$1` and so on keep the slots' places.
  const marked = expandTemplate(template, operation, (slot) => ` $${slots.push(slot) - 1} `);
  return tokenize(marked).map((token) => (/^\$\d+$/.test(token) && slots[Number(token.slice(1))]) || token);
}

function fits(
  pattern: Pattern,
  tokens: readonly string[],
  holds: (slot: Slot, token: string, at: number) => boolean,
): boolean {
  let at = 0;
  for (let n = 0; n < pattern.length; n++) {
    const wanted = pattern[n] as Pattern[number];
    const token = tokens[at++];
    if (token === undefined) return false;
    if (typeof wanted !== "string") {
      // In `%r1.b0`, one token holds both the register and the selector that follows the slot.
      const selector = pattern[n + 1];
      const isSelected = typeof selector === "string" && selector.startsWith(".") && token.endsWith(selector);
      if (!holds(wanted, isSelected ? token.slice(0, -selector.length) : token, at - 1)) return false;
      if (isSelected) n++;
    } else if (wanted === "_") {
      // Any one operand: a word, or all of a vector or an address.
      if (token === "{" || token === "[") at = tokens.indexOf(token === "{" ? "}" : "]", at) + 1;
      if (at === 0 || !/[\w{[]/.test(token)) return false;
    } else if (wanted !== token && !sameLiteral(wanted, token)) return false;
  }
  return at === tokens.length;
}

// llc prints a 32-bit mask as -1, where a person writes 0xffffffff.
function sameLiteral(wanted: string, token: string): boolean {
  const printed = literalValue(token);
  if (printed === undefined) return false;
  const written = literalValue(wanted);
  return written === printed || written === printed + 2n ** 32n;
}

function isConstant(token: string, constant: number, { llvmTypes: [type = ""] }: Operand): boolean {
  const value = literalValue(token);
  if (value === undefined) return false;
  if (type === "float") return value === BigInt(new Uint32Array(new Float32Array([constant]).buffer)[0] ?? 0);
  if (type === "double") return value === new BigUint64Array(new Float64Array([constant]).buffer)[0];
  const bits = type === "i1" ? 1 : llvmSize(type) * 8;
  return Number.isInteger(constant) && BigInt.asUintN(bits, value) === BigInt.asUintN(bits, BigInt(constant));
}
