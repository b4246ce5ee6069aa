import type { Report } from "../../core/report.js";
import { openRepository } from "../../git/repository.js";
import type { CheckOptions } from "../check.js";
import type { Project } from "../project.js";
import { checkOutputs } from "./review.js";

export async function checkGuarded({ root, policy, tree }: Project, options: CheckOptions): Promise<Report> {
  const repository = await openRepository({ repoRoot: root, backend: options.backend });
  const head = await repository.resolve("HEAD");
  const parents = [...(head ? [head] : []), ...(await repository.mergeHeads())].map((commit) =>
    repository.snapshot(commit),
  );
  return checkOutputs({ policy, root, snapshot: tree, kind: "work tree", parents, repository });
}
