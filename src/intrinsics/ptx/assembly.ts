import { type Operand, type Operation, publicArgs, writtenOperands } from "./operation.js";
import { withoutComments } from "./parse.js";
import { REFERENCE } from "./template.js";

/** An operation as inline assembly, in terms that hold for every language. */
export interface InlineAssembly {
  /** The text, with `$name` for each operand. */
  template: string;
  /** The results, then the arguments that are both read and written. */
  outputs: readonly Operand[];
  /** The arguments that are only read, without the fixed ones. */
  inputs: readonly Operand[];
  /** The outputs that may be written before an input is read, and so must not share a register with one. */
  earlyClobbers: readonly Operand[];
  /** No access to memory may be moved across it, or dropped for being overwritten after it. */
  clobbersMemory: boolean;
}

const LABEL = /(?:^|[;{}])\s*[\w$%]+\s*:(?!:)/;
const DECLARATION = /(?:^|[;{}:])\s*\.[a-z]/;
/** The names that compilers give to their own registers, without the number. */
const COMPILER_REGISTER = /(%(?:r|rd|rs|rq|p|f|fd|h|hh))(\d*)\b/g;

export function inlineAssembly(operation: Operation): InlineAssembly {
  const { effects } = operation;
  const template = assemblyTemplate(operation);
  const outputs = writtenOperands(operation);
  const inputs = publicArgs(operation).filter((arg) => !arg.inout);
  return {
    template,
    outputs,
    inputs,
    earlyClobbers: writtenEarly(template, outputs, publicArgs(operation)),
    clobbersMemory: effects.includes("reads") || effects.includes("writes") || isSeenFromOutside(operation),
  };
}

/**
 * Whether it is there only to end the thread or to signal to something else, such as a debugger or another grid.
 * It touches no memory itself, but whoever sees it happen may then look at what the thread has stored.
 */
export function isSeenFromOutside(operation: Operation): boolean {
  const { effects } = operation;
  return effects.includes("noreturn") || (effects.includes("volatile") && writtenOperands(operation).length === 0);
}

/** The template of an operation's inline assembly, with its semicolons, and with a scope for any names of its own. */
export function assemblyTemplate({ asm, ptx }: Pick<Operation, "asm" | "ptx">): string {
  if (asm === undefined && ptx.length === 1) return `${ptx[0]};`;
  const text = terminated((asm ?? ptx.join("; ")).trim());
  const code = withoutComments(text);
  if (!LABEL.test(code) && !DECLARATION.test(code)) return text;
  const renamed = withoutCompilerRegisters(text);
  return isOneBlock(code) ? renamed : `{ ${renamed} }`;
}

/** Whether its instructions may run in another order than they are written in. */
export function mayBranch({ asm, ptx }: Pick<Operation, "asm" | "ptx">): boolean {
  return (asm !== undefined || ptx.length > 1) && LABEL.test(withoutComments(asm ?? ptx.join(";")));
}

/** Whatever follows the text must start a new statement, outside any comment. */
function terminated(text: string): string {
  const closed = /\/\/.*$/.test(text) ? `${text}\n` : text;
  return /[;:][\s}]*$/.test(withoutComments(text)) ? closed : `${closed};`;
}

function isOneBlock(code: string): boolean {
  let depth = 0;
  for (const { 0: brace, index } of code.matchAll(/[{}]/g)) {
    depth += brace === "{" ? 1 : -1;
    if (depth === 0) return code.trimStart().startsWith("{") && code.slice(index + 1).trim() === "";
  }
  return false;
}

/** An entry's own `%r1` would hide the compiler's, which may be the very register that holds an operand. */
function withoutCompilerRegisters(text: string): string {
  return text.replace(COMPILER_REGISTER, "$1_own$2");
}

function writtenEarly(template: string, outputs: readonly Operand[], args: readonly Operand[]): Operand[] {
  const code = withoutComments(template);
  const statements = code.split(";").map((text) => [...text.matchAll(REFERENCE)].map(([, name]) => name));
  const mayLoop = LABEL.test(code);
  return outputs.filter((output) => {
    const others = args.filter((arg) => arg !== output && !arg.immediate);
    const firstWrite = statements.findIndex((names) => names.includes(output.name));
    const lastRead = statements.findLastIndex((names) => others.some(({ name }) => names.includes(name)));
    return lastRead !== -1 && (mayLoop || firstWrite < lastRead);
  });
}
