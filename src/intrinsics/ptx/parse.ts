/** An instruction. Directives, labels and the braces of scopes are left out. */
export interface Statement {
  /** With its modifiers. */
  opcode: string;
  /** The guard, the opcode, and each word and sign of the operands. */
  tokens: readonly string[];
}

export interface PtxFunction {
  name: string;
  /** Its whole definition. */
  text: string;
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

/** Reads PTX as compilers write it: a definition starts at the start of a line. */
export function parsePtx(source: string): PtxModule {
  const text = withoutComments(source);
  const functions = new Map<string, PtxFunction>();
  const heads = /^(?:\.(?:visible|weak)[ \t]+)?\.(?:func|entry)\b([^;{]*)([;{]?)/gm;
  for (let head = heads.exec(text); head; head = heads.exec(text)) {
    if (head[2] !== "{") continue;
    const start = heads.lastIndex;
    const end = closingBrace(text, start);
    const [, name = "", params = ""] = /^\s*(?:\([^)]*\)\s*)?([\w$]*)\s*(?:\(([^)]*))?/.exec(head[1] ?? "") ?? [];
    let statements: Statement[] | undefined;
    functions.set(name, {
      name,
      text: `${text.slice(head.index, end + 1)}\n`,
      params: params.match(/(?<![.\w$[])[A-Za-z_$][\w$]*/g) ?? [],
      get statements() {
        statements ??= parseStatements(text.slice(start, end));
        return statements;
      },
    });
    heads.lastIndex = end;
  }
  const directive = (name: string): string | undefined =>
    new RegExp(`^\\.${name}[ \\t]+([\\w.]+)`, "m").exec(text)?.[1];
  return { version: directive("version"), target: directive("target"), functions };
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
  for (const source of body.replace(/^[ \t]*\.loc\b.*/gm, "").split(";")) {
    const all = tokenize(source);
    let start = 0;
    while (all[start] === "{" || all[start] === "}" || all[start + 1] === ":") start += all[start + 1] === ":" ? 2 : 1;
    const tokens = all.slice(start);
    const opcode = tokens[tokens[0] !== "@" ? 0 : tokens[1] === "!" ? 3 : 2];
    if (opcode !== undefined && !opcode.startsWith(".")) statements.push({ opcode, tokens });
  }
  return statements;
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
  const [, sign, digits] = /^(-?)(\d+|0[xfd][\da-f]+|0b[01]+)U?$/i.exec(token) ?? [];
  if (digits === undefined) return undefined;
  const value = BigInt(digits.replace(/^0[fd]/i, "0x"));
  return sign ? -value : value;
}
