import { commandOf, type Token } from "./tokens.js";

const NEVER = /^#\s*if\s+(0|false)\s*(\/[/*].*)?$/;

/**
 * Where the reader is in an open `#if`: in an ordinary one; in the branch under `#if 0`; in any `#if` within such a
 * branch; or in the `#else` of an `#if 0`, whose directives are dropped and whose code is kept.
 */
type Branch = "kept" | "dropped" | "within" | "else";

/** Drops what stands under `#if 0`, which is a comment in all but name. Its `#else` is kept, as plain code. */
export function withoutDisabled(tokens: readonly Token[]): Token[] {
  const kept: Token[] = [];
  const open: Branch[] = [];
  for (const token of tokens) {
    const state = open.at(-1);
    const isDropped = state === "dropped" || state === "within";
    const command = commandOf(token);
    if (command.startsWith("if")) {
      if (isDropped) open.push("within");
      else open.push(NEVER.test(token.text) ? "dropped" : "kept");
      if (open.at(-1) === "kept") kept.push(token);
    } else if (command.startsWith("el") && state === "dropped") {
      open[open.length - 1] = command === "else" ? "else" : "kept";
      // With the branch before it gone, an `#elif` is the `#if`.
      if (command !== "else") kept.push({ ...token, text: token.text.replace("el", "") });
    } else if (command === "endif") {
      if (open.pop() === "kept") kept.push(token);
    } else if (!isDropped) kept.push(token);
  }
  return kept;
}
