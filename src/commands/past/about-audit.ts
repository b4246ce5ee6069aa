import { basename } from "node:path";
import type { Finding } from "../../core/finding.js";
import type { Audit } from "../../engine/history/audit.js";
import type { DatedCommit } from "../../engine/report/timeline.js";

/** Whose history an audit read, where that ends, and when each finding's commit was made. */
export async function aboutAudit(
  { context: { repository }, range }: Audit,
  findings: readonly Finding[],
): Promise<{ project: string; commits: DatedCommit[] }> {
  const ids = [...new Set([...range.include, ...findings.flatMap(({ commit }) => commit ?? [])])];
  const summaries = new Map((await repository.summaries(ids)).map((summary) => [summary.id, summary]));
  return {
    project: basename(repository.root.replace(/[/\\]?\.git$/, "")),
    commits: ids
      .flatMap((id) => summaries.get(id) ?? [])
      .map(({ id, date, subject }) => ({ commit: id, date, subject })),
  };
}
