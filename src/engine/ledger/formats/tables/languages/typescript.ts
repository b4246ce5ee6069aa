import { loadJavaScript } from "../../../../../core/libraries.js";
import { once } from "../../../../../core/memo.js";
import type { TableReader } from "../reading.js";
import { after, constant, type Found, type Held, member, settle, unread } from "./found.js";
import { outline, type Piece, shape, tokensOf } from "./outline.js";
import { calculate, type Expression, evaluate, integer, OTHER, parseValue, type Value } from "./values.js";

const grammar = once(() => loadJavaScript().parser.configure({ dialect: "ts", strict: true }));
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

/** After a `;`; or before a word that starts a line or follows a `}`, unless the statement plainly goes on. */
const END =
  /(?<=;)|(?<=[\w$\x80-\uffff")\]}>!])(?=(?:[ \t]*\n|(?<=\}))\s*(?!(?:as|satisfies|extends|implements)\b)[\w$@#\x80-\uffff])(?<!\b(?:export|enum|(?<!\bas\s+)const))/g;
const ENUM = shape(/\benum\s+(?<name>NAME)\s*(?<body>\{ *\})?/);
const SCOPE = shape(
  /(?:^|\s)(?:(?:namespace|module)\s+(?<name>[\w$."]+)\s*|global\s*|class\s+(?<owner>NAME)\b[^{]*)(?<body>\{ *\})$/,
);
const VARIABLES = shape(
  /^(?<head>(?:(?:export|declare|public|private|protected)\s+)*(?:const|let|var|static\s+readonly))\s(?<list>[^;]*)/,
);
const VARIABLE = shape(/^(?<name>NAME)\s*(?::(?<type>[^=]*))?(?:=(?<value>.+))?$/);
const OBJECT = shape(/^(?<object>\{ *\}|Object\.freeze\( *\))(?<fixed>\s*as\s+const\b)?(?:\s*satisfies\b.*)?$/);
const MEMBER = shape(/^(?<name>NAME|"_*"|\[ *\])\s*(?:=(?<value>.+))?$/);
const PROPERTY = shape(/^(?<name>NAME|"_*"|\[ *\])\s*(?::(?<value>.+))?$/);

interface Scope {
  /** `A.B.` inside `namespace A.B`. */
  prefix: string;
  depth: number;
  isAmbient: boolean;
}

export const typeScriptReader: TableReader = {
  read(text, path) {
    const whole = outline(text, path, { tokens, endOf: templateEnd }, /\.tsx$/i.test(path) ? withoutProse(text) : text);
    const scope = { prefix: "", depth: 0, isAmbient: /\.d\.[cm]?ts$/.test(path) };
    return settle(new TypeScriptFile().statements(whole, scope), text);
  },
};

class TypeScriptFile {
  /** By their full names. */
  private readonly values = new Map<string, Value>();

  statements(body: Piece, scope: Scope): Found[] {
    return body.split(END).flatMap((statement) => {
      const isAmbient = scope.isAmbient || /^(export\s+)?declare\b/.test(statement.flat);
      const { head, list } = statement.match(VARIABLES) ?? {};
      if (head && list)
        return list.split().flatMap((one, _, all) => this.variable(one, all[1] ? one : statement, head.code, scope));
      const { name, body: members } = statement.match(ENUM) ?? {};
      if (name && !members) throw statement.malformed("this enum has no body");
      const isCounted = !isAmbient || /\bconst\s+enum\b/.test(statement.flat);
      if (name && members) return this.members(scope.prefix + name.text, members.inside, isCounted);
      const inner = statement.match(SCOPE);
      const named = inner?.name ?? inner?.owner;
      const prefix = named ? `${scope.prefix}${unquoted(named)}.` : scope.prefix;
      return inner?.body
        ? this.statements(inner.body.inside, { prefix, depth: statement.deeper(scope.depth), isAmbient })
        : [];
    });
  }

  /** In a `declare enum`, a member with no `=` has whatever value the real enum gives it. */
  private members(table: string, body: Piece, isCounted: boolean): Found[] {
    let [base, steps]: [Held, number] = [isCounted ? 0n : "its first value", -1];
    return body.split().map((own) => {
      const { name, value } = own.match(MEMBER) ?? {};
      const expression = value && parseValue(value, grammar);
      if (!name || expression?.kind === "malformed") return unread(table, own, { flaw: "is not a member" });
      const written = expression && this.valueOf(expression, `${table}.`);
      [base, steps] = value ? [written?.n ?? value.spelt, 0] : [base, steps + 1];
      const id = after(isCounted || value ? base : String(base), steps);
      this.values.set(`${table}.${unquoted(name)}`, written ?? (typeof id === "bigint" ? { n: id } : {}));
      return member(table, unquoted(name), own, value, id);
    });
  }

  private variable(declarator: Piece, own: Piece, head: string, scope: Scope): Found[] {
    const { name, type, value = type } = declarator.match(VARIABLE) ?? {};
    if (!name && /^\w+\s*=$/.test(declarator.flat)) throw own.malformed("this constant has no value");
    if (!name || !value) return [];
    const [path, isConstant] = [scope.prefix + name.text, !/(let|var)$/.test(head)];
    this.values.set(path, {});
    if (!isConstant) return [];
    // Where a class's member says `A`, it does not mean the class's own.
    const prefix = /readonly$/.test(head) ? scope.prefix.replace(/[^.]*\.$/, "") : scope.prefix;
    if (value.match(OBJECT)) return this.properties(path, value, value === type, { ...scope, prefix });
    const known = this.plainValue(value, prefix);
    this.values.set(path, known);
    const isMeant = /export|static/.test(head) || /^_*[A-Z]/.test(name.text) || scope.isAmbient;
    return isMeant ? constant(scope.prefix, name.text, own, value, known) : [];
  }

  /** An object of numbers is an enum if it cannot change. */
  private properties(table: string, whole: Piece, isFixedOutside: boolean, scope: Scope): Found[] {
    const { object, fixed } = whole.match(OBJECT) ?? {};
    const inner = { ...scope, depth: whole.deeper(scope.depth) };
    if (!object) return [];
    if (object.flat[0] !== "{") return this.properties(table, object.inside, true, inner);
    const isFixed = isFixedOutside || fixed !== undefined;
    let isMixed = false;
    const found = object.inside.split(/[,;]|\breadonly\s(?=\s*[\w"])/g).flatMap((own) => {
      const { name, value = name } = own.match(PROPERTY) ?? {};
      if (!name || !value)
        return own.flat.startsWith("...") ? unread(table, own, { unguarded: "another object's members" }) : [];
      const path = `${table}.${unquoted(name)}`;
      if (value.match(OBJECT)) return isFixed ? this.properties(path, value, true, inner) : [];
      const known = this.plainValue(value, scope.prefix);
      isMixed ||= Boolean(known.isOther);
      if (isFixed) this.values.set(path, known);
      if (known.isOther) return [];
      const item = member(table, unquoted(name), own, value, known.n ?? value.spelt);
      return value === name && item.place
        ? { ...item, place: { ...item.place, id: { kind: "implied" as const } } }
        : item;
    });
    const own = found.filter((item) => item.table === table);
    if (own.every(({ id }) => id === undefined)) return found.filter((item) => item.table !== table);
    const unguarded = isFixed ? "in an object that holds more than numbers" : "in an object that is not `as const`";
    if (isMixed || !isFixed) for (const item of own) item.unguarded = unguarded;
    return found;
  }

  /** A function is not worth parsing. */
  private plainValue(value: Piece, prefix: string): Value {
    return /=>|^(function|class|new|async)\b|^\[/.test(value.flat)
      ? OTHER
      : this.valueOf(parseValue(value, grammar), prefix);
  }

  private valueOf(expression: Expression, prefix: string): Value {
    return evaluate(expression, {
      literal: ({ text }) =>
        /^\d\w*n$/.test(text)
          ? { ...integer(text.slice(0, -1)), type: "bigint" }
          : double(Number(text.replaceAll("_", ""))),
      name: ({ text }) => (/^(true|false|null|undefined)$/.test(text) ? OTHER : this.lookUp(text, prefix)),
      operator: operate,
    });
  }

  /** From the innermost scope outwards. */
  private lookUp(written: string, prefix: string): Value {
    const name = written.replace(/\[.(.*?).\]/g, ".$1");
    const outer = [...prefix.matchAll(/^|(?<=\.)/g)].map(({ index }) => prefix.slice(0, index)).reverse();
    return outer.map((scope) => this.values.get(scope + name)).find(Boolean) ?? {};
  }
}

const double = (value: number): Value => (Number.isInteger(value) ? { n: BigInt(value) } : OTHER);

/** A number is a double, and has 32 bits where its bits are worked on. */
function operate({ text, parts }: Expression, operands: Value[]): Value {
  const [left = {}, right] = operands;
  if (text === "as" || text === "satisfies") return left;
  // The grammar takes `a ** b ** c` from the left, and the language from the right.
  if (text === "**" && parts[0]?.text === "**") return {};
  if (left.type === "bigint" || operands.some(({ n }) => n === undefined))
    return { ...calculate(text, operands), type: left.type };
  if (text === "/") return double(Number(left.n) / Number(right?.n));
  if (text === "**") return double(Number(left.n) ** Number(right?.n));
  const isBitwise = /^([&|^~]|<<|>>>?)$/.test(text);
  const toBits = ({ n = 0n }: Value, at: number): Value => ({
    n: at === 1 && /[<>]/.test(text) ? n & 31n : (text === ">>>" ? BigInt.asUintN : BigInt.asIntN)(32, n),
  });
  const { n } = calculate(text.replace(">>>", ">>"), isBitwise ? operands.map(toBits) : operands);
  return n === undefined ? {} : isBitwise ? toBits({ n }, 0) : double(Number(n));
}

const unquoted = ({ spelt }: Piece): string => spelt.replace(/^\[?["'`](.*)["'`]\]?$/s, "$1");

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
