import { CannotCheck } from "../core/errors.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { describeRow } from "../engine/ledger/model.js";
import { outOfStepNotes } from "../intrinsics/catalog/shards.js";
import { describedEntries, findRow } from "../intrinsics/manual/find-entry.js";
import { renderTerminal } from "../intrinsics/manual/outputs/terminal.js";
import { proseBlocks } from "../intrinsics/manual/prose.js";
import { operationTopic, rowTopic } from "../intrinsics/manual/readers/catalog.js";
import { readRecords } from "../intrinsics/manual/records.js";
import { type ShownEntry, shownEntry } from "../intrinsics/manual/shown-entry.js";
import { openCatalog } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface ShowOptions extends ProjectOptions {
  /** A catalog ID or an ABI ID; or any other name that only one entry has, such as its instruction. */
  id: string;
  /** The width of `page`. Default: 100. */
  columns?: number;
}

export interface ShowReport extends Report {
  entry?: ShownEntry;
  /** The entry's page, as plain text. */
  page?: string;
}

export function show(project: OpenProject, options: ShowOptions): Promise<ShowReport> {
  return runGate("show", async () => {
    const opened = await openCatalog(project, "show");
    if ("findings" in opened) return opened;
    const row = findRow(options.id, opened);
    const { catalog, overlay } = opened;
    const entry = describedEntries(opened).find(({ abiId }) => abiId === row.abiId);
    const retired = catalog.retired.some((gone) => gone.row === row);
    if (!entry && !retired) {
      throw new CannotCheck({
        message: `${describeRow(row)} is active, but no shard has an entry for it`,
        help: "run: intrinsic-ledger check",
      });
    }

    const records = await readRecords(
      project,
      overlay.families.filter(({ name }) => name === entry?.family),
    );
    const topic = entry ? operationTopic([entry], () => retired, records) : rowTopic(row, records);
    const remarks = entry && catalog.notice ? [{ title: "About the text", blocks: proseBlocks(catalog.notice) }] : [];
    return {
      ...gateReport("show", row.catalogId, { checked: { entries: 1 }, notes: outOfStepNotes(opened) }),
      entry: shownEntry(row, entry, records),
      page: renderTerminal({ ...topic, sections: [...topic.sections, ...remarks] }, options.columns ?? 100),
    };
  });
}
