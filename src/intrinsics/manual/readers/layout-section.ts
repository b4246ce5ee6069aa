import { groupBy } from "../../../core/group.js";
import { plural } from "../../../core/text.js";
import type { Entry } from "../../catalog/model.js";
import { countOf, type Layout, UNSPECIFIED } from "../../ptx/layout.js";
import { publicArgs } from "../../ptx/operation.js";
import { cases, routine } from "../cases.js";
import { formulaOf, pictureOf } from "../layout-picture.js";
import { type Block, listings, paragraph, type Section, type Text, type Variant } from "../model.js";
import { proseText } from "../prose.js";

/** Operands that are laid out alike, and so share a picture. */
interface Fragment {
  names: string[];
  layout: Layout | typeof UNSPECIFIED;
  registers: number;
}

/** More pictures of one operand than this differ in little but their size, and an abridged page shows a few. */
const MOST_PICTURES = 24;

const KEY = proseText(
  "A cell gives a thread, such as T5, and the numbers of its elements in register order. " +
    "The formulas place element `i` of thread `t`, and their divisions round down.",
);

export function layoutSection(members: readonly { entry: Entry; variant: Variant }[]): Section {
  const known = members.map(({ entry, variant }) => ({ variant, fragments: fragmentsOf(entry) }));
  const all = known.flatMap(({ fragments }) => fragments);
  const blocks = [...new Set(all.map(({ names }) => names[0]))].flatMap((first) => {
    const pictures = cases(
      known,
      ({ fragments }) => fragments.filter(({ names }) => names[0] === first),
      (fragments) => fragments.flatMap(describe),
    );
    return pictures.length > MOST_PICTURES ? routine(pictures) : pictures;
  });
  const drawn = all.some(({ layout }) => layout !== UNSPECIFIED);
  return { title: "Fragment layouts", blocks: drawn ? [paragraph(...KEY), ...blocks] : blocks };
}

function fragmentsOf(entry: Entry): Fragment[] {
  const { layouts } = entry;
  if (!layouts) return [];
  const each = [...publicArgs(entry), ...entry.results].flatMap(({ name, type }) => {
    const layout = Object.hasOwn(layouts, name) ? layouts[name] : undefined;
    const registers = type.kind === "array" && layout !== UNSPECIFIED ? type.length : 1;
    return layout ? [{ name, layout, registers }] : [];
  });
  const alike = groupBy(each, ({ layout, registers }) => JSON.stringify([layout, registers]));
  return [...alike.values()].map((group) => {
    const [{ layout, registers }] = group;
    return { names: group.map(({ name }) => name), layout, registers };
  });
}

function describe({ names, layout, registers }: Fragment): Block[] {
  const separator = (n: number): string => (n < names.length - 1 ? ", " : " and ");
  const operands: Text = names.flatMap((code, n) => [n === 0 ? "" : separator(n), { code }]);
  if (layout === UNSPECIFIED) {
    const why = " unspecified: which thread holds which element may differ from one GPU to another.";
    return [paragraph("PTX leaves the layout of ", ...operands, why)];
  }
  const { matrix, size, thread, element, note } = layout;
  const elements = countOf(element);
  const packing =
    elements > registers ? `${elements / registers} to a register, from its low bits up` : "one to a register";
  const shares = `Each of ${plural(countOf(thread), "thread")} has ${plural(elements, "element")}, ${packing}. `;
  const formulas = [
    ...(size.copy > 1 ? [{ label: "Matrix", code: formulaOf(layout, "copy") }] : []),
    { label: "Row", code: formulaOf(layout, "row") },
    { label: "Column", code: formulaOf(layout, "column") },
  ];
  const title = { strong: `${matrix}, ${size.row} × ${size.column}` };
  return [
    paragraph(title, ", in ", ...operands, `. ${shares}`, ...proseText(note)),
    listings(formulas),
    { kind: "layout", picture: pictureOf(layout) },
  ];
}
