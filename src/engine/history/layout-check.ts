import { isDeepStrictEqual } from "node:util";
import { unlessInvalid } from "../../core/errors.js";
import { type Fault, type Finding, type Problem, toFinding } from "../../core/finding.js";
import { unverified } from "../../core/report.js";
import type { Ledger } from "../ledger/model.js";
import { promisedRows, type TableRow, type TableSpec, tablesOf } from "../ledger/table.js";
import { asIn } from "../ledger/table-names.js";
import { findPolicy } from "../policy/load.js";
import { hasOnlyTables, POLICY_PATH, type Policy } from "../policy/policy.js";
import { presetPolicy } from "../policy/presets.js";
import type { Symptom } from "../policy/rule.js";
import { judgeStep } from "../policy/rules/ledger/judge.js";
import { renumbered } from "../policy/rules/table/renumbered.js";
import { type Context, findingsIn } from "./context.js";
import { bytesAt, type LedgerBytes, misdescribed, parseAs } from "./descriptions.js";
import { emigratedTables, forgottenRows, rowsIn } from "./forgotten.js";
import type { Landing } from "./landing.js";
import { listedIn, madeAt, type TrackedLedger } from "./version.js";

/** Validates what the policy that would land says of the project's files. `changed` is that policy, if it is new. */
export async function layoutFindings(
  context: Context,
  landing: Landing,
  changed: Policy | undefined,
): Promise<Finding[]> {
  const { end, ledgers } = landing;
  const problems: Symptom[] = await emigratedTables(landing);
  const cautions: Problem[] = [];
  const faults = changed
    ? [
        ...wrongCatalog(context, landing),
        ...unlistedCatalog(changed, landing),
        ...(await wrongStarts(context, changed, landing)),
      ]
    : [];
  for (const ledger of ledgers) {
    problems.push(...(await misdescribed(ledger, end.ownPolicy, end.snapshot)));
    if (!changed) continue;
    const rereading = await reread(context, changed, landing, ledger);
    faults.push(...wrongPath(changed, landing, ledger));
    if (!rereading) continue;
    faults.push(...idleEntries(rereading));
    problems.push(...(await otherIds(context, landing, ledger, rereading)));
    cautions.push(...(await unguardedRows(landing, ledger, rereading)));
  }
  const made = problems.map((problem) => madeAt(end.id, problem));
  const warnings = cautions.map((problem) => toFinding(madeAt(end.id, problem), "warning"));
  return [...findingsIn(context, made), ...faults.map(unverified), ...warnings];
}

/** The catalog was found, but only where another policy has it. */
function wrongCatalog({ sourceFor }: Context, { end }: Landing): Fault[] {
  const policy = end.ownPolicy;
  if (!policy) return [];
  const [own, found] = [sourceFor(policy).meanings, end.catalog().reader];
  if (own.kind !== found.kind || isDeepStrictEqual(own.paths, found.paths)) return [];
  return [
    {
      path: policy.path,
      message: `the policy looks for the catalog in ${policy.catalog.directory || "the root"}, and it is not there`,
      help: "correct `directory` under [catalog], or move the catalog in the same commit",
    },
  ];
}

/** A `[[ledger]]` replaces the default one, and a policy that lists only tables has no catalog to check. */
function unlistedCatalog(policy: Policy, { end, earlier, ledgers }: Landing): Fault[] {
  if (!hasOnlyTables(policy) || policy.generator || end.catalog().files.size === 0) return [];
  const wasListed = (ledger: TrackedLedger): boolean => earlier.some(({ ownPolicy }) => listedIn(ownPolicy, ledger));
  return ledgers
    .filter((ledger) => !ledger.spec && end.find(ledger).file && wasListed(ledger))
    .map((ledger) => ({
      path: policy.path,
      message: `the policy no longer lists ${end.find(ledger).path}, so its catalog would not be checked`,
      help: "add a [[ledger]] with that `path`, beside those of the tables",
    }));
}

/** The commit hook would no longer look at a file of tables whose path the policy misspells. */
function wrongPath(policy: Policy, { end }: Landing, ledger: TrackedLedger): Fault[] {
  const [listed, found] = [listedIn(policy, ledger), end.find(ledger)];
  if (!listed?.spec || !found.file || found.path === listed.path) return [];
  return [
    {
      path: policy.path,
      message: `the policy names ${listed.path}, and there is no such file; those rows are in ${found.path}`,
      help: "correct `path` under [[ledger]], or move the file in the same commit",
    },
  ];
}

/** The new `start` keys of ledgers that name no commit. A preset's may be of a history that this repository lacks. */
async function wrongStarts({ repository }: Context, policy: Policy, { earlier }: Landing): Promise<Fault[]> {
  if ((await repository.shallowCuts()).size > 0) return [];
  const startsIn = (other: Policy | undefined): string[] =>
    other?.ledgers.flatMap(({ spec }) => spec?.start ?? []) ?? [];
  const old = [presetPolicy(policy.preset), ...earlier.map(({ ownPolicy }) => ownPolicy)].flatMap(startsIn);
  const faults: Fault[] = [];
  for (const start of startsIn(policy)) {
    if (old.includes(start) || (await repository.resolve(start))) continue;
    faults.push({
      path: policy.path,
      message: `a ledger starts at ${start}, and this repository has no such commit`,
      help: "correct `start` under [[ledger]]; a rebase or a squash gives a commit a new ID",
    });
  }
  return faults;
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
  const kept = tablesOf(after.ledger.rows);
  const [lost] = [...tablesOf(asIn(after.ledger.rows, before.ledger.rows)).keys()].filter((table) => !kept.has(table));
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
  return problems.map(({ cause, ...problem }) => ({ ...problem, help, cause: cause && { ...cause, help } }));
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
