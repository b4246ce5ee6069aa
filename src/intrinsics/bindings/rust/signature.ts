import { type Operand, type Operation, publicArgs, rustParameterType, rustResult } from "../../ptx/operation.js";
import { perShape } from "../../ptx/shape.js";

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
  return `${operandName(operand)}: ${rustParameterType(operand)}`;
}

const partsOf = perShape((shape) => {
  const args = publicArgs(shape);
  const generics = args.filter((arg) => arg.immediate).map((arg) => `const ${typedOperand(arg)}`);
  const params = args.filter((arg) => !arg.immediate).map(typedOperand);
  const result = rustResult(shape) === "()" ? "" : ` -> ${rustResult(shape)}`;
  return {
    generics: generics.length > 0 ? `<${generics.join(", ")}>` : "",
    uprightGenerics: generics.length > 0 && `<\n${generics.map((generic) => `    ${generic},\n`).join("")}>`,
    inline: `(${params.join(", ")})${result}`,
    upright:
      params.length > 0 && `(\n${params.map((param) => `    ${param},\n`).join("")})${result}${result ? "\n" : " "}`,
    plainResult: result.length <= " -> ()".length + MAX_TUPLE_WIDTH,
  };
});

function headOf(entry: Callable): string {
  return `pub ${entry.safety === null ? "" : "unsafe "}fn ${rustName(entry.id)}${partsOf(entry).generics}`;
}

/** Such as `pub unsafe fn ID<const N: u32>(a: u32) -> u32`, on one line. */
export function rustSignature(entry: Callable): string {
  return headOf(entry) + partsOf(entry).inline;
}

/** The signature as rustfmt lays it out before a `where` clause, with the space or line break that leads to that. */
export function formattedSignature(entry: Callable): string {
  const head = headOf(entry);
  const { generics, uprightGenerics, inline, upright, plainResult } = partsOf(entry);
  if (head.length + inline.length <= MAX_WIDTH && plainResult) return `${head}${inline}\n`;
  if (upright && plainResult) {
    if (!uprightGenerics || head.length <= MAX_WIDTH - "()".length) return head + upright;
    return head.slice(0, -generics.length) + uprightGenerics + upright;
  }
  // rustfmt has further layouts for no parameters or a long result. They are rare, and not worth imitating.
  return `#[rustfmt::skip]\n${head}${inline}\n`;
}

export function rustString(text: string): string {
  if (!/[^ !#-[\]-~]/.test(text)) return `"${text}"`;
  const escaped = text.replace(/["\\]|[^ -~]/gu, (found) =>
    found === '"' || found === "\\" ? `\\${found}` : `\\u{${found.codePointAt(0)?.toString(16)}}`,
  );
  return `"${escaped}"`;
}
