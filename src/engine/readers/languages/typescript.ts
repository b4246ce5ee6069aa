import {
  after,
  constant,
  type Found,
  type Held,
  implied,
  languageReader,
  member,
  overlooked,
  settle,
  unread,
} from "./found.js";
import { type Piece, shape } from "./outline.js";
import { outlineTypeScript } from "./typescript-outline.js";
import { typeScriptValue } from "./typescript-values.js";
import type { Value } from "./values.js";

/** After a `;`; or before a word that starts a line or follows a `}`, unless the statement plainly goes on. */
const END =
  /(?<=;)|(?<=[\w$\x80-\uffff")\]}>!])(?=(?:[ \t]*\n|(?<=\}))\s*(?!(?:as|satisfies|extends|implements)\b)[\w$@#\x80-\uffff])(?<!\b(?:export|enum|(?<!\bas\s+)const))/g;
const ENUM = shape(/\benum\s+(?<name>NAME)\s*(?<body>\{ *\})?/);
const SCOPE = shape(
  /(?:^|\s)(?:(?:namespace|module)\s+(?<name>[\w$."]+)\s*|global\s*|class\s+(?<owner>NAME)\b[^{]{0,999})(?<body>\{ *\})$/,
);
const VARIABLES = shape(
  /^(?<head>(?:(?:export|declare|public|private|protected)\s+)*(?:const(?!\s+enum\b)|let|var|static\s+readonly))\s(?<list>[^;]*)/,
);
const VARIABLE = shape(/^(?<name>NAME)\s*(?::(?<type>[^=]*))?(?:=(?<value>.+))?$/);
const OBJECT = shape(/^(?<object>\{ *\}|Object\.freeze\( *\))(?<fixed>\s*as\s+const\b)?(?:\s*satisfies\b.*)?$/);
const MEMBER = shape(/^(?<name>NAME|"_*"|\[ *\])\s*(?:=(?<value>.+))?$/);
const PROPERTY = shape(/^(?<name>NAME|"_*"|\[ *\])\s*(?::(?<value>.+))?$/);
const DECLARED = shape(
  /^(?:(?:export|default|declare|public|private|protected|static|readonly|override|const|let|var|type|interface)\s+)*(@?NAME)/,
);
/** A function, a method, or a statement with a block. */
const CODE = /\bfunction\b|=>|\)\s*(:[^={]*)?\{ *\}$/;

interface Scope {
  /** `A.B.` inside `namespace A.B`. */
  prefix: string;
  depth: number;
  isAmbient: boolean;
}

export const typeScriptReader = languageReader((text, path) => {
  const scope = { prefix: "", depth: 0, isAmbient: /\.d\.[cm]?ts$/.test(path) };
  return settle(new TypeScriptFile().statements(outlineTypeScript(text, path), scope), text);
});

class TypeScriptFile {
  /** By their full names. */
  private readonly values = new Map<string, Value>();

  statements(body: Piece, scope: Scope): Found[] {
    return body.split(END).flatMap((statement) => {
      const found = this.statement(statement, scope);
      const name = DECLARED.exec(statement.flat)?.[1];
      const isCode = CODE.test(statement.flat) || SCOPE.test(statement.flat);
      return found.length > 0 || isCode || !name ? found : overlooked(scope.prefix + name, statement);
    });
  }

  private statement(statement: Piece, scope: Scope): Found[] {
    const isAmbient = scope.isAmbient || /^(export\s+)?declare\b/.test(statement.flat);
    const { head, list } = statement.match(VARIABLES) ?? {};
    if (head && list)
      return list
        .split(/,(?=\s*[\w$]+\s*[=:])/g)
        .flatMap((one, _, all) => this.variable(one, all[1] ? one : statement, head.code, scope));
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
  }

  /** In a `declare enum`, a member with no `=` has whatever value the real enum gives it. */
  private members(table: string, body: Piece, isCounted: boolean): Found[] {
    let [base, steps]: [Held, number] = [isCounted ? 0n : "its first value", -1];
    return body.split().map((own) => {
      const { name, value } = own.match(MEMBER) ?? {};
      const written = value && typeScriptValue(value, `${table}.`, this.values);
      if (!name || written?.isMalformed) return unread(table, own, { flaw: "is not a member" });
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
    const known = typeScriptValue(value, prefix, this.values);
    this.values.set(path, known);
    const isMeant = /export|static/.test(head) || /^_*[A-Z]/.test(name.text) || scope.isAmbient;
    const found = isMeant ? constant(scope.prefix, name.text, own, value, known) : [];
    // In `A: 5 = 5`, a merge cannot rewrite the value alone.
    return type && type !== value && /^-?\d/.test(type.text) ? found.map(implied) : found;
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
      const known = typeScriptValue(value, scope.prefix, this.values);
      isMixed ||= Boolean(known.isOther);
      if (isFixed) this.values.set(path, known);
      if (known.isOther) return [];
      const item = member(table, unquoted(name), own, value, known.n ?? value.spelt);
      return value === name ? implied(item) : item;
    });
    const own = found.filter((item) => item.table === table);
    if (own.every(({ id }) => id === undefined)) return found.filter((item) => item.table !== table);
    const unguarded = isFixed ? "in an object that holds more than numbers" : "in an object that is not `as const`";
    if (isMixed || !isFixed) for (const item of own) item.unguarded = unguarded;
    return found;
  }
}

const unquoted = ({ spelt }: Piece): string => spelt.replace(/^\[?["'`](.*)["'`]\]?$/s, "$1");
