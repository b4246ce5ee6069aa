import { inRegisters } from "../../bindings/llvm/signature.js";
import { findInstructions } from "../../ptx/match.js";
import { type Operand, type Operation, writtenOperands } from "../../ptx/operation.js";
import { formatTokens, type PtxFunction, type Statement } from "../../ptx/parse.js";
import { probeConstants, probeParams } from "../../ptx/probe-ir.js";
import { isPlumbing, type Trace, traceRegisters } from "../../ptx/trace.js";

/**
 * Holds a route's probe against its operation: the expected instructions, each operand in its place, and each pointer
 * converted to its state space on the way. Gives what the probe does if that is anything else.
 */
export function mismatchOf(entry: Operation, compiled: PtxFunction): string[] | undefined {
  const operation = inRegisters(entry);
  const givesClusterAddress = entry.results.some(({ space }) => space === "shared::cluster");
  const fn = givesClusterAddress ? { ...compiled, statements: compiled.statements.map(withoutChoice) } : compiled;
  if (isFolded(operation, fn)) return undefined;
  const traced = (statements: readonly Statement[]): Trace =>
    traceRegisters({ ...fn, statements }, probeParams(operation), writtenOperands(operation));
  const direct = traced(fn.statements);
  const pointers = [...operation.args, ...operation.results].filter(
    ({ type, space, fixed }) => type.kind === "pointer" && space !== "generic" && fixed === undefined,
  );
  const holds = (register: string | undefined, at: number, { name }: Operand): boolean =>
    direct.meanings(register ?? "", at).includes(`$${name}`);

  // The right conversion of a pointer is seen through, as a move is. No other is.
  const statements = fn.statements.map((statement, at) => {
    const [, to, , from] = statement.tokens;
    const converts = pointers.some((pointer) =>
      windowsOf(pointer).some((window) =>
        operation.args.includes(pointer)
          ? statement.opcode === `cvta.to.${window}.u64` && holds(from, at, pointer)
          : statement.opcode === `cvta.${window}.u64` && holds(to, at, pointer),
      ),
    );
    return converts ? { opcode: "mov.b64", tokens: ["mov.b64", ...statement.tokens.slice(1)] } : statement;
  });
  const found = findInstructions(operation, statements, probeConstants(operation), traced(statements));
  const unconverted = (statement: Statement): boolean =>
    statement.tokens.some((token) => pointers.some((pointer) => holds(token, statements.indexOf(statement), pointer)));
  if (found && !found.some(unconverted)) return undefined;
  const real = fn.statements.filter((statement) => !isPlumbing(statement, fn));
  return (real.length > 0 ? real : fn.statements).map(({ tokens }) => formatTokens(tokens));
}

/** A cluster address may be converted as a shared one. */
function windowsOf({ space }: Operand): Operand["space"][] {
  return space === "shared::cluster" ? [space, "shared"] : [space];
}

/** Under NVIDIA's compilers a cluster address is returned through a choice between it and a constant, which is only ever a move. */
function withoutChoice(statement: Statement): Statement {
  const [, target = "", , first = "", , second = ""] = statement.tokens;
  const [register, ...others] = [first, second].filter((token) => token.startsWith("%"));
  if (statement.opcode !== "selp.b64" || !register || others.length > 0) return statement;
  return { opcode: "mov.b64", tokens: ["mov.b64", target, ",", register] };
}

/** A pure operation whose range holds one value needs no instruction, once the range has reached the optimiser. */
function isFolded(operation: Operation, fn: PtxFunction): boolean {
  const [result, ...others] = operation.results;
  const [low, high] = result?.range ?? [0, 0];
  if (operation.effects.length > 0 || others.length > 0 || high - low !== 1) return false;
  const stored = fn.statements.find(({ opcode }) => opcode.startsWith("st.param"))?.tokens.at(-1);
  const moved = fn.statements.find(({ opcode, tokens }) => opcode.startsWith("mov.") && tokens[1] === stored);
  const value = moved?.tokens.at(-1) ?? stored;
  return value === String(low) && fn.statements.every((statement) => isPlumbing(statement, fn));
}
