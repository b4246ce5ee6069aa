import { InvalidInput } from "../../../../../core/errors.js";
import { MAX_NESTING } from "../../../../../core/structure-limits.js";
import { plural } from "../../../../../core/text.js";
import type { Span } from "../layout.js";
import { closerOf, commandOf, spell, splitAt, type Token, tokenize } from "./tokens.js";

interface Macro {
  /** Absent for a macro that is used with no brackets. */
  parameters?: string[];
  body: Token[];
}

const MAX_EXPANDED_TOKENS = 2_000_000;

/** The macros that a file has defined so far. Those of other files are not known, and stay as they are. */
export class Macros {
  /** `undefined` for one that has two definitions, between which the build chooses. */
  private readonly known = new Map<string, Macro | undefined>();
  private expandedTokens = 0;

  constructor(private readonly path: string) {}

  /** Takes note of a `#define` or an `#undef`. */
  follow(directive: Token): void {
    const command = commandOf(directive);
    if (command !== "define" && command !== "undef") return;
    const [, name, ...rest] = tokenize(directive.text.slice(1), this.path);
    if (!name) return;
    if (command === "undef") {
      this.known.delete(name.text);
      return;
    }
    const close = rest[0]?.text === "(" && rest[0].start === name.end ? closerOf(rest, 0) : -1;
    const parameters = close === -1 ? undefined : splitAt(rest.slice(1, close), ",").map(spell);
    const body = rest.slice(close + 1);
    const earlier = this.known.get(name.text);
    const agrees = !this.known.has(name.text) || (earlier && spell(earlier.body) === spell(body));
    this.known.set(name.text, agrees ? { parameters, body } : undefined);
  }

  /** `active` names the macros that are being expanded, none of which may expand again within itself. */
  expand(tokens: readonly Token[], active: readonly string[] = []): Token[] {
    const result: Token[] = [];
    for (let at = 0; at < tokens.length; at++) {
      const token = tokens[at] as Token;
      const macro = this.known.get(token.text);
      const end = macro?.parameters && tokens[at + 1]?.text === "(" ? closerOf(tokens, at + 1) : at;
      const last = tokens[end];
      if (!macro || !last || (macro.parameters && end === at) || active.includes(token.text)) {
        result.push(token);
        continue;
      }
      const values = splitAt(tokens.slice(at + 2, end), ",");
      const replaced = this.substitute(macro, values, { start: token.start, end: last.end }, active);
      for (const each of this.expand(replaced, [...active, token.text])) result.push(each);
      at = end;
    }
    return result;
  }

  private substitute(
    { parameters = [], body }: Macro,
    values: Token[][],
    use: Span,
    active: readonly string[],
  ): Token[] {
    const result: Token[] = [];
    for (const [at, token] of body.entries()) {
      if (token.text === "##") continue;
      const [joinsLast, joinsNext] = [body[at - 1]?.text === "##", body[at + 1]?.text === "##"];
      const value = values[parameters.indexOf(token.text)];
      // The empty name counts one more level, and hides no macro.
      const tokens = value && !joinsLast && !joinsNext ? this.expand(value, [...active, ""]) : (value ?? [token]);
      this.spend(tokens.length + 1, active.length);
      for (const [index, each] of tokens.entries()) {
        const joined = joinsLast && index === 0 ? result.pop() : undefined;
        result.push({ kind: (joined ?? each).kind, text: (joined?.text ?? "") + each.text, ...use, expanded: true });
      }
    }
    return result;
  }

  private spend(tokens: number, depth: number): void {
    this.expandedTokens += tokens;
    if (this.expandedTokens <= MAX_EXPANDED_TOKENS && depth < MAX_NESTING) return;
    const limits = `${plural(MAX_EXPANDED_TOKENS, "token")} or ${MAX_NESTING} levels`;
    const message = `the file's macros expand past the limit of ${limits}`;
    throw new InvalidInput({ path: this.path, message, help: "check that this is the right file" });
  }
}
