import { combineReports, type Report, runGate } from "../core/report.js";
import type { Repository } from "../git/model.js";
import { loadPolicy } from "../policy/load.js";
import { checkIfCatalog } from "./check-snapshot.js";
import type { CheckStagedOptions } from "./check-staged.js";
import { CHECK } from "./outputs/review.js";

interface IndexOptions extends CheckStagedOptions {
  head: string | undefined;
  mergeHeads: readonly string[];
}

/** `check --staged`, once it is known that the commit touches the catalog. */
export async function checkIndex(repository: Repository, options: IndexOptions): Promise<Report> {
  const { head, mergeHeads, rules } = options;
  const { root } = repository;
  const parents = [...(head ? [head] : []), ...mergeHeads].map((commit) => repository.snapshot(commit));
  const snapshot = repository.index();
  const policy = await loadPolicy([snapshot, ...parents], options);
  const changed = head && mergeHeads.length === 0 ? await repository.changedPaths(head) : undefined;
  return combineReports([
    await runGate(CHECK, () =>
      checkIfCatalog({ policy, snapshot, kind: "index", root, parents, changed, repository, rules }),
    ),
  ]);
}
