import { type Document, readJson } from "../../../core/document.js";
import { InvalidInput } from "../../../core/errors.js";
import type { Snapshot } from "../../../core/snapshot.js";
import type { Policy } from "../../../engine/policy/policy.js";
import { catalogJsonPath, schemaNotes } from "./format.js";
import { movedInputs } from "./stamps.js";

/** We read an output of their generator, and not its inputs, so the notes say if it has fallen behind them. */
export async function openCatalogJson(
  snapshot: Snapshot,
  policy: Policy,
): Promise<{ document: Document; notes: string[] }> {
  const path = catalogJsonPath(policy);
  const bytes = await snapshot.read(path);
  if (!bytes) {
    const help = "restore it from Git, or run: intrinsic-ledger generate";
    throw new InvalidInput({ path, message: `${snapshot.label} has no such file`, help });
  }
  const document = readJson(bytes, path);
  return { document, notes: [...schemaNotes(document), ...(await stalenessNotes(snapshot, policy, document))] };
}

async function stalenessNotes(snapshot: Snapshot, policy: Policy, catalog: Document): Promise<string[]> {
  try {
    const [moved] = await movedInputs(snapshot, policy, catalog);
    return moved ? [`${catalog.path} was read, and is older than ${moved}; run: intrinsic-ledger generate`] : [];
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    return [`${catalog.path} was read, and could not be held against its inputs; run: intrinsic-ledger check`];
  }
}
