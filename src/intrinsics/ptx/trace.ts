import { llvmSize } from "./llvm-call.js";
import type { Operand } from "./operation.js";
import { literalValue, type PtxFunction, type Statement } from "./parse.js";
import { slotName, slotsOf } from "./template.js";

/** What the registers of a function hold. */
export interface Trace {
  /** The names of the slots (`$a`, `$d.1`) or the literals that a register stands for in the statement at `index`. */
  meanings(register: string, index: number): readonly string[];
}

interface Place {
  name: string;
  start: number;
  end: number;
}

const SPECIAL = /^%(?!(?:r|rd|rs|rq|p|f|fd|h|hh)\d+$)/;
const REPACKS = /^(?:mov\.|cvt\.[us]\d+\.[us]\d+$|or\.b|prmt\.b32$)/;
const MASKS = /^(?:and\.b|sh[lr]\.|bfe\.|selp\.|setp\.(?:ne|eq)\.[bsu])/;

/** Whether a statement only carries values between the parameters, the result and the operation. */
export function isPlumbing(statement: Statement, { text }: PtxFunction): boolean {
  const { opcode } = statement;
  if (/^(?:ld\.param|st\.param|ret$)/.test(opcode)) return true;
  if (!REPACKS.test(opcode) && !MASKS.test(opcode)) return false;
  const registers = sides(statement).sources.filter((token) => literalValue(token) === undefined);
  const declared = (token: string): boolean => new RegExp(`\\.reg[^;]*${token.replace(/[$.]/g, "\\$&")}\\b`).test(text);
  if (registers.some((token) => SPECIAL.test(token) && !declared(token))) return false;
  return registers.length <= (MASKS.test(opcode) ? 1 : opcode.startsWith("prmt") ? 2 : 4);
}

/**
 * Follows each parameter forwards, and the returned value backwards, through the plumbing. The function must take one
 * parameter for each LLVM type of `params`, and return the LLVM types of `results` as a structure.
 */
export function traceRegisters(fn: PtxFunction, params: readonly Operand[], results: readonly Operand[]): Trace {
  const parameterPlaces = params.flatMap(placesByPart);
  const resultPlaces = structurePlaces(results);
  const plumbing = [...fn.statements.entries()].filter(([, statement]) => isPlumbing(statement, fn));
  const forwards = new Map<string, { names: string[]; index: number }>();
  const backwards: typeof forwards = new Map();
  const note = (known: typeof forwards, register: string, names: string[], index: number): void => {
    const before = known.get(register);
    known.set(register, { names: [...new Set([...(before?.names ?? []), ...names])], index: before?.index ?? index });
  };

  for (const [index, statement] of plumbing) {
    const { targets, sources } = sides(statement);
    if (statement.opcode.startsWith("ld.")) {
      const places = parameterPlaces[fn.params.indexOf(sources[0] ?? "")] ?? [];
      for (const [n, target] of targets.entries())
        note(forwards, target, accessed(places, statement, sources[1], n), index);
    } else if (!statement.opcode.startsWith("st.")) {
      const constant = statement.opcode.startsWith("mov.") && literalValue(sources.join()) !== undefined;
      const names = constant ? sources : sources.flatMap((source) => forwards.get(source)?.names ?? []);
      for (const target of targets) note(forwards, target, names, index);
    }
  }
  for (const [index, statement] of plumbing.reverse()) {
    const { targets, sources } = sides(statement);
    if (statement.opcode.startsWith("st.")) {
      const places = targets[0] === "func_retval0" ? resultPlaces : [];
      for (const [n, source] of sources.entries())
        note(backwards, source, accessed(places, statement, targets[1], n), index);
    } else {
      const names = targets.flatMap((target) => backwards.get(target)?.names ?? []);
      for (const source of sources) if (literalValue(source) === undefined) note(backwards, source, names, index);
    }
  }
  return {
    meanings(register, index) {
      const from = forwards.get(register);
      const to = backwards.get(register);
      return [...(from && from.index < index ? from.names : []), ...(to && to.index > index ? to.names : [])];
    },
  };
}

/** The words of the first operand, and those of the others. */
function sides({ opcode, tokens }: Statement): { targets: string[]; sources: string[] } {
  const targets: string[] = [];
  const sources: string[] = [];
  let side = targets;
  let depth = 0;
  for (const token of tokens.slice(tokens.indexOf(opcode) + 1)) {
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    else if (token === "," && depth === 0) side = sources;
    else if (/\w/.test(token)) side.push(token);
  }
  return { targets, sources };
}

/** The slots that the `n`th register of a load or a store overlaps. */
function accessed(places: readonly Place[], { opcode }: Statement, offset: string | undefined, n: number): string[] {
  const width = Number(/\d+$/.exec(opcode)?.[0]) / 8;
  const start = Number(offset ?? 0) + n * width;
  return places.filter((place) => place.start < start + width && start < place.end).map((place) => place.name);
}

/** For each LLVM value of an operand, where its slots lie within that value. */
function placesByPart(operand: Operand): Place[][] {
  const slots = slotsOf(operand);
  const each = Math.ceil(slots.length / operand.llvmTypes.length);
  return operand.llvmTypes.map((type, part) => {
    const size = llvmSize(type) / each;
    return slots
      .slice(part * each, (part + 1) * each)
      .map((slot, n) => ({ name: slotName(slot), start: n * size, end: (n + 1) * size }));
  });
}

function structurePlaces(results: readonly Operand[]): Place[] {
  let end = 0;
  return results.flatMap(placesByPart).flatMap((places) => {
    const size = places.at(-1)?.end ?? 1;
    const base = Math.ceil(end / size) * size;
    end = base + size;
    return places.map((place) => ({ ...place, start: base + place.start, end: base + place.end }));
  });
}
