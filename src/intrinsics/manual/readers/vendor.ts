import { cases } from "../cases.js";
import {
  type Block,
  factTable,
  listings,
  paragraph,
  plainText,
  type Text,
  type Topic,
  table,
  type Variant,
} from "../model.js";

/** What the other vendors' files say of one intrinsic. */
export interface VendorEntry {
  name: string;
  aliases: readonly string[];
  summary: Text;
  prototype: string;
  /** Code that declares the types in the prototype. */
  declarations?: string;
  operands: readonly { name: string; type: string; note: Text }[];
  attributes: readonly { name: string; meaning: string }[];
  /** Where it runs: as the source writes it, in a sentence, and as the values of the filter. */
  targets: { brief: string; sentence: Text; values: readonly string[] };
  /** What a compiler made of a call. */
  lowering?: readonly Block[];
  /** A comment beside it that is not its description. */
  remark?: string;
}

export interface VendorTopic {
  name: string;
  summary: Text;
  description: readonly Block[];
  entries: readonly VendorEntry[];
  /** It has prose, though perhaps only beside its operands. */
  documented?: boolean;
}

/** `anchorOf` must be one `slugger()` for the whole manual. */
export function vendorTopic(
  { name, summary, description, entries, documented }: VendorTopic,
  language: string,
  anchorOf: (name: string) => string,
): Topic {
  const undocumented = description.length === 0 && summary.length === 0 && !documented;
  const members = entries.map((entry) => {
    const variant: Variant = {
      anchor: anchorOf(entry.name),
      name: entry.name,
      aliases: entry.aliases,
      summary: entry.summary,
      targets: entry.targets.brief,
      support: entry.targets.values.map((target) => ({ target })),
      ...(undocumented && { undocumented }),
    };
    return { ...entry, variant };
  });
  const syntax = ([code, declarations]: readonly [string, string | undefined]): Block[] => [
    listings([{ label: language, code }, ...(declarations ? [{ label: "Types", code: declarations }] : [])]),
  ];
  const lowering = cases(
    members,
    (member) => member.lowering ?? [],
    (blocks) => [...blocks],
  );
  const asParagraph = (text: Text): Block[] => [paragraph(...text)];
  const remarks = cases(
    members,
    ({ remark = "" }) => remark,
    (remark) => (remark ? [paragraph(`A comment above it in the source: ${remark}`)] : []),
  );
  const prose = undocumented ? [paragraph("The source has no description of it.")] : description;
  return {
    name,
    summary,
    variants: members.map(({ variant }) => variant),
    sections: [
      {
        title: "Syntax",
        blocks: cases(members, ({ prototype, declarations }) => [prototype, declarations] as const, syntax),
      },
      { title: "Operands", blocks: cases(members, ({ operands }) => operands, operandTable) },
      { title: "Description", blocks: [...prose, ...remarks] },
      { title: "Attributes", blocks: cases(members, ({ attributes }) => attributes, attributeTable) },
      { title: "Targets", blocks: cases(members, ({ targets }) => targets.sentence, asParagraph) },
      ...(lowering.length > 0 ? [{ title: "Compiles to", blocks: lowering }] : []),
    ],
  };
}

function operandTable(operands: VendorEntry["operands"]): Block[] {
  if (operands.length === 0) return [paragraph("None.")];
  const noted = operands.some(({ note }) => plainText(note) !== "");
  const rows = operands.map(({ name, type, note }) => [[name], [{ code: type }], ...(noted ? [note] : [])]);
  return [table(["Operand", "Type", ...(noted ? ["Meaning"] : [])], rows)];
}

function attributeTable(attributes: VendorEntry["attributes"]): Block[] {
  if (attributes.length === 0) return [paragraph("None.")];
  const rows = attributes.map(({ name, meaning }) => [[{ code: name }], [meaning]]);
  return [factTable(rows)];
}
