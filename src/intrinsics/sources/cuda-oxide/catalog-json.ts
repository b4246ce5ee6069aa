import { type Document, readJson } from "../../../core/document.js";
import { InvalidInput } from "../../../core/errors.js";
import type { Snapshot } from "../../../core/snapshot.js";
import type { Policy } from "../../../engine/policy/policy.js";
import { mustRead } from "../../catalog/must-read.js";
import { catalogJsonPath, schemaNotes } from "./format.js";
import { REGENERATE } from "./read.js";
import { changedInputs } from "./stamps.js";

/** We read an output of their generator, and not its inputs, so the notes say if it has fallen behind them. */
export async function openCatalogJson(
  snapshot: Snapshot,
  policy: Policy,
): Promise<{ document: Document; notes: string[] }> {
  const path = catalogJsonPath(policy);
  const document = readJson(await mustRead(snapshot, path, REGENERATE), path);
  return { document, notes: [...schemaNotes(document), ...(await stalenessNotes(snapshot, policy, document))] };
}

async function stalenessNotes(snapshot: Snapshot, policy: Policy, catalog: Document): Promise<string[]> {
  try {
    const [input] = await changedInputs(snapshot, policy, catalog);
    return input ? [`${catalog.path} was read, and is older than ${input}; run: intrinsic-ledger generate`] : [];
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    return [`${catalog.path} was read, and could not be held against its inputs; run: intrinsic-ledger check`];
  }
}
