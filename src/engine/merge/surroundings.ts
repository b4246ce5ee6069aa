// The numbers that a file has spoken for outside a table's rows.

import { groupBy } from "../../core/group.js";
import { byText, memoize } from "../../core/memo.js";
import { Disagreement } from "../../core/merge/sides.js";
import type { Constant } from "../readers/layout.js";
import { NEXT_ID } from "./next-id.js";
import { COMMENT, COMMENTS } from "./pieces.js";
import { inTable, numberOf, type Version, type Versions } from "./versions.js";

export type Range = readonly [bigint, bigint];

const LEADING_COMMENTS = new RegExp(String.raw`^(?:[\s,;]+|${COMMENT})*`);
/** A table's comments start after the nearest of these. */
const OPENERS = ["{", "\n\n", "\n\r\n"];
const NUMBER = String.raw`-?(?:0x[\da-f]+|\d+)(?:[ul]*\s*<<\s*\d\d?)?`;
/** `20`, `1 << 4`, `20-29` or `0x20 to 0x2f`, but no part of `Q4_0`, `3.1` or `version 5`. */
const MENTION = new RegExp(
  String.raw`(?<![\w.]|\b(?:version|since|rfc) )(${NUMBER})(?:\s*(?:-|–|\.{2,3}=?|to|through)\s*(${NUMBER}))?[ul]*(?!\w|\.\d)`,
  "gi",
);

/** What a table's comments mention, as in `// 20 is reserved`, and what constants with names like its own hold. */
export function spokenFor(table: string, version: Version): Range[] {
  const own = [...inTable(version.rows, table), ...inTable(version.marks, table)];
  const ids = new Set(own.filter(({ kind }) => kind === "row").map(({ row }) => numberOf(row)));
  const names = new Set(own.map(({ row }) => row.catalogId));
  const alike = startingAlike(version.constants, table).filter(({ name }) => !names.has(name));
  const neighbours = alike.map(({ value }): Range => [value, value]);
  if (own.length === 0) return neighbours;

  const { text } = version;
  const first = own.reduce((at, { span }) => Math.min(at, span.start), text.length);
  const last = own.reduce((at, { span }) => Math.max(at, span.end), 0);
  let start = first;
  while (start > 0 && !OPENERS.some((opener) => text.startsWith(opener, start))) start--;
  const lines = text.slice(start, last) + LEADING_COMMENTS.exec(text.slice(last))?.[0];
  const comments = (lines.match(COMMENTS) ?? []).join(";").replace(new RegExp(NEXT_ID, "gi"), "");
  const mentions = [...comments.matchAll(MENTION)].map(([, from = "", to = from]): Range => {
    const [one, other] = [valueIn(from), valueIn(to)];
    return one < other ? [one, other] : [other, one];
  });
  // A comment that gives a row's own number reserves nothing.
  return [...neighbours, ...mentions.filter(([from, to]) => from !== to || !ids.has(from))];
}

function valueIn(mention: string): bigint {
  const [digits = "", shift = "0"] = mention.replace("-", "").split(/[ul]*\s*<</i);
  return (BigInt(digits) << BigInt(shift)) * (mention.startsWith("-") ? -1n : 1n);
}

/** The constants whose groups may well be one table with this group, as `CL_*` and `CL_INVALID_*` may. */
function startingAlike(constants: readonly Constant[], table: string): Constant[] {
  const { byStem, byLead } = groupsOf(constants);
  const shorter = leadsOf(table)
    .slice(0, -1)
    .flatMap((lead) => byStem.get(lead) ?? []);
  return [...shorter, ...(byLead.get(stemOf(table)) ?? []).map(({ constant }) => constant)];
}

const groupsOf = memoize((constants: readonly Constant[]) => ({
  byStem: groupBy(constants, ({ table }) => stemOf(table)),
  byLead: groupBy(
    constants.flatMap((constant) => leadsOf(constant.table).map((lead) => ({ lead, constant }))),
    ({ lead }) => lead,
  ),
}));

const stemOf = (table: string): string => table.slice(0, Math.max(0, table.indexOf("*")));

/** The starts of a group's stem that cut no word, with the whole stem last. So `op*` does not lead `open*`. */
const leadsOf = byText((table): string[] => {
  const stem = stemOf(table);
  return stem.split("").flatMap((_, n) => (/^[a-z]{2}/.test(stem.slice(n)) ? [] : stem.slice(0, n + 1)));
});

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
  const [byValue, byPlace] = [groupBy(ours, ({ value }) => value), groupBy(ours, (own) => `${own.value} ${own.after}`)];
  for (const { name, table, value, after } of addedBy(sides.theirs, sides.ours)) {
    const [rival] = byPlace.get(`${value} ${after}`) ?? startingAlike(byValue.get(value) ?? [], table);
    if (rival) throw new Disagreement(`one side added ${rival.name} and the other ${name}, and both would be ${value}`);
  }
}
