import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Snapshot } from "../../core/snapshot.js";
import { formatOf } from "../ledger/formats/index.js";
import type { Row } from "../ledger/model.js";
import type { LedgerPolicy } from "../policy/policy.js";
import { bytesAt, parseVersion } from "./descriptions.js";
import { type TrackedLedger, track } from "./version.js";

/** A ledger, and a revision's files that may have it. */
export interface Sighting<Ledger extends LedgerPolicy> {
  ledger: Ledger;
  path: string;
  files: Snapshot | undefined;
}

/** Of the ledgers that a policy does not list, the one that a path which it newly lists stands for. */
export async function ledgerReplacedBy(
  listed: Sighting<LedgerPolicy>,
  dropped: readonly Sighting<TrackedLedger>[],
): Promise<TrackedLedger | undefined> {
  const { ledger } = listed;
  const known = dropped.map((sighting) => sighting.ledger);
  if (!ledger.spec) return known.find((other) => (other.spec ? hasSameStem(ledger, other) : isSameAbi(ledger, other)));
  if (dropped.length === 0) return undefined;

  const rows = await rowsAt({ ...listed, ledger: track(ledger) });
  const likenesses = await Promise.all(dropped.map(async (sighting) => likeness(rows, await rowsAt(sighting))));
  const best = Math.max(...likenesses.map((share) => share ?? 0));
  const likest = known.filter((_, n) => best > 1 / 2 && likenesses[n] === best);
  const unread = known.filter((_, n) => likenesses[n] === undefined);
  return (
    likest.find((other) => hasSameStem(ledger, other)) ??
    likest[0] ??
    known.find((other) => hasSameStem(ledger, other)) ??
    unread.find(({ spec }) => isDeepStrictEqual(spec, ledger.spec))
  );
}

async function rowsAt({ ledger, path, files }: Sighting<TrackedLedger>): Promise<readonly Row[] | undefined> {
  const file = ledger.spec && files && (await bytesAt(files, path));
  const parsed = file && parseVersion(ledger, file);
  return (parsed?.ledger ?? parsed?.partial?.ledger)?.rows;
}

/** The share of the smaller file's names that the other has too; `undefined` if either could not be read. */
function likeness(one: readonly Row[] | undefined, other: readonly Row[] | undefined): number | undefined {
  if (!one?.length || !other?.length) return undefined;
  const namesOf = (rows: readonly Row[]): Set<string> => new Set(rows.map(({ catalogId }) => catalogId));
  const [ours, theirs] = [namesOf(one), namesOf(other)];
  return [...ours].filter((name) => theirs.has(name)).length / Math.min(ours.size, theirs.size);
}

/** A file of tables may change its format, and so its extension. */
export function hasSameStem(one: LedgerPolicy, other: LedgerPolicy): boolean {
  return posix.parse(one.path).name === posix.parse(other.path).name;
}

/** Two ABI versions are two ledgers, whatever a policy lists. */
function isSameAbi(ledger: LedgerPolicy, known: LedgerPolicy): boolean {
  const [one, other] = [ledger, known].map((file) => formatOf(file).nextVersion(file.path));
  return !one || !other || posix.basename(one) === posix.basename(other);
}
