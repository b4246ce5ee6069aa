import { defineRule } from "../../rule.js";
import { generateCommand, type OutputReview, withShards } from "./difference.js";

export const stale = defineRule<OutputReview>({
  id: "generated/stale",
  severity: "error",
  summary: "A generated file is older than its inputs, or has not been written yet.",
  why: "Users compile against the outputs, so a change to the catalog is not made until they follow it.",
  fix: "Run `intrinsic-ledger generate`. With `--staged` it reads the staged inputs and stages the result.",
  check: ({ differences, staged }) =>
    differences
      .filter(({ kind }) => kind === "stale" || kind === "unwritten")
      .map(({ kind, source, ...place }) => ({
        ...place,
        message:
          kind === "stale"
            ? `${staged ? "The staged copy" : "This file"} is not what ${withShards(source, "with")} now gives.`
            : `${source} gives this file, and it is not ${staged ? "staged" : "there"}.`,
        help: `run: ${generateCommand(staged)}`,
      })),
});
