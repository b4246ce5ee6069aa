import { applyChanges } from "../../core/apply.js";
import { InvalidInput } from "../../core/errors.js";
import { withLock } from "../../core/lock.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Checkout } from "../../engine/outputs/project.js";
import type { Definition, Family } from "../catalog/model.js";
import type { Operation } from "../ptx/operation.js";
import { type Pins, satisfiesPin } from "../toolchain/pins.js";
import { type Prover, passed, type Trial, wasRefused } from "../toolchain/prover.js";
import {
  damageOf,
  type Evidence,
  type EvidenceRecord,
  evidenceGap,
  evidencePath,
  formatEvidence,
  immediatesDigest,
  probeDigest,
  provenOn,
  readEvidence,
} from "./evidence.js";
import { faultsOf, type Proof } from "./prove.js";
import { type Provable, type Selection, wholeFamilies } from "./selection.js";
import { describeTried } from "./tally.js";

/** The records of the proofs that hold. */
export function recordsOf(proofs: ReadonlyMap<Provable, Proof>, prover: Prover, pins: Pins): Evidence {
  const records = new Map<string, EvidenceRecord>();
  for (const [entry, proof] of proofs) {
    const record = recordOf(entry, proof, prover, pins);
    if (record) records.set(entry.key, record);
  }
  return records;
}

/** Versions are as the lock spells them, so a patch release changes no byte. */
function recordOf(operation: Operation, proof: Proof, { ptxas }: Prover, pins: Pins): EvidenceRecord | undefined {
  const lowered = proof.claimed.filter((trial) => trial.lowered?.matches);
  const emitted = lowered[0]?.lowered?.emitted;
  if (!emitted || faultsOf(proof).length > 0) return undefined;
  const record = {
    probe: probeDigest(operation),
    emitted,
    lowers: { llc: pins.llvm, on: describeTried(lowered, pins.targetTable) },
  };
  const assembled = proof.claimed.filter(passed);
  if (!ptxas || assembled.length === 0) return record;

  const refused = describeRefusals(operation, proof.outside.filter(wasRefused), pins);
  const version = ptxas.tool.pinned ? pins.ptxas : ptxas.tool.version.split(".", 2).join(".");
  const immediates = assembled[0] === lowered[0] ? immediatesDigest(operation) : undefined;
  const stage = { ptxas: version, on: describeTried(assembled, pins.targetTable) };
  return { ...record, assembles: { ...stage, ...(refused && { refused }), ...(immediates && { immediates }) } };
}

/** The targets outside the claim, and then `target@version` for each PTX version that a claimed target refused. */
function describeRefusals({ support }: Operation, refusals: readonly Trial[], pins: Pins): string {
  const isClaimed = ({ on }: Trial): boolean => support.some(({ target }) => target === on.target);
  const unclaimed = refusals.filter((trial) => !isClaimed(trial));
  const versions = refusals.filter(isClaimed).map(({ on }) => `${on.target}@${on.ptx}`);
  return [describeTried(unclaimed, pins.targetTable), ...versions].join(" ").trim();
}

/** Adds the records to the selected families' files, and resolves to the paths that changed. */
export function writeEvidence(
  { root, tree, policy }: Checkout,
  selection: Selection,
  records: Evidence,
  pins: Pins,
): Promise<string[]> {
  // An entry that a faulty shard fails to give has not been removed.
  const settings = { directory: policy.catalog.directory, pins, prune: selection.problems.length === 0 };
  return withLock(root, async () => {
    const planned = wholeFamilies(selection).map((family) => planEvidence(tree, settings, family, records));
    const changes = new Map((await Promise.all(planned)).filter((change) => change !== undefined));
    await applyChanges(root, changes);
    return [...changes.keys()];
  });
}

/**
 * A family's evidence file with these records in it, or nothing if it would not change. With `prune`, it loses the
 * records of entries that no shard has any more.
 */
async function planEvidence(
  snapshot: Snapshot,
  { directory, pins, prune }: { directory: string; pins: Pins; prune: boolean },
  family: Pick<Family<Definition>, "name" | "entries">,
  records: Evidence,
): Promise<[path: string, content: string | null] | undefined> {
  const path = evidencePath(directory, family.name);
  // Writing over a file that cannot be read would lose the records of the entries that this run did not probe.
  const before = await readEvidence(snapshot, directory, family.name).catch((error) => {
    throw new InvalidInput(damageOf(error, `--family ${family.name} --per-target`));
  });
  const after = new Map(prune ? [] : before);
  for (const entry of family.entries) {
    const [old, fresh] = [before.get(entry.key), records.get(entry.key)];
    const record = old && fresh && !evidenceGap(entry, old, pins) ? stronger(entry, old, fresh, pins) : (fresh ?? old);
    if (record) after.set(entry.key, record);
  }
  const text = formatEvidence(after);
  return text === formatEvidence(before) ? undefined : [path, after.size > 0 ? text : null];
}

/** Of two records of one probe, each stage comes from the run that showed more. The pinned ptxas outranks any other. */
function stronger(operation: Operation, old: EvidenceRecord, fresh: EvidenceRecord, pins: Pins): EvidenceRecord {
  const weight = ({ assembles }: EvidenceRecord): number => {
    if (!assembles) return 0;
    const forPin = satisfiesPin(assembles.ptxas, pins.ptxas) ? 1000 : 0;
    const tieBreak = assembles.refused ? 0.5 : 0;
    return forPin + provenOn(operation, assembles).length + tieBreak;
  };
  const lowersMore = provenOn(operation, old.lowers).length > provenOn(operation, fresh.lowers).length;
  return {
    ...fresh,
    lowers: lowersMore ? old.lowers : fresh.lowers,
    assembles: weight(old) > weight(fresh) ? old.assembles : fresh.assembles,
  };
}
