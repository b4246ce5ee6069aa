import { defineRule } from "../../rule.js";

export const catalogInvalid = defineRule({
  id: "catalog/invalid",
  severity: "error",
  summary: "A shard, `overlay.toml` or `imported.json` is missing, or has a mistake in it.",
  why: "Every output is built from these files, so nothing can be generated or compared until they are right.",
  fix: "Correct the line that the finding names.",
});
