import { type Fault, faultKey, type Problem, underRule } from "../../core/finding.js";
import { once } from "../../core/memo.js";
import { Account } from "../ledger/account.js";
import type { Conduct } from "../ledger/conduct.js";
import { type Change, changedFields, listChanges } from "../ledger/diff.js";
import { readablePart } from "../ledger/format.js";
import { bindingOf, describeRow, isGroup, type Ledger, type Row, rowsOf } from "../ledger/model.js";
import { runRules, type Symptom } from "../policy/rule.js";
import { duplicate, gapTest, outOfOrder } from "../policy/rules/ledger/soundness.js";
import { type LedgerRules, type LedgerStep, locator } from "../policy/rules/ledger/step.js";
import { type Claim, madeAt } from "./model.js";
import type { Past, Wrongs } from "./past.js";
import type { Reading } from "./reading.js";

/** One version, beside its past. */
export interface Step extends Reading, Pick<LedgerStep, "path" | "at"> {
  /** The header with which the ledger was released. */
  header: Past["header"];
  conduct: Conduct;
  changes: readonly Change[];
}

export function stepOf(path: string, header: Past["header"], reading: Reading, conduct: Conduct): Step {
  const { account, judged, parsed } = reading;
  const changes = judged ? account.changes(judged, conduct) : [];
  return { ...reading, path, header, conduct, changes, at: locator(path, readablePart(parsed)) };
}

/** What a commit leaves wrong. A fault cannot be seen in a file that is missing or broken, and is not new when that comes back. */
export function wrongsOf(
  commit: string,
  step: Step,
  found: () => readonly Symptom[],
  earlier: readonly Wrongs[],
): Wrongs {
  const standing = new Map(earlier.flatMap(({ obstacles }) => obstacles).map((old) => [faultKey(old), old]));
  return {
    faults: faultKeys(found, step.rows ? [] : earlier.map(({ faults }) => faults), standing),
    obstacles: obstaclesOf(step).map((problem) => standing.get(faultKey(problem)) ?? madeAt(commit, problem)),
  };
}

function faultKeys(
  found: () => readonly Symptom[],
  unseen: readonly Wrongs["faults"][],
  obstacles: ReadonlyMap<string, Symptom>,
): Wrongs["faults"] {
  const hidden = (): string[] => unseen.flatMap((faults) => [...faults()]).filter((key) => !obstacles.has(key));
  return once(() => new Set([...found().map(faultKey), ...hidden()]));
}

/** Why the version cannot be held against its past. A later one would then pass unread. */
export function obstaclesOf(step: Step): Symptom[] {
  const { path, parsed, account } = step;
  if (parsed) return parsed.partial?.held ? [] : readingFaults(step).map((fault) => ({ ...fault, kind: "obstacle" }));
  if (account.rows.length === 0) return [];
  const help = "restore it from the published branch; if it has moved, give the policy its new path";
  return [{ rule: "ledger/deleted", path, line: 1, facts: [], message: "the ledger was deleted", help }];
}

/** The first sentence: each version is sound. `mayBeRetired` is true of the version that releases a ledger. */
export function unsoundness(
  step: Step,
  rules: LedgerRules,
  mayBeRetired: boolean,
  leftOut: readonly Row[] = [],
): Claim[] {
  const { path, parsed, account, conduct, changes, at, header } = step;
  if (!parsed) return obstaclesOf(step);
  const ledger = readablePart(parsed);
  const added = changes.flatMap(({ kind, after }) => (kind === "added" && after.status !== "placeholder" ? after : []));
  const about = (row: Row, rule: string, fault: Fault | undefined): Claim[] =>
    fault ? [{ rule, ...at(row), ...fault, unlessGiven: row }] : [];
  const inGap = gapTest([account]);
  const misplaced =
    conduct.fillsGaps || account.rows.length === 0 ? [] : added.flatMap((row) => about(row, outOfOrder.id, inGap(row)));
  const retired =
    mayBeRetired || conduct.reservesIds
      ? []
      : added.filter((row) => row.status === "tombstone" && !account.hasHadId(row));
  const rows = step.rows?.length ? rowsOf(ledger) : [];
  const ofRows = runRules([outOfOrder, duplicate], {
    rows,
    account: withVeterans(account, added, leftOut),
    conduct,
    at,
  });
  return [
    // A file may be older than its table.
    ...(parsed.isEmpty && account.rows.length === 0 ? [] : readingFaults(step)),
    ...changedHeader(path, header, ledger),
    ...misplaced.filter(
      ({ abi_id }) => !ofRows.some((problem) => problem.rule === outOfOrder.id && problem.abi_id === abi_id),
    ),
    ...ofRows,
    ...retired.flatMap((row) => about(row, "ledger/born-retired", bornRetired(row))),
    ...(rules.length > 0 ? runRules(rules, { path, ledger, change: listChanges(changes, conduct.knownBy), at }) : []),
  ];
}

/**
 * A constant that was left out may join a group as it stands, as `SOL_SOCKET 1` does when the blank line between it and
 * `SO_DEBUG 1` goes. It is then no new row, and repeats nothing.
 */
function withVeterans(account: Account, added: readonly Row[], leftOut: readonly Row[]): Account {
  const joined = added.filter(({ table }) => isGroup(table) && account.hasTable(table));
  const stood = new Set(joined.length > 0 ? leftOut.map(bindingOf) : []);
  const veterans = joined.filter((row) => stood.has(bindingOf(row)));
  return veterans.length > 0 ? Account.of([...account.rows, ...veterans]) : account;
}

/** A header that differs from the published one is `header-changed`, and not also invalid. */
function readingFaults({ path, parsed, header }: Step): Problem[] {
  const excused = changedHeader(path, header, readablePart(parsed)).length > 0 ? parsed?.partial?.headerFaults : [];
  return underRule("ledger/invalid", parsed?.faults.filter((fault) => !excused?.includes(fault)) ?? []);
}

function changedHeader(path: string, published: Past["header"], ledger: Ledger | undefined): Problem[] {
  if (!ledger || !published) return [];
  return [
    { key: "schema", before: published.schema, after: ledger.schema },
    { key: "intrinsic_abi", before: published.intrinsicAbi, after: ledger.intrinsicAbi },
  ]
    .filter(({ before, after }) => before !== after)
    .map(({ key, before, after }) => ({
      rule: "ledger/header-changed",
      path,
      line: ledger.headerLine?.(key) ?? 1,
      facts: [key, before, after],
      values: { before: `${key} = ${before}`, after: `${key} = ${after}` },
      message: `${key} changed from ${before} to ${after}`,
      help: `restore \`${key} = ${before}\`; a new ABI is a new file, abi-v${published.intrinsicAbi + 1}.toml`,
    }));
}

function bornRetired(row: Row): Fault {
  return {
    facts: [row.abiId, row.catalogId],
    message: `${describeRow(row)} is a tombstone, and was never published`,
    help: 'delete the row, or set status = "active"',
  };
}

/** The drafts of a commit's one parent that it changes. If both landed in turn, the second would break the first. */
export function changedDrafts(step: Step, parent: Step): Problem[] {
  const { rows, conduct, at } = step;
  if (!rows || !parent.rows) return [];
  const drafts = new Set(
    parent.changes.flatMap(({ kind, after }) =>
      kind === "added" && !parent.account.rivalOf(after, Account.EMPTY) ? after.catalogId : [],
    ),
  );
  const changes = drafts.size > 0 ? Account.of(parent.rows).facing(rows).changes(rows, conduct) : [];
  return changes.flatMap(({ kind, before, after }) => {
    if (!before || !drafts.has(before.catalogId) || !conduct.rules[kind]) return [];
    const fate = !after ? "was dropped" : after.abiId === before.abiId ? "changed" : `was renumbered to ${after.abiId}`;
    const fields = after ? changedFields({ before, after }) : [];
    return {
      rule: "ledger/draft-changed",
      ...at(after ?? before),
      abi_id: before.abiId,
      facts: [before.table, before.abiId, before.catalogId, fate, ...fields.map((field) => field.after)],
      message: `the draft ${describeRow(before)} ${fate}`,
      excerpt: fields.flatMap((field) => [`- ${field.before}`, `+ ${field.after}`]),
      help: "squash these commits, or land them with a merge commit",
    };
  });
}
