import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import { writeWhole } from "../core/files.js";
import { digest } from "../core/hash.js";
import { withLock } from "../core/lock.js";
import { combineReports, gateReport, type Report, runGate } from "../core/report.js";
import type { Changes } from "../core/snapshot.js";
import { stateDirectory } from "../core/state.js";
import { rawText } from "../core/text.js";
import { deleteRow, retireRow } from "../engine/formats/abi-toml/edit.js";
import { mustParseAbi } from "../engine/formats/abi-toml/parse.js";
import type { BaseOptions } from "../engine/history/base.js";
import { publishedTest } from "../engine/history/drafts.js";
import { conductOf } from "../engine/ledger/conduct.js";
import { type AbiRow, describeRow } from "../engine/ledger/model.js";
import type { Checkout } from "../engine/outputs/project.js";
import { judge } from "../engine/policy/judge.js";
import { currentLedger } from "../engine/policy/policy.js";
import type { Definition } from "../intrinsics/catalog/model.js";
import { idsOf, noSuchEntry } from "../intrinsics/catalog/names.js";
import { planRetirementNotice, refuseIfSuccessor } from "../intrinsics/catalog/retirement.js";
import { withdraw } from "../intrinsics/catalog/shard/withdraw.js";
import { unreadable } from "../intrinsics/catalog/shards.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";
import { generate } from "./generate.js";

export interface RetireOptions extends ProjectOptions, BaseOptions {
  /** A catalog ID or an ABI ID. */
  id: string;
  /** Why it went. Default: the reason for which it was deprecated. */
  reason?: string;
  /** The entry to use instead. */
  use?: string;
}

/** Makes a published row a tombstone, or deletes a draft, and then regenerates. */
export function retire(project: OpenProject, options: RetireOptions): Promise<Report> {
  return runGate("retire", async () => {
    const checkout = await project.checkout();
    return withLock(checkout.root, async () => {
      const report = await retireEntry(project, checkout, options);
      if (report.outcome !== "pass") return report;
      const { afterRetiring } = checkout.source;
      const whole = afterRetiring
        ? { ...report, notes: [afterRetiring] }
        : combineReports([report, await generate(project)]);
      if (whole.outcome === "pass") rmSync(unfinishedFolder(checkout.root), { recursive: true, force: true });
      return whole;
    });
  });
}

/** A deleted draft leaves no trace of its ID. Its names are kept here until the outputs have followed. */
function unfinishedFolder(root: string): string {
  return join(stateDirectory(root), "retiring", digest(root));
}

function unfinishedMark(root: string, name: string): string {
  return join(unfinishedFolder(root), digest(name));
}

async function retireEntry(project: OpenProject, checkout: Checkout, options: RetireOptions): Promise<Report> {
  const { root, policy, tree } = checkout;
  const { id } = options;
  const ledger = currentLedger(policy);
  const loaded = await (await project.sourceIn(tree, policy)).editableShards?.(tree);
  const broken = loaded ? unreadable(loaded) : [];
  if (broken.length > 0) return gateReport("retire", "nothing was retired", { findings: judge(broken, policy) });

  if (!conductOf(ledger).hasEntries) {
    const message = "this ledger is a table in the project's own format, which `retire` does not edit";
    throw new CannotCheck({ message, help: "edit the file by hand, or with the project's own tools" });
  }
  const bytes = await tree.read(policy.ledger);
  const rows = bytes ? mustParseAbi(bytes, ledger.path).rows : [];
  const definitions = loaded?.overlay.definitions ?? [];
  const name = definitions.find(({ betterName }) => betterName === id)?.id ?? id;
  const row = rows.find(({ abiId, catalogId }) => abiId === name || catalogId === name);
  const entry = definitions.find((definition) => (row ? definition.key === row.operationKey : definition.id === name));
  if (!row && !entry) {
    if (existsSync(unfinishedMark(root, id))) {
      return gateReport("retire", `${id} was deleted by a run that did not finish`);
    }
    throw noSuchEntry(id, new Set([...rows.map(({ catalogId }) => catalogId), ...idsOf(definitions)]));
  }
  const planNotice = (): Promise<Changes> => planRetirementNotice(tree, entry, options, definitions, rows);
  if (row?.status === "tombstone") {
    await applyChanges(root, await planNotice());
    return gateReport("retire", `${describeRow(row)} is already retired`);
  }

  const ledgerText = rawText(bytes ?? new Uint8Array());
  if (row && (await publishedTest(project, ledger, options))(row)) {
    const withTombstone = retireRow(ledgerText, row.abiId);
    await applyChanges(root, new Map(await planNotice()).set(policy.ledger, withTombstone));
    return gateReport("retire", `${describeRow(row)} is now a tombstone`);
  }
  if (row && rows.length === 1) {
    throw new CannotCheck({
      path: policy.ledger,
      message: `${describeRow(row)} is the only row, and a ledger needs one`,
      help: "add another entry first",
    });
  }
  if (entry) refuseIfSuccessor(entry, definitions);
  return deleteDraft(checkout, { id, row, entry }, ledgerText);
}

/** What `id` named: an unpublished row, an entry, or both. */
interface Draft {
  id: string;
  row?: AbiRow;
  entry?: Definition;
}

async function deleteDraft(
  { root, policy, tree }: Checkout,
  { id, row, entry }: Draft,
  ledgerText: string,
): Promise<Report> {
  const changes = new Map<string, string>();
  const shard = entry && (await tree.read(entry.source.path));
  if (entry && shard) changes.set(entry.source.path, withdraw(rawText(shard), entry.id));
  if (row) changes.set(policy.ledger, deleteRow(ledgerText, row.abiId));
  const names = new Set(row ? [id, row.abiId, row.catalogId] : [id]);
  for (const name of names) writeWhole(unfinishedMark(root, name), name);
  await applyChanges(root, changes);
  const notes = entry ? [`${entry.source.path} now lists ${entry.id} under \`withdrawn\``] : [];
  const summary = row ? `${describeRow(row)} was a draft, so its row was deleted` : `${id} had no row`;
  return gateReport("retire", summary, { notes });
}
