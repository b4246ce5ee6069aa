import type { Problem } from "../../../../core/finding.js";
import { meaningProblems } from "../../../../engine/judge/catalog.js";
import type { RowPair } from "../../../../engine/ledger/diff.js";
import type { MeaningReader } from "../../../../engine/ledger/meaning.js";
import { type AbiRow, describeRow } from "../../../../engine/ledger/model.js";
import { judge } from "../../../../engine/policy/judge.js";
import type { Policy } from "../../../../engine/policy/policy.js";
import { entryChanged } from "../../../../engine/policy/rules/ledger/changes.js";
import { correctionOf, entryFinder } from "../../../catalog/corrections.js";
import type { Definition } from "../../../catalog/model.js";

/** What an update must keep. */
export interface Commitments {
  policy: Policy;
  reader: MeaningReader;
  rows: readonly AbiRow[];
  /** False for a draft, and for every row of an unreleased ledger. */
  isFrozen(row: AbiRow): boolean;
}

/** One thing that a new version of a family would break, and that the policy does not excuse. */
export interface Break extends Problem {
  /** In how many ways. Leaving out an edit helps if it lowers the sum of these. */
  ways: number;
}

export function breaksOf(
  commitments: Commitments,
  before: readonly Definition[],
  after: readonly Definition[],
): Break[] {
  const { rows, reader, policy, isFrozen } = commitments;
  const [oldOf, newOf] = [entryFinder(before), entryFinder(after)];
  return rows.flatMap((row): Break[] => {
    const [old, now] = [oldOf(row), newOf(row)];
    if (!old) return [];
    if (!now) return row.status === "active" ? [removal(row)] : [];
    const pair = correctionOf(row, now);
    const changed = pair && !mayCorrect(commitments, pair) ? [{ ...rowProblem(pair), ways: 1 }] : [];
    if (row.status !== "active" || !isFrozen(row)) return changed;
    const ways = reader.compare(old, now).filter(({ breaking }) => breaking).length;
    const problems = meaningProblems(row, { meaning: old, reader }, { meaning: now, reader });
    return [
      ...changed,
      ...problems.filter((problem) => isRefused(problem, policy)).map((problem) => ({ ...problem, ways })),
    ];
  });
}

export function mayCorrect({ policy, isFrozen }: Commitments, pair: RowPair<AbiRow>): boolean {
  return !isFrozen(pair.before) || !isRefused(rowProblem(pair), policy);
}

function isRefused(problem: Problem, policy: Policy): boolean {
  return judge([problem], policy).some(({ severity }) => severity === "error");
}

function rowProblem(pair: RowPair<AbiRow>): Problem {
  return { rule: entryChanged.id, abi_id: pair.before.abiId, ...entryChanged.name(pair) };
}

/** No waiver lets an active row go without its entry. */
export const REMOVAL = "catalog/ledger-mismatch";

function removal(row: AbiRow): Break {
  const help = `run: intrinsic-ledger retire ${row.catalogId}`;
  return {
    rule: REMOVAL,
    catalog_id: row.catalogId,
    message: `${describeRow(row)} is no longer shipped; to follow, ${help}`,
    help,
    ways: 1,
  };
}
