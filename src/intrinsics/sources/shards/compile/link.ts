import type { Problem } from "../../../../core/finding.js";
import { holdAgainstLedger } from "../../../catalog/ledger-faults.js";
import { activeEntries, headOf } from "../../../catalog/load.js";
import type { CatalogHead } from "../../../catalog/model.js";
import { linkShards, type SharedInputs, withEntries } from "../../../catalog/overlay.js";
import type { CatalogLedger } from "../../../catalog/rows.js";
import { slipProblems } from "../../../catalog/slips.js";
import type { CompiledFamily } from "./family.js";
import { restoreOutlines } from "./outline.js";

/** What follows from the inputs alone, whatever the policy's verdicts and the history are. It is plain data. */
export interface Diagnosis {
  /** How many are active. */
  entries: number;
  /** The faults of the inputs. */
  problems: Problem[];
  /** The entries that their evidence does not prove. */
  unproven: Problem[];
}

export interface Linked {
  diagnosis: Diagnosis;
  head: CatalogHead;
  /** Those of `head`, in its order. */
  families: CompiledFamily[];
}

/** Holds the families against each other and against the ledger. No shard is read. `ofRows` are the ledger's own faults. */
export function link(
  shared: SharedInputs,
  ledger: CatalogLedger,
  ofRows: readonly Problem[],
  compiled: readonly CompiledFamily[],
): Linked {
  const shards = compiled.map(({ shard, outlines }) =>
    withEntries(shard, restoreOutlines(outlines, shard.family?.path ?? "")),
  );
  const overlay = linkShards(shared, shards);
  const { unassigned, problems } = holdAgainstLedger(overlay, ledger, ({ signature }) => signature);
  const head = headOf(overlay, ledger);
  const families = head.families.flatMap(({ path }) => compiled.find(({ shard }) => shard.family?.path === path) ?? []);
  const slipped = activeEntries(
    overlay.definitions.filter(({ slips }) => slips),
    ledger.rows,
  );
  const diagnosis = {
    entries: overlay.definitions.filter(({ key }) => ledger.rows.get(key)?.status === "active").length,
    problems: [...withLedgerProblems(problems, ofRows), ...slipProblems([...slipped, ...unassigned])],
    unproven: families.flatMap((family) => family.unproven),
  };
  return { diagnosis, head, families };
}

function withLedgerProblems(problems: readonly Problem[], own: readonly Problem[]): Problem[] {
  // A doubled row also looks like a mismatch, and is one mistake.
  const isDoubled = own.some(({ rule }) => rule === "ledger/duplicate");
  return [...own, ...problems.filter(({ rule }) => !isDoubled || rule === "catalog/invalid")];
}
