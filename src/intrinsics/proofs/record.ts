import { InvalidInput } from "../../core/errors.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Definition, Family } from "../catalog/model.js";
import type { Operation } from "../ptx/operation.js";
import { describeTargets, type TargetTable } from "../ptx/targets.js";
import { type Pins, satisfiesPin } from "../toolchain/pins.js";
import { type Prover, passed, type Trial, wasRefused } from "../toolchain/prover.js";
import {
  type EvidenceRecord,
  evidenceGap,
  evidencePath,
  formatEvidence,
  immediatesDigest,
  parseEvidence,
  probeDigest,
  provenOn,
} from "./evidence.js";
import { faultsOf, type Proof } from "./prove.js";

/** The record of a proof that holds. Versions are as the lock spells them, so a patch release changes no byte. */
export function recordOf(
  operation: Operation,
  proof: Proof,
  { ptxas }: Prover,
  pins: Pins,
): EvidenceRecord | undefined {
  const lowered = proof.claimed.filter((trial) => trial.lowered?.matches);
  const emitted = lowered[0]?.lowered?.emitted;
  if (!emitted || faultsOf(proof).length > 0) return undefined;
  const record = {
    probe: probeDigest(operation),
    emitted,
    lowers: { llc: pins.llvm, on: targetsOf(lowered, pins.targetTable) },
  };
  const assembled = proof.claimed.filter(passed);
  if (!ptxas || assembled.length === 0) return record;

  const refusals = proof.outside.filter(wasRefused);
  const versions = refusals.filter(({ on }) => operation.support.some(({ target }) => target === on.target));
  const targets = targetsOf(
    refusals.filter((trial) => !versions.includes(trial)),
    pins.targetTable,
  );
  const refused = [targets, ...versions.map(({ on }) => `${on.target}@${on.ptx}`)].join(" ").trim();
  const version = ptxas.tool.pinned ? pins.ptxas : ptxas.tool.version.split(".", 2).join(".");
  const immediates = assembled[0] === lowered[0] ? immediatesDigest(operation) : undefined;
  const stage = { ptxas: version, on: targetsOf(assembled, pins.targetTable) };
  return { ...record, assembles: { ...stage, ...(refused && { refused }), ...(immediates && { immediates }) } };
}

export function targetsOf(trials: readonly Trial[], table: TargetTable | undefined): string {
  return describeTargets(
    trials.map(({ on }) => on.target),
    table,
  );
}

/**
 * A family's evidence file with these records in it, or nothing if it would not change. With `prune`, it loses the
 * records of entries that no shard has any more.
 */
export async function planEvidence(
  snapshot: Snapshot,
  { directory, pins, prune }: { directory: string; pins: Pins; prune: boolean },
  family: Pick<Family<Definition>, "name" | "entries">,
  records: ReadonlyMap<string, EvidenceRecord>,
): Promise<[path: string, content: string | null] | undefined> {
  const path = evidencePath(directory, family.name);
  const bytes = await snapshot.read(path);
  const before = bytes ? readable(bytes, path, family.name) : new Map<string, EvidenceRecord>();
  const after = new Map(prune ? [] : before);
  for (const entry of family.entries) {
    const [old, fresh] = [before.get(entry.key), records.get(entry.key)];
    const record = old && fresh && !evidenceGap(entry, old, pins) ? stronger(entry, old, fresh, pins) : (fresh ?? old);
    if (record) after.set(entry.key, record);
  }
  const text = formatEvidence(after);
  return text === formatEvidence(before) ? undefined : [path, after.size > 0 ? text : null];
}

// Writing over a file that cannot be read would lose the records of the entries that this run did not probe.
function readable(bytes: Uint8Array, path: string, family: string): ReadonlyMap<string, EvidenceRecord> {
  try {
    return parseEvidence(bytes, path);
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    const again = `delete the file and run: intrinsic-ledger probe --family ${family} --per-target --record`;
    throw new InvalidInput({ ...error.fault, help: `${error.fault.help}; or ${again}` });
  }
}

/** Of two records of one probe, each stage comes from the run that showed more. The pinned ptxas outranks any other. */
function stronger(operation: Operation, old: EvidenceRecord, fresh: EvidenceRecord, pins: Pins): EvidenceRecord {
  const weight = ({ assembles }: EvidenceRecord): number =>
    assembles
      ? (satisfiesPin(assembles.ptxas, pins.ptxas) ? 1000 : 0) +
        provenOn(operation, assembles).length +
        (assembles.refused ? 0.5 : 0)
      : 0;
  const lowersMore = provenOn(operation, old.lowers).length > provenOn(operation, fresh.lowers).length;
  return {
    ...fresh,
    lowers: lowersMore ? old.lowers : fresh.lowers,
    assembles: weight(old) > weight(fresh) ? old.assembles : fresh.assembles,
  };
}
