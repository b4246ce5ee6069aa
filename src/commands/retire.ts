import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import { withLock } from "../core/lock.js";
import { didYouMean } from "../core/near.js";
import { combineReports, gateReport, type Report, runGate } from "../core/report.js";
import { rawText } from "../core/text.js";
import { type DraftOptions, publishedTest } from "../engine/history/drafts.js";
import { deleteRow, retireRow } from "../engine/ledger/formats/abi-toml/edit.js";
import { mustParseLedger } from "../engine/ledger/formats/abi-toml/parse.js";
import { describeRow } from "../engine/ledger/model.js";
import { judge } from "../engine/policy/judge.js";
import { withdraw } from "../intrinsics/catalog/shard/withdraw.js";
import { keepsOnlyLedgers, loadOwned, unreadable } from "../intrinsics/catalog/shards.js";
import { openProject, type Project } from "../project/open.js";
import { generate } from "./generate.js";

export interface RetireOptions extends DraftOptions {
  /** A catalog ID or an ABI ID. */
  id: string;
}

/** Makes a published row a tombstone, or deletes a draft, and then regenerates. */
export function retire(options: RetireOptions): Promise<Report> {
  return runGate("retire", async () => {
    const project = await openProject(options);
    return withLock(project.root, async () => {
      const report = await retireEntry(project, options);
      if (report.outcome !== "pass") return report;
      const { generator } = project.policy;
      if (!generator) return combineReports([report, await generate(options)]);
      return {
        ...report,
        notes: [`now remove the entry from the inputs of ${generator.name}, and run: intrinsic-ledger generate`],
      };
    });
  });
}

async function retireEntry(project: Project, options: RetireOptions): Promise<Report> {
  const { root, policy, tree } = project;
  const { id } = options;
  const loaded = policy.generator || (await keepsOnlyLedgers(tree, policy)) ? undefined : await loadOwned(tree, policy);
  const broken = loaded ? unreadable(loaded) : [];
  if (broken.length > 0) return gateReport("retire", "nothing was retired", { findings: judge(broken, policy) });

  const bytes = await tree.read(policy.ledger);
  const rows = bytes ? mustParseLedger(bytes, policy.ledger).rows : [];
  const definitions = loaded?.overlay.definitions ?? [];
  const row = rows.find(({ abiId, catalogId }) => abiId === id || catalogId === id);
  const entry = definitions.find((definition) => (row ? definition.key === row.operationKey : definition.id === id));
  if (!row && !entry) {
    const known = new Set([
      ...rows.map(({ catalogId }) => catalogId),
      ...definitions.map((definition) => definition.id),
    ]);
    throw new CannotCheck({
      message: `there is no entry ${id}`,
      help: didYouMean(id, known, "run: intrinsic-ledger list"),
    });
  }
  if (row?.status === "tombstone") return gateReport("retire", `${describeRow(row)} is already retired`);

  const ledgerText = rawText(bytes ?? new Uint8Array());
  if (row && (await publishedTest(project, options))(row)) {
    await applyChanges(root, new Map([[policy.ledger, retireRow(ledgerText, row.abiId)]]));
    return gateReport("retire", `${describeRow(row)} is now a tombstone`);
  }
  if (row && rows.length === 1) {
    throw new CannotCheck({
      path: policy.ledger,
      message: `${describeRow(row)} is the only row, and a ledger needs one`,
      help: "add another entry first",
    });
  }
  const changes = new Map<string, string>();
  const shard = entry && (await tree.read(entry.source.path));
  if (entry && shard) changes.set(entry.source.path, withdraw(rawText(shard), entry.id));
  if (row) changes.set(policy.ledger, deleteRow(ledgerText, row.abiId));
  await applyChanges(root, changes);
  const notes = entry ? [`${entry.source.path} now lists ${entry.id} under \`withdrawn\``] : [];
  return gateReport("retire", row ? `${describeRow(row)} was a draft, so its row was deleted` : `${id} had no row`, {
    notes,
  });
}
