import { defineRule } from "../../rule.js";
import { generateCommand, type OutputReview, withShards } from "./difference.js";

export const handEdit = defineRule<OutputReview>({
  id: "generated/hand-edit",
  severity: "error",
  summary: "A generated file was edited or deleted.",
  why: "The next run of the generator undoes the edit, and until then the file disagrees with the catalog.",
  fix: "Make the change in the input that the finding names, then run `intrinsic-ledger generate`. It saves the edited file first.",
  check: ({ differences, staged }) =>
    differences
      .filter(({ kind }) => kind === "edited" || kind === "deleted")
      .map(({ kind, source, ...place }) => ({
        ...place,
        message: `This file is generated, and ${staged ? "the staged copy" : "it"} was ${kind}.`,
        help: `edit ${withShards(source, "or a shard in")}, then run: ${generateCommand(staged)}`,
      })),
});
