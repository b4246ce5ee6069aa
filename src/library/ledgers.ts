import { posix } from "node:path";
import * as z from "zod";
import { gateReport, type Report, runSyncGate } from "../core/report.js";
import { plural } from "../core/text.js";
import { mustValidate } from "../core/validate.js";
import { mustParse, type StoredLedger, storedLedger, syntaxOf } from "../engine/formats/index.js";
import { nameChanges } from "../engine/judge/naming.js";
import { readingOf } from "../engine/judge/reading.js";
import { obstaclesOf, stepOf, unsoundness } from "../engine/judge/soundness.js";
import { Account } from "../engine/ledger/account.js";
import { conductOf } from "../engine/ledger/conduct.js";
import { listChanges, type RowChanges } from "../engine/ledger/diff.js";
import { type Ledger, rowsOf } from "../engine/ledger/model.js";
import type { LedgerFile } from "../engine/ledger/table.js";
import { mergeLedger } from "../engine/merge/index.js";
import { conflictFindings, describeMove, distinctMoves, type Move, movesOf } from "../engine/merge/model.js";
import { judge } from "../engine/policy/judge.js";
import type { Verdicts } from "../engine/policy/policy.js";
import { resolvePolicy, resolveWaivers } from "../engine/policy/resolve.js";
import type { Rule } from "../engine/policy/rule.js";
import { assertRuleNames } from "../engine/policy/rule-names.js";
import type { LedgerStep } from "../engine/policy/rules/ledger/step.js";
import { type LedgerEntry, type PolicyFile, policyDocument, policyKeys } from "../engine/policy/schema.js";
import * as schemas from "./options.js";
import { checkArgument, optionsOrWarn, readOptions, type Shape, withWarnings } from "./options.js";

/** A ledger's file, as text or as bytes. */
export type LedgerText = string | Uint8Array;

export interface TextOptions {
  /** The file's name in findings. Default: `ledger.toml`. */
  path?: string;
  /** For another project's tables: the keys that a policy's `[[ledger]]` has for them. */
  table?: Omit<LedgerEntry, "path" | "released">;
}

export interface JudgeLedgerOptions extends TextOptions {
  /** The version whose rows must be kept. Without it, the ledger is only judged by itself. */
  published?: LedgerText;
  /** Severities and waivers, with the keys that a policy file has. */
  policy?: Pick<PolicyFile, "rules" | "waiver">;
  rules?: readonly Rule<LedgerStep>[];
}

export interface MergeLedgersOptions extends TextOptions {
  /** Absent where the two sides have no version in common. */
  base?: LedgerText;
  ours: LedgerText;
  theirs: LedgerText;
  /** The published branch's version, whose IDs never move. Without it, a collision is a conflict. */
  published?: LedgerText;
}

export interface MergeReport extends Report {
  /** Absent if there is a conflict. */
  text?: string;
  moves: Move[];
}

const ledgerText = z.custom(
  (value) => typeof value === "string" || ArrayBuffer.isView(value),
  "expected text or bytes",
);
const parsedLedger = z.object({ rows: z.array(schemas.record) });
const textShape: Shape<TextOptions> = { path: schemas.text, table: schemas.record.optional() };
const judgeShape: Shape<JudgeLedgerOptions> = {
  ...textShape,
  published: ledgerText.optional(),
  policy: schemas.record.optional(),
  rules: schemas.ownRules,
};
const mergeShape: Shape<MergeLedgersOptions> = {
  ...textShape,
  base: ledgerText.optional(),
  ours: ledgerText,
  theirs: ledgerText,
  published: ledgerText.optional(),
};

function fileOf({ table, path = table ? "ledger" : "ledger.toml" }: TextOptions): LedgerFile {
  if (!table) return { path };
  // A policy's path must lie in a repository, and this one is only a name.
  const document = policyDocument({ ledger: [{ ...table, path: posix.basename(path) }] });
  const [ledger] = resolvePolicy(mustValidate(document, policyKeys()), {}, document).ledgers;
  return { path, spec: ledger?.spec };
}

/** Throws a `LedgerError`, whose `fault` has the line and the help, for a text that is no ledger. */
export function parseLedger(text: LedgerText, options: TextOptions = {}): Ledger {
  checkArgument("text", text, ledgerText);
  return mustParse(fileOf(optionsOrWarn<TextOptions>(options, textShape)), Buffer.from(text));
}

/** How the rows of two ledgers differ, as a gate sees it. */
export function compareLedgers(before: Ledger, after: Ledger): RowChanges {
  checkArgument("before", before, parsedLedger);
  checkArgument("after", after, parsedLedger);
  const conduct = conductOf(after);
  const { account, judged = [] } = readingOf({ ledger: after, faults: [] }, Account.of(before.rows), conduct);
  return listChanges(account.changes(judged, conduct), conduct.knownBy);
}

/** Runs the ledger rules on one version. It does not throw: what stops it makes the outcome `unverified`. */
export function judgeLedger(text: LedgerText, given: JudgeLedgerOptions = {}): Report {
  return runSyncGate("ledger", () => {
    checkArgument("text", text, ledgerText);
    const { options, unknown } = readOptions<JudgeLedgerOptions>(given, judgeShape);
    const file = fileOf(options);
    const { rules = [] } = options;
    const conduct = conductOf(file);
    const published = options.published === undefined ? undefined : mustParse(file, Buffer.from(options.published));
    const reading = readingOf(
      syntaxOf(file).parse(Buffer.from(text), file.path),
      Account.of(rowsOf(published)),
      conduct,
    );
    const step = stepOf(file.path, published, reading, conduct);
    const named = nameChanges(step.changes, { ...step, before: step.account.rows, after: step.judged ?? [] });
    const unsound = unsoundness(step, rules, false).map(({ unlessGiven: _row, ...problem }) => problem);
    const problems = [...unsound, ...(step.parsed?.isEmpty && !published ? obstaclesOf(step) : []), ...named.values()];
    const entries = step.rows?.length ?? 0;
    const findings = judge(problems, verdictsOf(options.policy ?? {}), { rules });
    return withWarnings(gateReport("ledger", plural(entries, "row"), { checked: { entries }, findings }), unknown);
  });
}

function verdictsOf(policy: PolicyFile): Verdicts {
  const document = policyDocument(policy);
  const file = mustValidate(document, policyKeys());
  const verdicts = { path: document.path, severities: file.rules ?? {}, waivers: resolveWaivers(file, document) };
  assertRuleNames(verdicts, document);
  return verdicts;
}

/** Merges two ledgers row by row. Published rows keep their IDs and their bytes, and drafts are renumbered after them. */
export function mergeLedgers(given: MergeLedgersOptions): MergeReport {
  const report = runSyncGate("merge", () => {
    const { options, unknown } = readOptions<MergeLedgersOptions>(given, mergeShape);
    return withWarnings(merge(options), unknown);
  });
  return { moves: [], ...report };
}

function merge(options: MergeLedgersOptions): Report | MergeReport {
  const file = fileOf(options);
  const stored = (text: LedgerText): StoredLedger => storedLedger(file, Buffer.from(text));
  const [base, published] = [options.base, options.published].map((text) => (text?.length ? stored(text) : undefined));
  const [ours, theirs] = [stored(options.ours), stored(options.theirs)];
  const { merged, conflict } = mergeLedger({ base, ours, theirs }, { published });
  if (!merged) return gateReport("merge", "left a conflict", { findings: conflictFindings([conflict]) });
  const { text, rows } = merged;
  const moves = distinctMoves([ours, theirs].flatMap((side) => movesOf(side.rows, rows)));
  const summary = `${plural(rows.length, "row")}, ${plural(moves.length, "draft")} renumbered`;
  return {
    ...gateReport("merge", summary, { checked: { entries: rows.length }, notes: moves.map(describeMove) }),
    text,
    moves,
  };
}
