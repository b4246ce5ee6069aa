import { groupBy } from "../../../core/group.js";
import { plural } from "../../../core/text.js";
import { type Block, heading, type Manual, paragraph } from "../../manual/model.js";
import { proseBlocks } from "../../manual/prose.js";
import { retiredChapter } from "../../manual/readers/catalog.js";
import { supportChart } from "../../manual/readers/charts.js";
import type { History } from "../../manual/readers/entry-sections.js";
import { slugger } from "../../manual/slugs.js";
import { BASE_TABLE } from "../../ptx/targets.js";
import type { Coverage } from "../look-up.js";
import type { RecordedCatalog } from "./entries.js";
import { entryTopic, NOT_RECORDED } from "./pages.js";

const GUIDE = `
  Each entry is one PTX instruction form, with a name, an ABI ID that never changes, and a Rust function. The entries
  of one family that give the same instruction share a page.

  A target such as \`sm_80+\` means that one and every later one. Code for an \`a\` target, such as \`sm_90a\`, runs on
  that architecture alone; \`sm_100f+\` means the \`a\` and \`f\` targets of that family. A compiler back end may reach
  fewer targets than the instruction has, and each page gives both.`;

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
  const targets = BASE_TABLE.targets.map(({ name }) => name);
  const size = `${plural(catalog.entries.length, "entry")} in ${plural(chapters.length, "family")}`;
  return {
    title: "cuda-oxide intrinsics",
    edition: `Catalog ${catalog.catalogVersion}, ABI ${catalog.intrinsicAbi}, from ${llvm}: ${size}.`,
    introduction: [...proseBlocks(GUIDE), { kind: "note", label: "Not recorded", blocks: [paragraph(NOT_RECORDED)] }],
    chapters: [...chapters, ...retiredChapter(tombstones, slugOf("retired"), history)],
    appendices: [
      { slug: "support", title: "Support by target", blocks: supportChart(chapters, targets) },
      { slug: "coverage", title: "Coverage of LLVM", blocks: coverageChart(coverage, llvm) },
    ],
    targets: { label: "GPU", values: targets },
    ptxVersions: BASE_TABLE.ptxVersions,
  };
}

function coverageChart({ imported, catalogued, excluded, left, families }: Coverage, llvm: string): Block[] {
  const all = { label: ["All"], counts: [catalogued, excluded.length, left.length] };
  const byFamily = families.map(({ family, records }) => ({ label: [family], counts: [records] }));
  return [
    paragraph(`${llvm} has ${plural(imported, "NVVM intrinsic")}. One of them can give several entries.`),
    { kind: "bars", series: ["Catalogued", "Excluded", "Left"], rows: [all] },
    heading("By family"),
    { kind: "bars", series: ["Catalogued"], rows: byFamily },
  ];
}
