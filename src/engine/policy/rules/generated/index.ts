import type { Rule } from "../../rule.js";
import type { OutputReview } from "./difference.js";
import { handEdit } from "./hand-edit.js";
import { orphan } from "./orphan.js";
import { stale } from "./stale.js";

export const generatedRules: readonly Rule<OutputReview>[] = [handEdit, stale, orphan];
