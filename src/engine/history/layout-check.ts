import { isDeepStrictEqual } from "node:util";
import type { Fault, Finding } from "../../core/finding.js";
import { unverified } from "../../core/report.js";
import type { Policy } from "../policy/policy.js";
import { presetPolicy } from "../policy/presets.js";
import { type Context, findingsIn } from "./context.js";
import { misdescribed } from "./descriptions.js";
import { emigratedTables } from "./forgotten.js";
import type { Landing } from "./landing.js";
import { rereadingFindings } from "./rereading.js";
import { listedIn, madeAt, type TrackedLedger } from "./version.js";

/** Validates what the policy that would land says of the project's files. `changed` is that policy, if it is new. */
export async function layoutFindings(
  context: Context,
  landing: Landing,
  changed: Policy | undefined,
): Promise<Finding[]> {
  const { end, ledgers } = landing;
  const problems = await emigratedTables(landing);
  for (const ledger of ledgers) problems.push(...(await misdescribed(ledger, end.ownPolicy, end.snapshot)));
  const findings = findingsIn(
    context,
    problems.map((problem) => madeAt(end.id, problem)),
  );
  if (!changed) return findings;

  const faults = [
    ...wrongCatalog(context, landing),
    ...unlistedCatalog(context, changed, landing),
    ...ledgers.flatMap((ledger) => wrongPath(changed, landing, ledger)),
    ...(await wrongStarts(context, changed, landing)),
  ];
  findings.push(...faults.map(unverified));
  for (const ledger of ledgers) findings.push(...(await rereadingFindings(context, changed, landing, ledger)));
  return findings;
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
function unlistedCatalog({ sourceFor }: Context, policy: Policy, { end, earlier, ledgers }: Landing): Fault[] {
  if (sourceFor(policy).meanings.paths.length > 0 || end.catalog().files.size === 0) return [];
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
