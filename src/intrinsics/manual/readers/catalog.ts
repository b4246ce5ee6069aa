import { groupBy } from "../../../core/group.js";
import { compareText, plural } from "../../../core/text.js";
import { type AbiRow, describeSignature } from "../../../engine/ledger/model.js";
import { symbolOf } from "../../bindings/common/convention.js";
import type { Imported } from "../../catalog/llvm/imported.js";
import type { Catalog, Entry, Family } from "../../catalog/model.js";
import { markedSummary } from "../../catalog/notice.js";
import { claimedTargets } from "../../ptx/claim.js";
import {
  type Block,
  type Chapter,
  heading,
  listings,
  type Manual,
  paragraph,
  type Topic,
  table,
  type Variant,
} from "../model.js";
import { proseBlocks, proseText } from "../prose.js";
import { slugger } from "../slugs.js";
import { chartsAndFilters, coverageChart, exclusionsOf, TARGETS_GUIDE } from "./charts.js";
import { entrySections, type Records } from "./entry-sections.js";
import { type History, historySection } from "./history.js";
import { cudaNames, patternsOf, specialRegisters } from "./search-terms.js";

const NO_SUPPORT: Variant["support"] = [];

export function catalogManual(catalog: Catalog, imported: Imported, records: Records): Manual {
  const slugOf = slugger();
  const retired = catalog.retired.flatMap(({ entry }) => entry ?? []);
  const families = catalog.families.toSorted((a, b) => compareText(a.title, b.title));
  const chapters = families.map((family) => {
    const entries = [...family.entries, ...retired.filter((entry) => entry.family === family.name)];
    return familyChapter(family, slugOf(family.name), entries, new Set(retired), records);
  });
  const bare = catalog.retired.filter(({ entry }) => !entry).map(({ row }) => row);

  const size = `${plural(catalog.entries.length, "entry")} in ${plural(catalog.families.length, "family")}`;
  return {
    title: "PTX intrinsics",
    edition: `Catalog ${catalog.catalogVersion}, ABI ${catalog.intrinsicAbi}, from LLVM ${imported.llvmVersion}: ${size}.`,
    introduction: introduction(catalog),
    chapters: [...chapters, ...retiredChapter(bare, slugOf("retired"), records)],
    ...chartsAndFilters(chapters, coverageChart(catalog, imported), catalog.targetTable),
    exclusions: exclusionsOf(catalog.excluded),
  };
}

/** The chapter for tombstones whose entries are gone, if there are any. */
export function retiredChapter(rows: readonly AbiRow[], slug: string, records: History): Chapter[] {
  const rest = paragraph("No shard describes these any longer. The ledger keeps their IDs and names for ever.");
  const topics = rows.map((row) => rowTopic(row, records));
  return rows.length > 0 ? [{ slug, title: "Retired entries", introduction: [rest], topics, notes: [] }] : [];
}

function introduction({ notice }: Catalog): Block[] {
  const guide = `
    Each entry is one PTX instruction form, with a name, an ABI ID that never changes, and a function in Rust, CUDA C
    and LLVM IR. Entries that differ only in types or modifiers are variants of one operation, and share its page.
    ${TARGETS_GUIDE}`;
  const note: Block[] = notice ? [{ kind: "note", label: "About the text", blocks: proseBlocks(notice) }] : [];
  return [...proseBlocks(guide), ...note];
}

function familyChapter(
  family: Family,
  slug: string,
  entries: readonly Entry[],
  retired: ReadonlySet<Entry>,
  records: Records,
): Chapter {
  const { title, introduction, modifiers, example } = family;
  const notes: Block[] = [];
  const meanings = Object.entries(modifiers).map(([name, meaning]) => [[{ code: name }], proseText(meaning)]);
  if (meanings.length > 0) notes.push(heading("Modifiers"), table(["Modifier", "Meaning"], meanings));
  if (example) {
    const code: Block = { kind: "code", code: example.code.trim() };
    notes.push(heading("Example"), paragraph(`CUDA C, for ${example.target}:`), code);
  }
  const topics = [...groupBy(entries, (entry) => entry.operation).values()].map((variants) =>
    operationTopic(variants, (entry) => retired.has(entry), records),
  );
  return { slug, title, keywords: family.keywords, introduction: proseBlocks(introduction), topics, notes };
}

export function operationTopic(
  entries: readonly [Entry, ...Entry[]],
  isRetired: (entry: Entry) => boolean,
  records: Records,
): Topic {
  const members = entries.map((entry) => ({ entry, variant: variantOf(entry, isRetired(entry)) }));
  const [first] = entries;
  return {
    name: first.operation,
    summary: [],
    variants: members.map(({ variant }) => variant),
    sections: entrySections(members, records),
  };
}

/** Every name by which someone might look for an entry, besides its two IDs. */
function otherNames(entry: Entry): string[] {
  const { instruction, llvm, builtin, aliases, externs, betterName } = entry;
  const names = [instruction, llvm?.name, llvm?.symbol, symbolOf(entry), betterName, builtin, ...aliases, ...externs];
  return [...new Set([...names, ...specialRegisters(entry), ...cudaNames(entry)])].flatMap((name) => name || []);
}

export function variantOf(entry: Entry, retired = false): Variant {
  return {
    anchor: entry.abiId,
    abiId: entry.abiId,
    name: entry.id,
    aliases: otherNames(entry),
    patterns: patternsOf(entry),
    summary: proseText(markedSummary(entry, retired)),
    targets: claimedTargets(entry),
    support: retired ? NO_SUPPORT : entry.support,
    maximumPtx: entry.maximumPtx,
    ...(retired && { retired }),
  };
}

/** A tombstone whose entry is gone. */
export function rowTopic({ abiId, catalogId, operationKey, signature }: AbiRow, records: History): Topic {
  const summary = ["Retired. Only its row in the ledger remains."];
  const names = { anchor: abiId, abiId, name: catalogId, aliases: [operationKey] };
  const variant: Variant = { ...names, summary, targets: "", support: NO_SUPPORT, retired: true };
  const row = listings([
    { label: "Key", code: operationKey },
    { label: "Rust", code: describeSignature(signature) },
  ]);
  return {
    name: catalogId,
    summary: [],
    variants: [variant],
    sections: [{ title: "Syntax", blocks: [row] }, historySection([{ variant }], records)],
  };
}
