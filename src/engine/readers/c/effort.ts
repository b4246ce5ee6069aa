import { InvalidInput } from "../../../core/errors.js";
import { plural } from "../../../core/text.js";

const MAX_STEPS = 20_000_000;
const MAX_LEVELS = 100;
const MAX_EXPANDED_TOKENS = 2_000_000;

/** Bounds the work on one file, since a few lines of macros or `#if`s can ask for any amount. */
export class Effort {
  private steps = 0;
  private levels = 0;

  constructor(private readonly path: string) {}

  /** A step is about the work of reading one token. */
  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS)
      throw this.refusal(`the file's builds and macros take more than the limit of ${plural(MAX_STEPS, "step")}`);
  }

  /** `total` is what one declaration's macros have given so far. */
  limitExpansion(total: number): void {
    if (total > MAX_EXPANDED_TOKENS)
      throw this.refusal(`the file's macros expand past the limit of ${plural(MAX_EXPANDED_TOKENS, "token")}`);
  }

  nested<Result>(work: () => Result): Result {
    if (this.levels >= MAX_LEVELS)
      throw this.refusal(`the file's definitions depend on one another past the limit of ${MAX_LEVELS} levels`);
    this.levels++;
    try {
      return work();
    } finally {
      this.levels--;
    }
  }

  refusal(message: string): InvalidInput {
    return new InvalidInput({ path: this.path, message, help: "check that this is the right file" });
  }
}
