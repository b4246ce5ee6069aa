import { groupBy } from "../../../core/group.js";
import { compareText, plural } from "../../../core/text.js";
import type { Imported } from "../../catalog/llvm/imported.js";
import type { Catalog } from "../../catalog/model.js";
import { BASE_TABLE } from "../../ptx/targets.js";
import { type Block, type Chapter, heading, type Manual, paragraph, plainText } from "../model.js";
import { chapterPath, variantsOf } from "../pages.js";
import { proseText } from "../prose.js";

const REASONS = {
  "does-not-lower": "Does not lower.",
  "ptxas-refuses": "Refused by ptxas.",
  internal: "Internal to the compiler.",
};

export function exclusionsOf(excluded: Catalog["excluded"]): Manual["exclusions"] {
  return [...groupBy(excluded, ({ reason, note }) => `${REASONS[reason]} ${note}`)].map(([reason, group]) => ({
    names: group.map(({ symbol }) => symbol),
    reason: plainText(proseText(reason)),
  }));
}

/** How the manual writes a set of targets, for its introduction. */
export const TARGETS_GUIDE = `
  A target such as \`sm_80+\` means that one and every later one. Code for an \`a\` target, such as \`sm_90a\`, runs on
  that architecture alone; \`sm_100f+\` means the \`a\` and \`f\` targets of that family.`;

/** The appendices and the filters of every manual of PTX intrinsics. */
export function chartsAndFilters(
  chapters: readonly Chapter[],
  coverage: readonly Block[],
  { targets, ptxVersions } = BASE_TABLE,
): Pick<Manual, "appendices" | "targets" | "ptxVersions"> {
  const names = targets.map(({ name }) => name);
  return {
    appendices: [
      { slug: "support", title: "Support by target", blocks: supportChart(chapters, names) },
      { slug: "coverage", title: "Coverage of LLVM", blocks: coverage },
    ],
    targets: { label: "GPU", values: names },
    ptxVersions,
  };
}

/** The bar for all of LLVM's records. */
export function totalBar(catalogued: number, excluded: number, left: number): Block {
  const rows = [{ label: ["All"], counts: [catalogued, excluded, left] }];
  return { kind: "bars", series: ["Catalogued", "Excluded", "Left"], rows };
}

function supportChart(chapters: readonly Chapter[], columns: readonly string[]): Block[] {
  const rows = chapters.map((chapter) => {
    const variants = variantsOf(chapter).filter(({ retired }) => !retired);
    const claims = [...groupBy(variants, ({ support }) => support)];
    const count = (column: string): number =>
      claims
        .filter(([support]) => support.some(({ target }) => target === column))
        .reduce((sum, [, sharing]) => sum + sharing.length, 0);
    const link = { page: chapterPath(chapter.slug), label: chapter.title };
    return { link, total: variants.length, counts: columns.map(count) };
  });
  return [
    paragraph("Where each family runs: whole, or with the given number of its entries."),
    { kind: "heatmap", columns, rows },
  ];
}

export function coverageChart({ families, entries, excluded }: Catalog, imported: Imported): Block[] {
  const symbolsOf = (list: Catalog["entries"]): Set<string> => new Set(list.flatMap(({ llvm }) => llvm?.symbol ?? []));
  const catalogued = symbolsOf(entries);
  const total = imported.records.size;
  const left = total - new Set([...catalogued, ...excluded.map(({ symbol }) => symbol)]).size;
  const byFamily = families
    .toSorted((a, b) => compareText(a.title, b.title))
    .map((family) => ({
      label: [family.title],
      counts: [symbolsOf(family.entries).size, excluded.filter((record) => record.family === family.name).length],
    }));
  const reasons = [...groupBy(excluded, ({ reason, note }) => `${reason} ${note}`).values()].map((group) => [
    paragraph({ strong: REASONS[group[0].reason] }, " ", ...proseText(group[0].note)),
    paragraph(...group.flatMap(({ symbol }, n) => [n > 0 ? ", " : "", { code: symbol }])),
  ]);
  return [
    paragraph(
      `LLVM ${imported.llvmVersion} has ${plural(total, "NVVM intrinsic")}. One of them can give several entries, and ` +
        `the catalog has ${plural(entries.filter(({ llvm }) => !llvm).length, "entry")} in plain PTX besides.`,
    ),
    totalBar(catalogued.size, excluded.length, left),
    heading("By family"),
    { kind: "bars", series: ["Catalogued", "Excluded"], rows: byFamily },
    ...(reasons.length > 0 ? [heading("Excluded"), { kind: "list" as const, items: reasons }] : []),
  ];
}
