import { defineRule } from "../../rule.js";
import { generateCommand, type OutputReview } from "./difference.js";

export const orphan = defineRule<OutputReview>({
  id: "generated/orphan",
  severity: "error",
  summary: "A file has the generator's banner, and nothing produces it.",
  why: "It looks maintained and is not, so it keeps offering what the catalog no longer has.",
  fix: "Run `intrinsic-ledger generate`, which removes it. To keep the file as your own, remove its banner.",
  check: ({ differences, staged }) =>
    differences
      .filter(({ kind }) => kind === "orphan")
      .map(({ path }) => ({
        path,
        message: "This file is marked as generated, and nothing produces it.",
        help: `to keep it, remove its banner; to remove it, run: ${generateCommand(staged)}`,
      })),
});
