import type { Problem } from "../../core/finding.js";
import type { Account } from "../ledger/account.js";
import { changedFields } from "../ledger/diff.js";
import { describeRow, isPromised, namesOf, type Row, sameRow, sharesName, tableOf } from "../ledger/model.js";
import { tablesOf } from "../ledger/row-index.js";
import type { Symptom } from "../policy/rule.js";
import { gapTest, RECONCILE } from "../policy/rules/ledger/soundness.js";
import { breaks, filesNotIn, meaningProblems, readPinned } from "./catalog.js";
import type { MeaningStep, Meanings } from "./meanings.js";
import type { Past } from "./past.js";
import type { Step } from "./soundness.js";

// The third sentence: lines agree.

/** The tip of a published line. */
export interface Tip {
  /** For messages: "the published branch", or a release's name. */
  name: string;
  commit: string | undefined;
  past: Past;
}

/** A problem with a row, which is reported at the commit that brought that row. */
export type Disagreement = [row: Row, problem: Symptom];

/** The rows that a step has and its past lacks, and the account that has them too. */
export function draftsOf({ changes, account }: Step): { drafts: Row[]; account: Account } {
  const drafts = [...new Set(changes.flatMap(({ after }) => (after && after.status !== "placeholder" ? after : [])))];
  return { drafts, account: drafts.length > 0 ? account.adopting(drafts) : account };
}

/** What the drafts at the end of a branch would break if they landed. */
export async function collisions(
  end: Step & { past: Past; meanings: MeaningStep },
  tips: readonly Tip[],
): Promise<Disagreement[]> {
  if (end.changes.length === 0) return [];
  const others = tips.filter(({ past }) => past.isReleased && past.account !== end.past.account);
  if (others.length === 0) return [];
  const { account, ...own } = draftsOf(end);
  const drafts = own.drafts.filter((row) => !isInherited(row, end.past));
  const tables = [...tablesOf(drafts).keys()];
  const lines = others.map((tip) => ({ ...tip, account: tip.past.account.namedAs(account, tables) }));
  const [inGap, wasInGap] = [gapTest(lines.map((line) => line.account)), gapTest([end.account])];
  const found: Disagreement[] = [];
  for (const row of drafts) {
    const rivalIn = (other: Account): Row | undefined =>
      other.rivalOf(row, account, end.account) ?? (end.account.reserving(row) ? undefined : other.reserving(row));
    const line = lines.find((other) => rivalIn(other.account));
    const rival = line && rivalIn(line.account);
    // A draft that is low even by its own past is at fault for that.
    const gap = rival || end.conduct.fillsGaps || end.account.hasHadId(row) || wasInGap(row) ? undefined : inGap(row);
    if (line && rival) found.push([row, { ...end.at(row), ...collision(row, rival, line.name) }]);
    if (gap) found.push([row, { rule: "ledger/out-of-order", ...end.at(row), ...gap, help: RECONCILE }]);
  }
  // A backport is the row that it copies, and must have a meaning that this row has had.
  let backports = drafts.filter((row) => !end.account.hasHadId(row));
  for (const line of lines) {
    found.push(
      ...(await otherMeanings(
        backports.filter((row) => line.account.hasHad(row)),
        end.meanings.meanings,
        line.past.meanings,
        false,
      )),
    );
    backports = backports.filter((row) => !line.account.hasHad(row));
  }
  return found;
}

/** Its table may have been renamed since. */
function isInherited(row: Row, { inherited }: Past): boolean {
  return inherited.some((old) => sameRow({ ...old, table: row.table }, row));
}

function collision(draft: Row, rival: Row, line: string): Problem {
  const isSameId = rival.abiId === draft.abiId || rival.reserves !== undefined;
  const fields = changedFields({ before: rival, after: draft }).map(({ field }) => field);
  const atId = sharesName(rival, draft)
    ? `has it with another ${fields.join(" and ")}`
    : `has given ${draft.abiId} to ${rival.catalogId}`;
  return {
    rule: isSameId ? "ledger/id-collision" : "ledger/duplicate",
    facts: [draft.table, draft.abiId, draft.catalogId, rival.abiId, rival.catalogId],
    message: `${describeRow(draft)} is a draft, and ${line} ${isSameId ? atId : `already has it as ${describeRow(rival)}`}`,
    help: RECONCILE,
  };
}

/** Where a release disagrees with the lines before it, of which the first is the published branch. */
export async function divergences(
  { name, past }: Tip,
  earlier: readonly Tip[],
  path: string,
  isOwn: (row: Row) => boolean,
): Promise<Disagreement[]> {
  const { account, meanings } = past;
  // A provisional row promises nothing, but one that the release added may not take what is promised elsewhere.
  let rows = account.all().filter((row) => isPromised(row) || isOwn(row));
  const found: Disagreement[] = [];
  for (const line of earlier.filter((other) => other.past.isReleased)) {
    const theirs = line.past.account.namedAs(account);
    const shared = new Set(rows.filter((row) => theirs.hasHad(row)));
    const inUse = account.rows.filter((row) => shared.has(row));
    for (const [row, problem] of await otherMeanings(inUse, meanings, line.past.meanings, true)) {
      const message = `${describeRow(row)} has another meaning in ${name} than in ${line.name}`;
      found.push([row, { ...problem, rule: "ledger/diverged", message, help: DIVERGED_HELP }]);
    }
    // The first line that has had a row, or a rival of it, answers for it to the later ones.
    rows = rows.filter((row) => {
      if (isInherited(row, past) || (shared.has(row) && row.aliases.length === 0)) return false;
      const rival = theirs.rivalOf(row, account);
      if (rival && isPromised(rival)) found.push([row, { path, ...divergence(row, rival, name, line.name) }]);
      return !rival && !shared.has(row);
    });
  }
  return found;
}

const DIVERGED_HELP = "give the newer of the two another ID; if both have shipped, say so in a waiver";

export function divergence(row: Row, rival: Row, release = "", line = ""): Symptom {
  const spell = (own: Row): string =>
    own.table ? `${own.catalogId} = ${own.abiId}` : `${describeRow(own)} ${own.operationKey} ${own.fields.signature}`;
  const values = { before: spell(rival), after: spell(row) };
  return {
    rule: "ledger/diverged",
    kind: "break",
    ...tableOf(row),
    abi_id: row.abiId,
    catalog_id: row.catalogId,
    message:
      rival.abiId === row.abiId
        ? `${describeRow(row)} in ${release} is not the ${describeRow(rival)} of ${line}`
        : `${row.aliases.find((name) => namesOf(rival).includes(name)) ?? row.catalogId} is ${row.abiId} in ${release}, and ${rival.abiId} in ${line}`,
    values,
    facts: [row.table, values.before, values.after],
    excerpt: [`- ${values.before}`, `+ ${values.after}`],
    help: DIVERGED_HELP,
  };
}

/**
 * The rows that two lines have both had, and never with one meaning. Either of two published lines may have widened a
 * claim since they parted, so they agree if one's meaning can stand in for the other's.
 */
async function otherMeanings(
  rows: readonly Row[],
  own: Meanings,
  theirs: Meanings,
  isPublished: boolean,
): Promise<Disagreement[]> {
  if (!own.catalog || !theirs.catalog || rows.length === 0) return [];
  const mine = await readPinned(own.catalog, filesNotIn(own.catalog, theirs.catalog));
  if (mine.byKey.size === 0) return [];
  const others = await readPinned(theirs.catalog, filesNotIn(theirs.catalog, own.catalog));
  return rows.flatMap((row): Disagreement[] => {
    const key = row.operationKey ?? "";
    const [now, latest] = [mine.byKey.get(key), others.byKey.get(key)];
    if (!now || row.status !== "active" || (latest && !breaks(latest, now))) return [];
    const [given, had] = [theirs.had(key, latest), isPublished ? own.had(key, now) : [now]];
    const agree = given.some((old) => had.some((one) => !breaks(old, one) || (isPublished && !breaks(one, old))));
    const [problem] = agree || !given[0] ? [] : meaningProblems(row, given[0], now);
    return problem ? [[row, { ...problem, kind: "break" }]] : [];
  });
}
