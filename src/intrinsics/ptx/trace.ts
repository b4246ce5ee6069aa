import { memoize } from "../../core/memo.js";
import { llvmSize } from "./llvm-call.js";
import type { Operand } from "./operation.js";
import {
  guardLength,
  isCallingConvention,
  literalValue,
  type ParsedFunction,
  type PtxFunction,
  type Statement,
} from "./parse.js";
import { slotsOf } from "./template.js";

/** What the registers of a function hold. */
export interface Trace {
  /** The names of the slots (`$a`, `$d.1`) or the literals that a register stands for in the statement at `index`. */
  meanings(register: string, index: number): readonly string[];
}

/** A statement that only carries values: to the words of its first operand, from those of the others. */
interface Move {
  /** Its place among the function's statements. */
  index: number;
  opcode: string;
  targets: string[];
  sources: string[];
}

/** For each byte of a value in memory, the name of the slot that lies there. Padding has none. */
type Bytes = readonly (string | undefined)[];

/** By register: what it stands for, and the index of the first move that showed it. */
type Holdings = Map<string, { names: readonly string[]; index: number }>;

const SPECIAL = /^%(?!(?:r|rd|rs|rq|p|f|fd|h|hh)\d+$)/;
const REPACKS = /^(?:mov\.|cvt\.[us]\d+\.[us]\d+$|or\.b|prmt\.b32$)/;
const MASKS = /^(?:and\.b|sh[lr]\.|bfe\.|selp\.|setp\.(?:ne|eq)\.[bsu])/;

/** Whether a statement only carries values between the parameters, the result and the operation. */
export function isPlumbing(statement: Statement, { text }: PtxFunction): boolean {
  if (isCallingConvention(statement)) return true;
  const most = mostRegistersRead(statement.opcode);
  if (most === undefined) return false;
  const registers = asMove(statement, 0).sources.filter((token) => literalValue(token) === undefined);
  const declared = (token: string): boolean => new RegExp(`\\.reg[^;]*${token.replace(/[$.]/g, "\\$&")}\\b`).test(text);
  const readsSpecial = registers.some((token) => SPECIAL.test(token) && !declared(token));
  return !readsSpecial && registers.length <= most;
}

/** How many registers an instruction may read and still be plumbing; nothing if it never is. */
function mostRegistersRead(opcode: string): number | undefined {
  if (MASKS.test(opcode)) return 1;
  if (!REPACKS.test(opcode)) return undefined;
  return opcode.startsWith("prmt") ? 2 : 4;
}

/**
 * Follows each parameter forwards, and the returned value backwards, through the plumbing. The function must take one
 * parameter for each LLVM type of `params`, and return the LLVM types of `results` as a structure.
 */
export function traceRegisters(fn: ParsedFunction, params: readonly Operand[], results: readonly Operand[]): Trace {
  const moves: Move[] = [];
  fn.statements.forEach((statement, index) => {
    if (isPlumbing(statement, fn)) moves.push(asMove(statement, index));
  });
  const fromParameters = followForwards(moves, fn.params, params.flatMap(bytesByPart));
  const toResult = followBackwards(moves, structureBytes(results));
  return {
    meanings(register, index) {
      const from = fromParameters.get(register);
      const to = toResult.get(register);
      const before = from && from.index < index ? from.names : [];
      return to && to.index > index ? before.concat(to.names) : before;
    },
  };
}

function followForwards(moves: readonly Move[], names: readonly string[], params: readonly Bytes[]): Holdings {
  const paramsByName = new Map(names.map((name, n) => [name, params[n]]));
  const holdings: Holdings = new Map();
  for (const { index, opcode, targets, sources } of moves) {
    if (opcode.startsWith("ld.")) {
      const bytes = paramsByName.get(sources[0] ?? "") ?? [];
      targets.forEach((target, n) => {
        hold(holdings, target, slotsAccessed(bytes, opcode, sources[1], n), index);
      });
    } else if (!opcode.startsWith("st.")) {
      const isConstant = opcode.startsWith("mov.") && literalValue(sources.join()) !== undefined;
      const carried = isConstant ? sources : heldBy(holdings, sources);
      for (const target of targets) hold(holdings, target, carried, index);
    }
  }
  return holdings;
}

function followBackwards(moves: readonly Move[], result: Bytes): Holdings {
  const holdings: Holdings = new Map();
  for (const { index, opcode, targets, sources } of moves.toReversed()) {
    if (opcode.startsWith("st.")) {
      const bytes = targets[0] === "func_retval0" ? result : [];
      sources.forEach((source, n) => {
        hold(holdings, source, slotsAccessed(bytes, opcode, targets[1], n), index);
      });
    } else if (!opcode.startsWith("ld.")) {
      const carried = heldBy(holdings, targets);
      for (const source of sources) if (literalValue(source) === undefined) hold(holdings, source, carried, index);
    }
  }
  return holdings;
}

/** `names` must hold no name twice. */
function hold(holdings: Holdings, register: string, names: readonly string[], index: number): void {
  const known = holdings.get(register);
  if (known) known.names = [...new Set([...known.names, ...names])];
  else holdings.set(register, { names, index });
}

function heldBy(holdings: Holdings, registers: readonly string[]): string[] {
  return [...new Set(registers.flatMap((register) => holdings.get(register)?.names ?? []))];
}

function asMove({ opcode, tokens }: Statement, index: number): Move {
  const targets: string[] = [];
  const sources: string[] = [];
  let side = targets;
  let depth = 0;
  for (let at = guardLength(tokens) + 1; at < tokens.length; at++) {
    const token = tokens[at] ?? "";
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    else if (token === ",") side = depth === 0 ? sources : side;
    else if (/\w/.test(token)) side.push(token);
  }
  return { index, opcode, targets, sources };
}

/** The slots that the `n`th register of a load or a store overlaps. */
function slotsAccessed(bytes: Bytes, opcode: string, offset: string | undefined, n: number): string[] {
  const width = Number(/\d+$/.exec(opcode)?.[0]) / 8;
  const start = Number(offset ?? 0) + n * width;
  const end = Math.min(start + width, bytes.length);
  const names: string[] = [];
  for (let at = Math.max(start, 0); at < end; at++) {
    const name = bytes[at];
    if (name !== undefined && name !== names.at(-1)) names.push(name);
  }
  return names;
}

/** The bytes of each LLVM value that an operand stands for. */
const bytesByPart = memoize((operand: Operand): Bytes[] => {
  const slots = slotsOf(operand);
  const slotsPerPart = Math.ceil(slots.length / operand.llvmTypes.length);
  return operand.llvmTypes.map((type, part) => {
    const length = llvmSize(type);
    const slotAt = (byte: number): number => part * slotsPerPart + Math.floor((byte * slotsPerPart) / length);
    return Array.from({ length }, (_, byte) => slots[slotAt(byte)]?.name);
  });
});

/** The bytes of a structure of these operands, in which each value is aligned to its own size. */
function structureBytes(operands: readonly Operand[]): Bytes {
  const bytes: (string | undefined)[] = [];
  for (const value of operands.flatMap(bytesByPart)) {
    while (bytes.length % value.length > 0) bytes.push(undefined);
    bytes.push(...value);
  }
  return bytes;
}
