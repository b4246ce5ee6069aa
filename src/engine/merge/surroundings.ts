// The numbers that a file has spoken for outside a table's rows.
import { Disagreement } from "../../core/merge/sides.js";
import type { Constant } from "../readers/layout.js";
import { COMMENT } from "./pieces.js";
import { numberOf, type Version, type Versions } from "./versions.js";

export type Range = readonly [bigint, bigint];

const COMMENTS = new RegExp(COMMENT, "g");
const LEADING_COMMENTS = new RegExp(String.raw`^(?:[\s,;]+|${COMMENT})*`);
const NUMBER = String.raw`-?(?:0x[\da-f]+|\d+)(?:[ul]*\s*<<\s*\d\d?)?`;
/** `20`, `1 << 4`, `20-29` or `0x20 to 0x2f`, but no part of `Q4_0`, `3.1` or `version 5`. */
const MENTION = new RegExp(
  String.raw`(?<![\w.]|\b(?:version|since|rfc) )(${NUMBER})(?:\s*(?:-|–|\.{2,3}=?|to|through)\s*(${NUMBER}))?[ul]*(?!\w|\.\d)`,
  "gi",
);

/** What a table's comments mention, as in `// 20 is reserved`, and what constants with names like its own hold. */
export function spokenFor(table: string, version: Version): Range[] {
  const own = [...version.rows.values(), ...version.marks.values()].filter(({ row }) => row.table === table);
  const ids = new Set(own.filter(({ kind }) => kind === "row").map(({ row }) => numberOf(row)));
  const names = new Set(own.map(({ row }) => row.catalogId));
  const alike = version.constants.filter((other) => !names.has(other.name) && startAlike(table, other.table));
  const neighbours = alike.map(({ value }): Range => [value, value]);
  if (own.length === 0) return neighbours;

  const { text } = version;
  const first = own.reduce((at, { span }) => Math.min(at, span.start), text.length);
  const last = own.reduce((at, { span }) => Math.max(at, span.end), 0);
  const start = Math.max(0, ...["{", "\n\n", "\n\r\n"].map((opener) => text.lastIndexOf(opener, first)));
  const lines = text.slice(start, last) + LEADING_COMMENTS.exec(text.slice(last))?.[0];
  const mentions = [...(lines.match(COMMENTS) ?? []).join(";").matchAll(MENTION)].map(
    ([, from = "", to = from]): Range => {
      const [one, other] = [valueIn(from), valueIn(to)];
      return one < other ? [one, other] : [other, one];
    },
  );
  // A comment that gives a row's own number reserves nothing.
  return [...neighbours, ...mentions.filter(([from, to]) => from !== to || !ids.has(from))];
}

function valueIn(mention: string): bigint {
  const [digits = "", shift = "0"] = mention.replace("-", "").split(/[ul]*\s*<</i);
  return (BigInt(digits) << BigInt(shift)) * (mention.startsWith("-") ? -1n : 1n);
}

/** Whether two groups of constants, such as `CL_*` and `CL_INVALID_*`, may well be one table. `op*` and `open*` are not. */
function startAlike(one: string, other: string): boolean {
  const [a, b] = [one, other].map((table) => table.slice(0, Math.max(0, table.indexOf("*"))));
  const leads = (start = "", name = ""): boolean =>
    start !== "" && name.startsWith(start) && !/^[a-z]{2}/.test(name.slice(start.length - 1));
  return leads(a, b) || leads(b, a);
}

/** The two sides' new constants may not share a value if they were added at one place, or are named alike. */
export function requireOwnValues({ constants }: Version, { sides }: Versions): void {
  const values = new Map(constants.map(({ name, value }) => [name, value]));
  const addedBy = (side: Version, other: Version): (Constant & { after: string })[] => {
    const known = new Set([...sides.base.constants, ...other.constants].map(({ name }) => name));
    let after = "";
    return side.constants.flatMap((own) => {
      if (known.has(own.name)) after = own.name;
      const value = values.get(own.name);
      return known.has(own.name) || value === undefined ? [] : { ...own, value, after };
    });
  };
  const ours = addedBy(sides.ours, sides.theirs);
  for (const { name, table, value, after } of addedBy(sides.theirs, sides.ours)) {
    const rival = ours.find((own) => own.value === value && (own.after === after || startAlike(own.table, table)));
    if (rival) throw new Disagreement(`one side added ${rival.name} and the other ${name}, and both would be ${value}`);
  }
}
