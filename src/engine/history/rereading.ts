import { isDeepStrictEqual } from "node:util";
import { unlessInvalid } from "../../core/errors.js";
import { type Fault, type Finding, type Problem, toFinding } from "../../core/finding.js";
import { unverified } from "../../core/report.js";
import type { Ledger } from "../ledger/model.js";
import { promisedRows, type TableRow, type TableSpec } from "../ledger/table.js";
import { asIn, tablesGone } from "../ledger/table-names.js";
import { findPolicy } from "../policy/load.js";
import { POLICY_PATH, type Policy } from "../policy/policy.js";
import { type Symptom, withHelp } from "../policy/rule.js";
import { judgeStep } from "../policy/rules/ledger/judge.js";
import { renumbered } from "../policy/rules/table/renumbered.js";
import { type Context, findingsIn } from "./context.js";
import { bytesAt, type LedgerBytes, parseAs } from "./descriptions.js";
import { forgottenRows, rowsIn } from "./forgotten.js";
import type { Landing } from "./landing.js";
import { listedIn, madeAt, type TrackedLedger } from "./version.js";

/** Holds what a new description reads of a file of tables against what the published one reads of it. */
export async function rereadingFindings(
  context: Context,
  policy: Policy,
  landing: Landing,
  ledger: TrackedLedger,
): Promise<Finding[]> {
  const rereading = await reread(context, policy, landing, ledger);
  if (!rereading) return [];
  const made = (problems: readonly Symptom[]): Symptom[] => problems.map((problem) => madeAt(landing.end.id, problem));
  return [
    ...findingsIn(context, made(await otherIds(context, landing, ledger, rereading))),
    ...idleEntries(rereading).map(unverified),
    ...made(await unguardedRows(landing, ledger, rereading)).map((problem) => toFinding(problem, "warning")),
  ];
}

/** One file, as the published policy reads it and as the new one does. */
interface Rereading {
  file: LedgerBytes;
  before: { spec: TableSpec; ledger: Ledger };
  after: { spec: TableSpec; ledger: Ledger };
}

/** `undefined` unless the description changes, and both read the whole file. */
async function reread(
  { policy: judging }: Context,
  policy: Policy,
  { end, earlier }: Landing,
  ledger: TrackedLedger,
): Promise<Rereading | undefined> {
  const [old, listed] = [listedIn(judging, ledger)?.spec, listedIn(policy, ledger)];
  if (!old || !listed?.spec) return undefined;
  const { path, spec } = listed;
  const isAsIn = (other: Policy | undefined): boolean => isDeepStrictEqual(listedIn(other, ledger)?.spec, spec);
  if (isAsIn(judging) || earlier.some(({ ownPolicy }) => isAsIn(ownPolicy))) return undefined;
  const file = await bytesAt(end.snapshot, path);
  if (!file) return undefined;
  const [before, after] = [parseAs(old, file).ledger, parseAs(spec, file).ledger];
  return before && after && { file, before: { spec: old, ledger: before }, after: { spec, ledger: after } };
}

/** A table may leave the policy. If an entry that matches nothing takes its place, that entry is misspelt. */
function idleEntries({ file, before, after }: Rereading): Fault[] {
  const [lost] = tablesGone(before.ledger, after.ledger).keys();
  if (lost === undefined) return [];
  return (["tables", "rows"] as const).flatMap((key) => {
    const added = after.spec[key]?.filter((entry) => !before.spec[key]?.includes(entry)) ?? [];
    return added
      .filter((entry) => !parseAs({ ...after.spec, [key]: [entry] }, file).ledger)
      .map((entry) => ({
        path: POLICY_PATH,
        message: `\`${entry}\` in \`${key}\` matches no rows of ${file.path}, and the table ${lost} would no longer be guarded`,
        help: "correct that entry, or remove it",
      }));
  });
}

/** A selector may be meant for a sentinel that was taken for a row, and may as well hit a real one. */
async function unguardedRows(
  { earlier: [base] }: Landing,
  ledger: TrackedLedger,
  { file, before, after }: Rereading,
): Promise<Problem[]> {
  const promised = (version: Ledger | undefined): TableRow[] =>
    promisedRows(asIn(after.ledger.rows, version?.rows ?? []));
  const keysOf = (version: Ledger | undefined): Set<string> =>
    new Set(promised(version).map(({ operationKey }) => operationKey));
  const [published, kept] = [keysOf(base && (await rowsIn(base, ledger))), keysOf(after.ledger)];
  const lost = promised(before.ledger).filter(
    ({ operationKey }) => published.has(operationKey) && !kept.has(operationKey),
  );
  const why = "the policy's new [[ledger]] no longer guards it";
  return forgottenRows(file.path, lost, why, "if that is not meant, narrow the policy's selectors");
}

/** The rows for which the new description reads another ID from the same file. */
async function otherIds(
  context: Context,
  landing: Landing,
  ledger: TrackedLedger,
  { file, before, after }: Rereading,
): Promise<Symptom[]> {
  const version = { path: file.path, parsed: { ledger: after.ledger, faults: [] }, spec: after.spec };
  const problems: Symptom[] = judgeStep({ ...version, published: before.ledger }, [], [renumbered]).problems;
  if (problems.length === 0 || (await wasPublished(context, landing, ledger, after.spec))) return [];
  const help = "the policy's new [[ledger]] reads other IDs than the published one; correct it, or the file";
  return problems.map((problem) => withHelp(problem, help));
}

/** Going back to a description that the published branch once had is a repair. */
async function wasPublished(
  { repository }: Context,
  { earlier: [base] }: Landing,
  ledger: TrackedLedger,
  spec: TableSpec,
): Promise<boolean> {
  for (const { id } of base ? await repository.firstParentChanges(base.id, [], [POLICY_PATH]) : []) {
    const policy = await findPolicy(repository.snapshot(id)).catch(unlessInvalid);
    if (isDeepStrictEqual(listedIn(policy, ledger)?.spec, spec)) return true;
  }
  return false;
}
