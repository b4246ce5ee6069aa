// Reads the statements of a file, a namespace or a class, and notes the tables and the names that they declare.
import { MAX_NESTING } from "../../../core/structure-limits.js";
import { readConstant, readFormula } from "./constants.js";
import { type Declarator, declaratorsOf, signatureOf } from "./declarators.js";
import { readEnum } from "./enums.js";
import { dataMember, typeOfDeclarator, unknownMember, virtualMethod } from "./members.js";
import { addTable, type Body, type Owner, readAnonymous, readRecord } from "./records.js";
import { type Meaning, type Scope, typeKey } from "./scope.js";
import { layoutIn, type Statement, statementsIn, type TypeHead } from "./statements.js";
import { scopeOpenedBy } from "./text.js";
import {
  closerOf,
  groupsOf,
  headOf,
  looksLikeAttribute,
  looksLikeMacro,
  spanOf,
  spell,
  type Token,
  ungrouped,
  withoutAttributes,
} from "./tokens.js";

const SPECIFIER = /^(typedef|static|const|constexpr|using|friend|static_assert|_Static_assert|namespace)$/;

export function readStatements(tokens: readonly Token[], scope: Scope, owner?: Owner, depth = 0): void {
  if (depth > MAX_NESTING)
    throw scope.world.effort.refusal(`the file's declarations nest deeper than the limit of ${MAX_NESTING} levels`);
  for (const statement of statementsIn(tokens)) {
    const { tokens: own, open, head, isUnknown } = statement;
    const namespace = open && !head && !owner ? scopeOpenedBy(spell(own.slice(0, open))) : undefined;
    if (isUnknown && isConstructor(own, scope)) continue;
    if (isUnknown) {
      if (!looksLikeAttribute(own[0]) || own.at(-1)?.text === ";") owner?.parts.push(unknownMember(own));
    } else if (head) readType(statement, head, scope, owner, depth + 1);
    else if (namespace === undefined) readPlain(statement, scope, owner);
    else {
      // A macro may open a namespace that another closes. The declarations after this one cannot know of that.
      const names = closerOf(own, open ?? 0) < own.length ? namespace.split("::").slice(0, -1) : [];
      const inner = names.slice(0, MAX_NESTING).reduce((outer, name) => outer.enter(name), scope);
      readStatements(own.slice((open ?? 0) + 1, closerOf(own, open ?? 0)), inner, undefined, depth + 1);
    }
  }
}

/** A statement that defines no type. */
function readPlain({ tokens: statement, parameters, open }: Statement, scope: Scope, owner?: Owner): void {
  let tokens = statement.at(-1)?.text === ";" ? statement.slice(0, -1) : statement;
  // The brackets in `typedef uint64_t (Handle);` make no function.
  if (
    tokens[0]?.text === "typedef" &&
    tokens.at(-3)?.text === "(" &&
    /^typedef (\w+|[\w ]+\*)\(\w+\)$/.test(spell(tokens))
  )
    tokens = tokens.filter(({ text }) => text !== "(" && text !== ")");
  const plain = withoutAttributes(tokens);
  const texts = groupsOf(plain).map(headOf);
  // In C, `friend` and its like may be a member's name.
  const said = texts.filter((text, at) => SPECIFIER.test(text) && /^[\w~(]|^::/.test(texts[at + 1] ?? ""));
  if (texts[0] === "using" && texts[2] === "=") {
    const [declarator] = declaratorsOf([...plain.slice(3), plain[1] as Token]);
    if (declarator && !parameters) declareTypedef(declarator, scope);
  }
  if (said.some((word) => !/^(typedef|static|const|constexpr)$/.test(word)) || plain.length === 0) return;
  const signature = signatureOf(plain);
  if (signature) {
    const method = virtualMethod(signature, statement);
    const isBare = signature.returns.length === 0 && signature.name.length === 1;
    const isUse = isBare && !isConstructor(plain, scope) && open === undefined;
    if (method) owner?.methods.push(method);
    else if (isUse) owner?.parts.push(unknownMember(statement));
    else readFormula(signature, parameters !== undefined, scope);
    if (!owner && open && looksLikeMacro(signature.name[0]) && signature.after.length === 1 && tokens !== statement)
      leaveOut(statement, spell(statement.slice(0, open)), "declared by a macro that is not known", scope);
    return;
  }
  if (
    parameters ||
    (texts.length <= 2 && /^(struct|class|union|enum)$/.test(texts[0] ?? "")) ||
    (texts[0] === "enum" && /^enum( class| struct)? \w+ :|^enum (class|struct) /.test(texts.join(" ")))
  )
    return;
  for (const declarator of declaratorsOf(tokens)) {
    if (said.includes("typedef")) declareTypedef(declarator, scope);
    else if (owner && !said.includes("static"))
      owner.parts.push(
        declarator.name || declarator.width ? dataMember(declarator, statement, scope) : unknownMember(statement),
      );
    else if (said.includes("const") || said.includes("constexpr")) {
      const row = readConstant(declarator, statement, scope);
      const names = [owner ? `${owner.names[0]}::${row?.name}` : (row?.name ?? "")];
      if (row) scope.declared.tables.push({ kind: "constants", names, path: owner?.path ?? scope.path, rows: [row] });
    }
  }
}

function isConstructor([first]: readonly Token[], { path }: Scope): boolean {
  return first?.text === path.at(-1)?.split("::").at(-1);
}

function declareTypedef(declarator: Declarator, scope: Scope, defined?: Meaning): void {
  const name = declarator.name?.text;
  const meaning = { ...typeOfDeclarator(declarator, scope, defined), isBuiltIn: false };
  if (name && meaning.sameAs !== name) scope.declare(typeKey(name), meaning);
}

/** The definition of an enum, struct, class or union, with what is declared after its closing brace. */
function readType(
  { tokens, open = 0, parameters = [] }: Statement,
  written: TypeHead,
  scope: Scope,
  owner: Owner | undefined,
  depth: number,
): void {
  const close = closerOf(tokens, open);
  if (written.isSpecialization) return;
  if (close === tokens.length) {
    leaveOut(tokens, spell(tokens.slice(0, open)), "closed by a macro or in another branch", scope);
    return;
  }
  const body: Body = {
    tokens: tokens.slice(open + 1, close),
    read: (inner, own) => readStatements(body.tokens, inner, own, depth),
  };
  const after = groupsOf(tokens.slice(close + 1).filter(({ text }) => text !== ";"));
  const isTypedef = written.before.some(({ text }) => text === "typedef");
  const start = startOfDeclarators(after, isTypedef);
  const layout = layoutIn(start > 0 ? [ungrouped(after.slice(0, start))] : []);
  const head = {
    ...written,
    packing: written.packing ?? layout.packing,
    alignment: written.alignment ?? layout.alignment,
  };
  const type: Token[] = [head.keyword, head.tag ?? "{}"].map((text) => ({
    kind: text === "{}" ? "number" : "word",
    text,
    start: 0,
    end: 0,
  }));
  const declarators = start < after.length ? declaratorsOf(ungrouped(after.slice(start)), type) : [];
  const first = declarators[0]?.isPointer || declarators[0]?.lengths.length ? undefined : declarators[0]?.name?.text;
  const names = [isTypedef ? first : undefined, head.tag].filter((name) => name !== undefined);
  const member = declarators[0]?.name?.text;
  if (names.length === 0 && head.keyword !== "enum" && member && (owner || isTypedef))
    names.push(owner ? `${owner.names[0]}::${member}` : member);

  let meaning: Meaning = {};
  if (head.keyword === "enum") {
    const found = readEnum({ ...head, tag: head.tag ?? names[0] }, body.tokens, scope);
    addTable(scope, "enum", names.length > 0 ? names : [`{${found.rows[0]?.name}}`], scope.path, found.rows);
    meaning = found.meaning;
  } else if (names.length > 0) meaning = readRecord(head, names, parameters, scope, body);
  else if (owner) readAnonymous(head, tokens, scope, owner, body);
  if (head.tag) scope.declare(typeKey(head.tag), meaning);
  for (const declarator of declarators) {
    const own = { ...declarator, type: declarator.type.filter(({ text }) => text !== "{}") };
    if (isTypedef) declareTypedef(own, scope, meaning);
    else if (!head.before.some(({ text }) => text === "static"))
      owner?.parts.push(dataMember(own, tokens, scope, meaning));
  }
}

/** Passes the attributes after a closing brace, such as `__attribute__((packed))` or `PACKED`. */
function startOfDeclarators(after: readonly Token[][], isTypedef: boolean): number {
  let at = 0;
  for (; at < after.length; at++) {
    const [token, next] = [after[at]?.[0], after[at + 1]?.[0]];
    const isMacro =
      next?.text === "(" ||
      (next?.kind === "word" && !looksLikeMacro(next)) ||
      (looksLikeAttribute(token) && (next ? next.kind === "word" : !isTypedef && /^__|PACKED/.test(token?.text ?? "")));
    if (token?.text !== "[" && !(isMacro && (looksLikeMacro(token) || token?.text === "alignas"))) break;
    if (next?.text === "(") at++;
  }
  return at;
}

function leaveOut(statement: Token[], name: string, unguarded: string, scope: Scope): void {
  addTable(scope, "struct", [name], scope.path, [
    { name, unguarded, place: { span: spanOf(statement), id: { kind: "implied" } } },
  ]);
}
