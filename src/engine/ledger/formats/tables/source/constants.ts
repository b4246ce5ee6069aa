import { evaluate } from "./expression.js";
import type { Token } from "./tokens.js";

/** The enumerators and constants that a file has declared so far. */
export class Constants {
  private readonly values = new Map<string, bigint | undefined>();

  set(scope: readonly string[], name: string, value: bigint | undefined): void {
    this.values.set([...scope, name].join("::"), value);
  }

  /** Looks each name up as C++ does: in the innermost scope, and then outwards. */
  evaluate(tokens: readonly Token[], scope: readonly string[]): bigint | undefined {
    return evaluate(tokens, (name) => {
      for (let depth = scope.length; depth >= 0; depth--) {
        const key = [...scope.slice(0, depth), name.replace(/^::/, "")].join("::");
        if (this.values.has(key)) return this.values.get(key);
      }
      return undefined;
    });
  }
}
