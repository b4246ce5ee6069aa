import { groupBy } from "../../../core/group.js";
import { plural } from "../../../core/text.js";
import { type Block, heading, type Manual, paragraph } from "../../manual/model.js";
import { proseBlocks } from "../../manual/prose.js";
import { retiredChapter } from "../../manual/readers/catalog.js";
import { chartsAndFilters, TARGETS_GUIDE, totalBar } from "../../manual/readers/charts.js";
import type { History } from "../../manual/readers/history.js";
import { slugger } from "../../manual/slugs.js";
import type { Coverage } from "../look-up.js";
import type { RecordedCatalog } from "./entries.js";
import { entryTopic, NOT_RECORDED } from "./pages.js";

const GUIDE = `
  Each entry is one PTX instruction form, with a name, an ABI ID that never changes, and a Rust function. The entries
  of one family that give the same instruction share a page.
  ${TARGETS_GUIDE}
  A compiler back end may reach fewer targets than the instruction has, and each page gives both.`;

export function recordedManual(catalog: RecordedCatalog, llvm: string, coverage: Coverage, history: History): Manual {
  const slugOf = slugger();
  const chapters = catalog.families.map(({ name, entries }) => ({
    slug: slugOf(name),
    title: name,
    introduction: [],
    topics: [...groupBy(entries, ({ operation }) => operation).values()].map((alike) => entryTopic(alike, history)),
    notes: [],
  }));
  const tombstones = catalog.retired.map(({ row }) => row);
  const size = `${plural(catalog.entries.length, "entry")} in ${plural(chapters.length, "family")}`;
  return {
    title: "cuda-oxide intrinsics",
    edition: `Catalog ${catalog.catalogVersion}, ABI ${catalog.intrinsicAbi}, from ${llvm}: ${size}.`,
    introduction: [...proseBlocks(GUIDE), { kind: "note", label: "Not recorded", blocks: [paragraph(NOT_RECORDED)] }],
    chapters: [...chapters, ...retiredChapter(tombstones, slugOf("retired"), history)],
    ...chartsAndFilters(chapters, coverageChart(coverage, llvm)),
  };
}

function coverageChart({ imported, catalogued, excluded, left, families }: Coverage, llvm: string): Block[] {
  const byFamily = families.map(({ family, records }) => ({ label: [family], counts: [records] }));
  return [
    paragraph(`${llvm} has ${plural(imported, "NVVM intrinsic")}. One of them can give several entries.`),
    totalBar(catalogued, excluded.length, left.length),
    heading("By family"),
    { kind: "bars", series: ["Catalogued"], rows: byFamily },
  ];
}
