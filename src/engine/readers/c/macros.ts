import { byCopiedText, once } from "../../../core/memo.js";
import type { Span } from "../layout.js";
import type { Effort } from "./effort.js";
import { closerOf, spell, splitAtCommas, type Token, tokenize } from "./tokens.js";

export interface Macro {
  name: string;
  /** Absent for a macro that is used with no brackets. */
  parameters?: string[];
  isVariadic: boolean;
  /** Its spans count from the start of the directive. */
  body: Token[];
}

/** Takes a whole `#define`. */
export const macroOf = byCopiedText((directive): Macro => {
  const [, , name, ...rest] = tokenize(directive);
  const close = rest[0]?.text === "(" && rest[0].start === name?.end ? closerOf(rest, 0) : -1;
  const written = close === -1 ? undefined : splitAtCommas(rest.slice(1, close)).map(spell);
  return {
    name: name?.text ?? "",
    parameters: written?.map((text) => (text === "..." ? "__VA_ARGS__" : text.replace("...", ""))),
    isVariadic: rest[close - 1]?.text === "...",
    body: rest.slice(close + 1),
  };
});

/** What the compiler and the system's headers define, which are never in the repository. */
export const standardMacros = once((): ReadonlyMap<string, Macro> => {
  const widths = { INT8: 8, INT16: 16, INT32: 32, INT64: 64, INT: 32, LONG: 64, LLONG: 64, SHRT: 16 };
  const limits = Object.entries(widths).flatMap(([type, bits]) => {
    const long = bits === 64 ? "L" : "";
    const unsigned = bits < 32 ? "" : `U${long}`;
    return [
      `${type}_MAX ${2n ** BigInt(bits - 1) - 1n}`,
      `${type}_MIN (-${type}_MAX - 1)`,
      `U${type}_MAX ${2n ** BigInt(bits) - 1n}${unsigned}`,
      `${type}_C(n) n ${long && "## L"}`,
      `U${type}_C(n) n ${unsigned && `## ${unsigned}`}`,
    ];
  });
  const others = [
    ..."__extension__ __cdecl __stdcall __fastcall __user __restrict __restrict__ _Nullable _Nonnull".split(" "),
    "CHAR_BIT 8",
    "STDMETHOD(name) virtual HRESULT name",
    "STDMETHOD_(type, name) virtual type name",
  ];
  return new Map([...limits, ...others].map((text) => macroOf(`#define ${text}`)).map((macro) => [macro.name, macro]));
});

export function expand(tokens: readonly Token[], find: (token: Token) => Macro | undefined, effort: Effort): Token[] {
  const first = tokens.findIndex((token) => token.kind === "word" && !token.isInert && find(token));
  return first === -1
    ? tokens.slice()
    : tokens.slice(0, first).concat(new Expansion(find, effort).of(tokens.slice(first)));
}

class Expansion {
  /** The macros that are being expanded, none of which may expand again within itself. */
  private readonly active = new Set<string>();
  private total = 0;

  constructor(
    private readonly find: (token: Token) => Macro | undefined,
    private readonly effort: Effort,
  ) {}

  of(tokens: readonly Token[]): Token[] {
    const result: Token[] = [];
    const pending = tokens.toReversed();
    /** Each active macro, with the number of pending tokens that come after its expansion. */
    const open: { name: string; rest: number }[] = [];
    const leave = (rest: number): void => {
      while ((open.at(-1)?.rest ?? -1) > rest) this.active.delete(open.pop()?.name ?? "");
    };
    for (let token = pending.pop(); token; token = pending.pop()) {
      leave(pending.length);
      const macro = token.kind === "word" && !token.isInert ? this.find(token) : undefined;
      if (macro && this.active.has(macro.name)) result.push({ ...token, isInert: true });
      else if (!macro || (macro.parameters && pending.at(-1)?.text !== "(")) result.push(token);
      else {
        const { values, end } = macro.parameters ? takeArguments(pending, macro) : { values: [], end: token.end };
        leave(pending.length);
        const replaced = this.substitute(macro, values, { start: token.start, end: Math.max(end, token.end) });
        open.push({ name: macro.name, rest: pending.length });
        this.active.add(macro.name);
        for (const each of replaced.reverse()) pending.push(each);
      }
    }
    leave(-1);
    return result;
  }

  private substitute({ parameters = [], body }: Macro, values: Token[][], use: Span): Token[] {
    const result: Token[] = [];
    const argumentAt = (at: number): Token[] | undefined => {
      const index = parameters.indexOf(body[at]?.text ?? "\n");
      return index === -1 ? undefined : values[index];
    };
    /** Whether what stands before a `##` gave no token to join. */
    let isEmpty = true;
    let endOfOption = -1;
    for (let at = 0; at < body.length; at++) {
      const token = body[at] as Token;
      if (token.text === "__VA_OPT__") {
        endOfOption = closerOf(body, ++at);
        if (!values.at(-1)?.length) at = endOfOption;
      }
      if (token.text === "##" || token.text === "__VA_OPT__" || at === endOfOption) continue;
      const joins = at > 0 && body[at - 1]?.text === "##";
      let tokens = argumentAt(at) ?? [token];
      if (token.text === "#" && argumentAt(at + 1))
        tokens = [{ ...token, kind: "quoted", text: JSON.stringify(spell(argumentAt(++at) ?? [])) }];
      else if (argumentAt(at) && !joins && body[at + 1]?.text !== "##")
        tokens = this.effort.nested(() => this.of(tokens));
      // In `, ## __VA_ARGS__`, the comma goes if nothing follows it.
      const followsComma = joins && body[at - 2]?.text === ",";
      if (followsComma && tokens.length === 0) result.pop();
      for (let index = 0; index < tokens.length; index++) {
        const { kind, text, isInert } = tokens[index] as Token;
        const left = joins && index === 0 && !isEmpty && !followsComma ? result.pop() : undefined;
        const { start, end } = use;
        const own = { kind, text, start, end, startsLine: false, expanded: true, isInert };
        result.push(left ? { ...own, kind: left.kind, text: left.text + text, isInert: false } : own);
      }
      isEmpty = tokens.length === 0 && (isEmpty || !joins);
      this.count(tokens.length + 1 + ((result.at(-1)?.text.length ?? 0) >> 6));
    }
    return result;
  }

  private count(tokens: number): void {
    this.total += tokens;
    this.effort.spend(tokens);
    this.effort.limitExpansion(this.total);
  }
}

/** `pending` is in reverse, and ends in the `(`. Only round brackets keep a comma within an argument. */
function takeArguments(pending: Token[], { parameters = [], isVariadic }: Macro): { values: Token[][]; end: number } {
  const values: Token[][] = [[]];
  let token = pending.pop();
  for (let depth = 1; pending.length > 0; ) {
    token = pending.pop() as Token;
    if (token.text === "(") depth++;
    if (token.text === ")" && --depth === 0) break;
    if (token.text === "," && depth === 1 && !(isVariadic && values.length === parameters.length)) values.push([]);
    else values.at(-1)?.push(token);
  }
  return { values: parameters.map((_, at) => values[at] ?? []), end: token?.end ?? 0 };
}
