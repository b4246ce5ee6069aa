/** An instruction. Directives, labels and the braces of scopes are left out. */
export interface Statement {
  /** With its modifiers. */
  opcode: string;
  /** The guard, the opcode, and each word and sign of the operands. */
  tokens: readonly string[];
}

/** A proof keeps thousands of these, so each is only text until `parseFunction` is asked for more. */
export interface PtxFunction {
  name: string;
  /** Its whole definition, without comments. */
  text: string;
}

export interface ParsedFunction extends PtxFunction {
  params: readonly string[];
  statements: readonly Statement[];
}

export interface PtxModule {
  version?: string;
  target?: string;
  functions: ReadonlyMap<string, PtxFunction>;
}

const TOKEN = /-?\d[\w.]*|[\w$%.][\w$.]*(?:::[\w$.]+)*|\S/g;
const COMMENT = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;
/** What follows `.func` or `.entry`: the result, if there is one, then the name and the parameters. */
const SIGNATURE = /\.(?:func|entry)\s*(?:\([^)]*\)\s*)?([\w$]*)\s*(?:\(([^)]*))?/;
/** In a list of parameters, a word that is no directive, such as `.b32`, and no size. */
const PARAMETER = /(?<![.\w$[])[A-Za-z_$][\w$]*/g;

/** Reads PTX as compilers write it: a definition starts at the start of a line. */
export function parsePtx(source: string): PtxModule {
  const text = withoutComments(source);
  const functions = new Map<string, PtxFunction>();
  const heads = /^(?:\.(?:visible|weak)[ \t]+)?\.(?:func|entry)\b[^;{]*([;{]?)/gm;
  for (let head = heads.exec(text); head; head = heads.exec(text)) {
    const isDefinition = head[1] === "{";
    if (!isDefinition) continue;
    const end = closingBrace(text, heads.lastIndex);
    const name = SIGNATURE.exec(head[0])?.[1] ?? "";
    functions.set(name, { name, text: `${text.slice(head.index, end + 1)}\n` });
    heads.lastIndex = end;
  }
  const directive = (name: string): string | undefined =>
    new RegExp(`^\\.${name}[ \\t]+([\\w.]+)`, "m").exec(text)?.[1];
  return { version: directive("version"), target: directive("target"), functions };
}

export function parseFunction({ name, text }: PtxFunction): ParsedFunction {
  const brace = text.indexOf("{");
  const params = SIGNATURE.exec(text.slice(0, brace))?.[2]?.match(PARAMETER) ?? [];
  const body = text.slice(brace + 1, text.endsWith("}\n") ? -2 : undefined);
  return { name, text, params, statements: parseStatements(body) };
}

export function withoutComments(source: string): string {
  return source.replace(COMMENT, "");
}

function closingBrace(text: string, from: number): number {
  const braces = /[{}]/g;
  braces.lastIndex = from;
  for (let depth = 1; braces.test(text); ) {
    depth += text[braces.lastIndex - 1] === "{" ? 1 : -1;
    if (depth === 0) return braces.lastIndex - 1;
  }
  return text.length;
}

export function parseStatements(body: string): Statement[] {
  const statements: Statement[] = [];
  // `.loc` is the one directive in a function that ends with its line, and not with a semicolon.
  const code = body.includes(".loc") ? body.replace(/^[ \t]*\.loc\b.*/gm, "") : body;
  for (const source of code.split(";")) {
    const tokens = withoutScopesAndLabels(tokenize(source));
    const opcode = tokens[guardLength(tokens)];
    if (opcode !== undefined && !opcode.startsWith(".")) statements.push({ opcode, tokens });
  }
  return statements;
}

function withoutScopesAndLabels(tokens: string[]): string[] {
  let start = 0;
  for (;;) {
    if (tokens[start + 1] === ":") start += 2;
    else if (tokens[start] === "{" || tokens[start] === "}") start += 1;
    else return start === 0 ? tokens : tokens.slice(start);
  }
}

/** The number of tokens in `@%p1` or `@!%p1`, if an instruction starts with one. */
export function guardLength(tokens: readonly string[]): number {
  if (tokens[0] !== "@") return 0;
  return tokens[1] === "!" ? 3 : 2;
}

/** Whether a statement loads a parameter, stores the result or returns. */
export function isCallingConvention({ opcode }: Statement): boolean {
  return opcode.startsWith("ld.param") || opcode.startsWith("st.param") || opcode === "ret";
}

export function tokenize(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

/** An instruction on one line, spaced as the PTX ISA spaces it. */
export function formatTokens(tokens: readonly string[]): string {
  return tokens.join(" ").replace(/ (?=[,|+\]})])|(?<=[|+[{(@!]) /g, "");
}

/** The value of an integer literal, or the bits of a floating-point one. */
export function literalValue(token: string): bigint | undefined {
  const literal = /^(-?)(\d+|0[xfd][\da-f]+|0b[01]+)U?$/i.exec(token);
  if (!literal) return undefined;
  const [, sign, digits = ""] = literal;
  const value = BigInt(digits.replace(/^0[fd]/i, "0x"));
  return sign ? -value : value;
}
