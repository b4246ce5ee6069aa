import { CannotCheck } from "../core/errors.js";
import { didYouMean } from "../core/near.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import type { Row } from "../engine/ledger/model.js";
import { describeRow } from "../engine/ledger/model.js";
import type { Entry } from "../intrinsics/catalog/model.js";
import { renderTerminal } from "../intrinsics/manual/outputs/terminal.js";
import { proseBlocks } from "../intrinsics/manual/prose.js";
import { operationTopic, otherNames, rowTopic } from "../intrinsics/manual/readers/catalog.js";
import { readRecords } from "../intrinsics/manual/records.js";
import { type ShownEntry, shownEntry } from "../intrinsics/manual/shown-entry.js";
import { type OpenCatalog, openCatalog, outOfStepNotes } from "../project/catalog.js";
import type { ProjectOptions } from "../project/open.js";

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

const MOST_SUGGESTED = 12;

export function show(options: ShowOptions): Promise<ShowReport> {
  return runGate("show", async () => {
    const opened = await openCatalog("show", options);
    if ("findings" in opened) return opened;
    const row = findRow(options.id, opened);
    const { catalog, overlay, project } = opened;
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
      options,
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

function describedEntries({ catalog }: OpenCatalog): Entry[] {
  return [...catalog.entries, ...catalog.retired.flatMap(({ entry }) => entry ?? [])];
}

function findRow(id: string, opened: OpenCatalog): Row {
  const rows = opened.ledger?.rows ?? [];
  const wanted = id.trim().toLowerCase();
  const own = rows.find(({ abiId, catalogId }) => abiId === wanted || catalogId.toLowerCase() === wanted);
  if (own) return own;
  if (opened.unassigned.some((definition) => definition.id === wanted)) {
    throw new CannotCheck({ message: `${id} has no ABI ID yet`, help: "run: intrinsic-ledger sync" });
  }

  const entries = describedEntries(opened);
  const namesOf = (entry: Entry): string[] => [
    entry.key,
    entry.operation,
    entry.llvm?.symbol ?? entry.key,
    ...otherNames(entry),
  ];
  const named = entries.filter((entry) => namesOf(entry).some((name) => name.toLowerCase() === wanted));
  const only = named.length === 1 && rows.find(({ abiId }) => abiId === named[0]?.abiId);
  if (only) return only;
  if (named.length > 1) {
    const some = named.slice(0, MOST_SUGGESTED).map((entry) => entry.id);
    const rest =
      named.length > some.length ? `, or another from: intrinsic-ledger list --family ${named[0]?.family}` : "";
    throw new CannotCheck({
      message: `${id} names ${plural(named.length, "entry")}`,
      help: `choose one of ${some.join(", ")}${rest}`,
    });
  }
  if (opened.overlay.imported.records.has(id)) {
    throw new CannotCheck({ message: `no entry calls ${id}`, help: `to write one, run: intrinsic-ledger add ${id}` });
  }
  const known = /^i\d+$/.test(wanted)
    ? rows.map(({ abiId }) => abiId)
    : wanted.includes(".")
      ? entries.flatMap(namesOf)
      : rows.map(({ catalogId }) => catalogId);
  throw new CannotCheck({
    message: `there is no entry ${id}`,
    help: didYouMean(id, new Set(known), "for the IDs, run: intrinsic-ledger list"),
  });
}
