import { inRegisters } from "../../bindings/llvm/signature.js";
import { findInstructions, traceProbe } from "../../ptx/match.js";
import type { Operand, Operation } from "../../ptx/operation.js";
import { formatTokens, type ParsedFunction, type PtxFunction, parseFunction, type Statement } from "../../ptx/parse.js";
import { isPlumbing } from "../../ptx/trace.js";

/**
 * Holds a route's probe against its operation: the expected instructions, each operand in its place, and each pointer
 * converted to its state space on the way. Gives what the probe does if that is anything else.
 */
export function mismatchOf(entry: Operation, compiled: PtxFunction): string[] | undefined {
  const operation = inRegisters(entry);
  const parsed = parseFunction(compiled);
  const givesClusterAddress = entry.results.some(({ space }) => space === "shared::cluster");
  const fn = givesClusterAddress ? { ...parsed, statements: parsed.statements.map(withoutChoice) } : parsed;
  if (isFolded(operation, fn) || hasInstructions(operation, fn)) return undefined;
  const real = fn.statements.filter((statement) => !isPlumbing(statement, fn));
  return (real.length > 0 ? real : fn.statements).map(({ tokens }) => formatTokens(tokens));
}

function hasInstructions(operation: Operation, fn: ParsedFunction): boolean {
  const pointers = [...operation.args, ...operation.results].filter(
    ({ type, space, fixed }) => type.kind === "pointer" && space !== "generic" && fixed === undefined,
  );
  if (pointers.length === 0) return findInstructions(operation, fn) !== undefined;

  const trace = traceProbe(operation, fn);
  const holdsGeneric = (register: string | undefined, at: number, { name }: Operand): boolean =>
    trace.meanings(register ?? "", at).includes(`$${name}`);
  const converts = ({ opcode, tokens: [, to, , from] }: Statement, at: number, pointer: Operand): boolean =>
    windowsOf(pointer).some((window) =>
      operation.args.includes(pointer)
        ? opcode === `cvta.to.${window}.u64` && holdsGeneric(from, at, pointer)
        : opcode === `cvta.${window}.u64` && holdsGeneric(to, at, pointer),
    );

  // The right conversion of a pointer is seen through, as a move is. No other is.
  const statements = fn.statements.map((statement, at) =>
    pointers.some((pointer) => converts(statement, at, pointer)) ? move(statement.tokens.slice(1)) : statement,
  );
  const usesGeneric = (statement: Statement): boolean => {
    const at = statements.indexOf(statement);
    return statement.tokens.some((token) => pointers.some((pointer) => holdsGeneric(token, at, pointer)));
  };
  const found = findInstructions(operation, { ...fn, statements });
  return found !== undefined && !found.some(usesGeneric);
}

function move(operands: readonly string[]): Statement {
  return { opcode: "mov.b64", tokens: ["mov.b64", ...operands] };
}

/** A cluster address may be converted as a shared one. */
function windowsOf({ space }: Operand): Operand["space"][] {
  return space === "shared::cluster" ? [space, "shared"] : [space];
}

/** NVIDIA's compilers return a cluster address through a choice between it and a constant. That counts as a move. */
function withoutChoice(statement: Statement): Statement {
  const [, target = "", , first = "", , second = ""] = statement.tokens;
  const [register, ...others] = [first, second].filter((token) => token.startsWith("%"));
  if (statement.opcode !== "selp.b64" || !register || others.length > 0) return statement;
  return move([target, ",", register]);
}

/** A pure operation whose range holds one value needs no instruction, once the range has reached the optimiser. */
function isFolded(operation: Operation, fn: ParsedFunction): boolean {
  const [result, ...others] = operation.results;
  const [low, high] = result?.range ?? [0, 0];
  if (operation.effects.length > 0 || others.length > 0 || high - low !== 1) return false;
  const stored = fn.statements.find(({ opcode }) => opcode.startsWith("st.param"))?.tokens.at(-1);
  const moved = fn.statements.find(({ opcode, tokens }) => opcode.startsWith("mov.") && tokens[1] === stored);
  const value = moved?.tokens.at(-1) ?? stored;
  return value === String(low) && fn.statements.every((statement) => isPlumbing(statement, fn));
}
