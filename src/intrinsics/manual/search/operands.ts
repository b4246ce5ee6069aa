/*
 * A pattern is an instruction as an entry has it: `ld.global.v2.b32 { $r*2 } [ $rd ]`. After the opcode come terms:
 *
 *   $r, $rd, $p, …   a register of the kind that compilers name so
 *   $r*2             two of them
 *   $any             any one operand, even a vector or an address
 *   $const           an immediate; `$const:0..15` and `$const:4/8/16` also say which values it may have
 *   anything else    itself: a bracket, a number, or a special register
 */

const REGISTER = /^%(p|rs|r|rd|rq|f|fd|h|hh)\d+$/;
const NUMBER = /^-?(?:\d+|0[xfd][\da-f]+|0b[01]+)u?$/;
const SIGN = /^[{}[\]|]$/;
const ELLIPSES = ["…", "..."];

/** LLVM keeps floating-point values in integer registers, but no compiler does the reverse. */
const ALSO_HELD_IN: Readonly<Record<string, readonly string[]>> = { f: ["r"], fd: ["rd"], rs: ["h"], r: ["hh"] };

const NO_FIT = Number.POSITIVE_INFINITY;
const DOUBTFUL = 1;
const FITS = 0;
/** An entry that spells the very operand is meant before one that takes any. */
const SPELT_OUT = -2;

/** Commas, negations, the offsets of addresses, and braces around one register never tell two entries apart. */
export function operandTerms(operands: string): string[] {
  const plain = operands.replace(/\+\s*-?\w+/g, "").replace(/\{\s*([^\s,{}*]+)\s*\}/g, " $1 ");
  return plain.match(/[{}[\]|]|[^\s,!{}[\]|]+/g) ?? [];
}

/** How badly the written terms fit a pattern's. Lower is better, and `Infinity` is not at all. */
export function misfit(written: readonly string[], pattern: readonly string[]): number {
  const expected = pattern.flatMap((term) => {
    const [one = "", times = "1"] = term.split("*");
    return Array<string>(Number(times)).fill(one);
  });
  let cost = 0;
  let at = 0;
  for (let next = 0; next < written.length; next++) {
    const term = written[next] ?? "";
    if (ELLIPSES.includes(term)) {
      at = Math.max(at, expected.indexOf("}", at) - 1);
    } else if (expected[at] === "$any") {
      // An entry that takes a register here is likelier than one that throws the value away.
      cost += REGISTER.test(term) ? DOUBTFUL : FITS;
      next = endOfOperand(written, next);
      at++;
    } else {
      cost += termMisfit(term, expected[at++]);
    }
  }
  return at === expected.length ? cost : NO_FIT;
}

function endOfOperand(terms: readonly string[], start: number): number {
  const opener = terms[start];
  if (opener === "{" || opener === "[") return Math.max(start, terms.indexOf(opener === "{" ? "}" : "]", start));
  return terms[start + 1] === "|" ? start + 2 : start;
}

function termMisfit(term: string, expected: string | undefined): number {
  if (expected === undefined) return NO_FIT;
  if (SIGN.test(term) || SIGN.test(expected)) return term === expected ? FITS : NO_FIT;
  if (expected.startsWith("$const")) return immediateMisfit(term, expected.split(":")[1]);
  if (expected.startsWith("$")) return registerMisfit(term, expected.slice(1));
  if (term === expected) return SPELT_OUT;
  if (!NUMBER.test(expected) || REGISTER.test(term)) return NO_FIT;
  if (!NUMBER.test(term)) return DOUBTFUL;
  return numberOf(term) === numberOf(expected) ? SPELT_OUT : NO_FIT;
}

function registerMisfit(term: string, kind: string): number {
  if (term === "_") return DOUBTFUL;
  const written = REGISTER.exec(term)?.[1];
  if (written === undefined || written === kind) return FITS;
  return ALSO_HELD_IN[kind]?.includes(written) ? FITS : DOUBTFUL;
}

function immediateMisfit(term: string, allowed: string | undefined): number {
  if (REGISTER.test(term)) return NO_FIT;
  if (allowed === undefined || !NUMBER.test(term)) return FITS;
  const value = numberOf(term);
  const isAllowed = allowed.split("/").some((run) => {
    const [low, high = low] = run.split("..");
    return Number(low) <= value && value <= Number(high);
  });
  return isAllowed ? FITS : DOUBTFUL;
}

const numberOf = (term: string): number => Number(term.replace(/u$/, "").replace(/^0[fd]/, "0x"));
