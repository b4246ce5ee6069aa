import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import { withLock } from "../core/lock.js";
import { combineReports, gateReport, type Report, runGate } from "../core/report.js";
import { rawText } from "../core/text.js";
import type { Checkout } from "../engine/outputs/project.js";
import { idsOf, noSuchEntry } from "../intrinsics/catalog/names.js";
import { findDefinition, noticeFor } from "../intrinsics/catalog/notice.js";
import { setNotice } from "../intrinsics/catalog/shard/notices.js";
import { readShards } from "../intrinsics/catalog/shards.js";
import { openShards } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";
import { generate } from "./generate.js";

export interface DeprecateOptions extends ProjectOptions {
  /** A catalog ID or an ABI ID. */
  id: string;
  /** What its callers are told. */
  reason: string;
  /** The entry to use instead. */
  use?: string;
}

/** Marks an entry as deprecated in its shard, and then regenerates. It keeps working, with a warning. */
export function deprecate(project: OpenProject, options: DeprecateOptions): Promise<Report> {
  return runGate("deprecate", async () => {
    const checkout = await openShards(project, "deprecate");
    return withLock(checkout.root, async () => {
      const report = await markEntry(checkout, options);
      return report.outcome === "pass" ? combineReports([report, await generate(project)]) : report;
    });
  });
}

async function markEntry(checkout: Checkout, { id, reason = "", use }: DeprecateOptions): Promise<Report> {
  const loaded = await readShards(checkout, "deprecate");
  if ("findings" in loaded) return loaded;
  const { root, tree } = checkout;
  const { definitions } = loaded.overlay;
  const rows = loaded.ledger?.rows ?? [];
  const entry = findDefinition(id, definitions, rows);
  if (!entry) throw noSuchEntry(id, idsOf(definitions));
  if (loaded.catalog.retired.some(({ row }) => row.operationKey === entry.key)) {
    const help = `to record why, run: intrinsic-ledger retire ${entry.id} --reason TEXT`;
    throw new CannotCheck({ message: `${entry.id} is already retired`, help });
  }
  const notice = noticeFor(entry.id, { reason, use }, definitions, rows);
  const { path } = entry.source;
  const text = rawText((await tree.read(path)) ?? new Uint8Array());
  await applyChanges(root, new Map([[path, setNotice(text, "deprecated", entry.id, notice)]]));
  return gateReport("deprecate", `${entry.id} is now deprecated, in ${path}`);
}
