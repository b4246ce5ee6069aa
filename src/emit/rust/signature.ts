import { type Operand, type Operation, publicArgs, rustResult, rustType } from "../../ptx/operation.js";

const KEYWORDS = new Set(
  (
    "abstract as async await become box break const continue do dyn else enum extern false final fn for gen if impl " +
    "in let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof " +
    "unsafe unsized use virtual where while yield"
  ).split(" "),
);

/** rustfmt's defaults. */
const MAX_WIDTH = 100;
const MAX_TUPLE_WIDTH = 60;

type Callable = Operation & { safety: string | null };

export function rustName(name: string): string {
  // These three cannot be raw identifiers.
  if (name === "self" || name === "super" || name === "crate") return `${name}_`;
  return KEYWORDS.has(name) ? `r#${name}` : name;
}

/** An immediate is a const generic. */
export function operandName({ name, immediate }: Operand): string {
  return immediate ? name.toUpperCase() : rustName(name);
}

export function typedOperand(operand: Operand): string {
  return `${operandName(operand)}: ${rustType(operand.type)}`;
}

function partsOf(entry: Callable): { head: string; params: string[]; result: string } {
  const args = publicArgs(entry);
  const generics = args.filter((arg) => arg.immediate).map((arg) => `const ${typedOperand(arg)}`);
  const result = rustResult(entry);
  const name = `${rustName(entry.id)}${generics.length > 0 ? `<${generics.join(", ")}>` : ""}`;
  return {
    head: `pub ${entry.safety === null ? "" : "unsafe "}fn ${name}`,
    params: args.filter((arg) => !arg.immediate).map(typedOperand),
    result: result === "()" ? "" : ` -> ${result}`,
  };
}

/** Such as `pub unsafe fn ID<const N: u32>(a: u32) -> u32`, on one line. */
export function rustSignature(entry: Callable): string {
  const { head, params, result } = partsOf(entry);
  return `${head}(${params.join(", ")})${result}`;
}

/** The signature as rustfmt lays it out before a `where` clause, with the space or line break that leads to that. */
export function formattedSignature(entry: Callable): string {
  const { head, params, result } = partsOf(entry);
  const line = `${head}(${params.join(", ")})${result}`;
  const plainResult = result.length <= " -> ()".length + MAX_TUPLE_WIDTH;
  if (line.length <= MAX_WIDTH && plainResult) return `${line}\n`;
  // rustfmt has further layouts for a long head or result. They are rare, and not worth imitating.
  if (params.length === 0 || head.length > MAX_WIDTH - 4 || !plainResult) return `#[rustfmt::skip]\n${line}\n`;
  return `${head}(\n${params.map((param) => `    ${param},\n`).join("")})${result}${result ? "\n" : " "}`;
}

export function rustString(text: string): string {
  const escaped = text.replace(/["\\]|[^ -~]/gu, (found) =>
    found === '"' || found === "\\" ? `\\${found}` : `\\u{${found.codePointAt(0)?.toString(16)}}`,
  );
  return `"${escaped}"`;
}
