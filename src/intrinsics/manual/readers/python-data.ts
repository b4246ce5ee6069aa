import { parser } from "@lezer/python";
import { InvalidInput } from "../../../core/errors.js";
import { MAX_NESTING } from "../../../core/structure-limits.js";
import { lineAt } from "../../../core/text.js";

type Node = ReturnType<typeof parser.parse>["topNode"];

/** A Python literal, with the offsets at which it stands. */
export type Literal = { from: number; to: number } & (
  | { kind: "scalar"; value: string | number }
  | { kind: "list"; items: Literal[] }
  | { kind: "dict"; pairs: [Literal, Literal][] }
);

const PUNCTUATION = new Set(["Comment", "{", "}", "[", "]", "(", ")", ",", ":"]);

/** The literal that a Python file assigns to a variable. The file is parsed and never run. */
export function readPythonData(text: string, path: string, variable: string): Literal | undefined {
  const refuse = (offset: number, message: string, help: string): InvalidInput =>
    new InvalidInput({ path, line: lineAt(text, offset), message, help });

  const read = (node: Node, depth: number): Literal => {
    const { from, to, name } = node;
    if (depth > MAX_NESTING)
      throw refuse(from, `values are nested more than ${MAX_NESTING} deep`, "check that this is the right file");
    const source = name === "String" || name === "Number" ? text.slice(from, to) : "";
    if (/^\d+$/.test(source)) return { kind: "scalar", value: Number(source), from, to };
    if (/^("[^"\\]*"|'[^'\\]*')$/.test(source)) return { kind: "scalar", value: source.slice(1, -1), from, to };
    if (!/^(Array|Tuple|Dictionary)Expression$/.test(name)) {
      throw refuse(
        from,
        "this is not a plain string, a whole number, a list or a dictionary",
        "write the value out: the file is read, and never run",
      );
    }
    const items: Literal[] = [];
    for (let child = node.firstChild; child; child = child.nextSibling) {
      if (!PUNCTUATION.has(child.name)) items.push(read(child, depth + 1));
    }
    if (name !== "DictionaryExpression") return { kind: "list", items, from, to };
    const pairs = items.flatMap((value, n): [Literal, Literal][] =>
      n % 2 === 1 ? [[items[n - 1] as Literal, value]] : [],
    );
    return { kind: "dict", pairs, from, to };
  };

  let script: Node;
  try {
    script = parser.configure({ strict: true }).parse(text).topNode;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const offset = Number(error.message.match(/\d+/)?.[0] ?? 0);
    const cut = offset >= text.trimEnd().length ? "; the file may be truncated" : "";
    throw refuse(offset, `invalid Python${cut}`, "correct the syntax on this line");
  }
  const assignment = script
    .getChildren("AssignStatement")
    .findLast(({ firstChild: target }) => target && text.slice(target.from, target.to) === variable);
  return assignment?.lastChild ? read(assignment.lastChild, 0) : undefined;
}
