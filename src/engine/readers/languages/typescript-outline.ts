import { loadJavaScript } from "../../../core/libraries.js";
import { outline, type Piece, tokensOf } from "./outline.js";

/** A slash starts a regular expression where no operand stands before it. */
const REGEXP_START =
  /\/(?<=(?:[(,=:[&|?;{]|=>|\*\/|[^\w)\]]!|[^+]\+|[^.\w](?:return|case|typeof))\s*\/|\n[ \t]*\/(?![ >]))/;
const tokens = tokensOf({
  comment: [/\/\/.*|^#!.*/, /\/\*[\s\S]*?\*\//],
  string: [
    /"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?/,
    /'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'?/,
    new RegExp(REGEXP_START.source + /(?!\*)(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\]?)*\/?/.source),
  ],
  open: [/\/\*|`/],
});

export function outlineTypeScript(text: string, path: string): Piece {
  return outline(text, path, { tokens, endOf: templateEnd }, /\.tsx$/i.test(path) ? withoutProse(text) : text);
}

/** A template may hold code, and that code more templates. */
function templateEnd(text: string, start: number): number | undefined {
  const [open, inTemplate] = [[text[start]], /\\[\s\S]|`|\$\{/g];
  for (let at = start + 1; open[0] === "`"; ) {
    const next = open.at(-1) === "`" ? inTemplate : tokens;
    next.lastIndex = at;
    const token = next.exec(text)?.[0];
    if (token === undefined || token === "/*") break;
    at = next.lastIndex;
    if (token === "}" || (token === "`" && next === inTemplate)) open.pop();
    else if (["`", "{", "${"].includes(token)) open.push(token);
    if (open.length === 0) return at;
  }
  return undefined;
}

/** Between JSX's tags, quotes and brackets mean nothing, and only the grammar can tell where that is. */
function withoutProse(text: string): string {
  let plain = "";
  const cursor = loadJavaScript().parser.configure({ dialect: "ts jsx" }).parse(text).cursor();
  while (cursor.next())
    if (cursor.name === "JSXText")
      plain += text.slice(plain.length, cursor.from) + text.slice(cursor.from, cursor.to).replace(/[()[\]"'`/]/g, "_");
  return plain + text.slice(plain.length);
}
