import type { Token } from "./tokens.js";

const NEVER = /^#\s*if\s+(0|false)\s*(\/[/*].*)?$/;

/** Drops what stands under `#if 0`, which is a comment in all but name. Its `#else` is kept, as plain code. */
export function withoutDisabled(tokens: readonly Token[]): Token[] {
  const kept: Token[] = [];
  /** For each open `#if`: whether its branch is dropped, whether it lies in such a one, or whether it is the `#else`. */
  const open: ("kept" | "dropped" | "within" | "else")[] = [];
  for (const token of tokens) {
    const state = open.at(-1);
    const isDropped = state === "dropped" || state === "within";
    const command = token.kind === "directive" ? (/^#\s*(\w*)/.exec(token.text)?.[1] ?? "") : "";
    if (command.startsWith("if")) {
      if (isDropped) open.push("within");
      else open.push(NEVER.test(token.text) ? "dropped" : "kept");
      if (open.at(-1) === "kept") kept.push(token);
    } else if (command.startsWith("el") && state === "dropped") {
      open[open.length - 1] = command === "else" ? "else" : "kept";
      if (command !== "else") kept.push({ ...token, text: token.text.replace("el", "") });
    } else if (command === "endif") {
      if (open.pop() === "kept") kept.push(token);
    } else if (!isDropped) kept.push(token);
  }
  return kept;
}
