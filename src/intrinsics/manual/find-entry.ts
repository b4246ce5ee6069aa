import { CannotCheck } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { plural } from "../../core/text.js";
import type { AbiRow } from "../../engine/ledger/model.js";
import type { CatalogOf, Entry } from "../catalog/model.js";
import { BASE_TABLE } from "../ptx/targets.js";
import type { Variant } from "./model.js";
import { proseBlocks } from "./prose.js";
import { exclusionsOf } from "./readers/charts.js";
import { buildIndex } from "./search/build-index.js";
import { Matcher } from "./search/matcher.js";
import type { Answer, IndexedEntry, SearchIndex } from "./search/model.js";
import { NameFinder } from "./search/names.js";

const MOST_NAMED = 12;
const MOST_CANDIDATES = 50;

/** An entry that may be the one that was asked for. */
export interface Candidate {
  id: string;
  abi_id: string;
  summary: string;
}

/** No entry is exactly what was asked for, or several are. */
export class NoSingleEntry extends CannotCheck {
  readonly candidates: Candidate[];

  constructor(fault: Fault, ranked: readonly IndexedEntry[] = []) {
    super(fault);
    this.candidates = ranked
      .slice(0, MOST_CANDIDATES)
      .map(({ name, anchor, summary }) => ({ id: name, abi_id: anchor, summary }));
  }
}

export function describedEntries<Member extends Entry>({ entries, retired }: CatalogOf<Member>): Member[] {
  return [...entries, ...retired.flatMap(({ entry }) => entry ?? [])];
}

interface Hints {
  /** What to say if no entry has the name, where the catalog's source knows more than that. */
  ifAbsent?: Fault;
  /** The `soleNames` of the index, where they are quicker to get than it is. */
  names?(): Promise<string>;
}

export async function findRow(
  query: string,
  rows: readonly AbiRow[],
  index: () => Promise<SearchIndex>,
  { ifAbsent, names }: Hints = {},
): Promise<AbiRow> {
  const wanted = query.trim().toLowerCase();
  const own =
    rows.find(({ abiId, catalogId }) => abiId === wanted || catalogId.toLowerCase() === wanted) ??
    rows.find(({ operationKey }) => operationKey.toLowerCase() === wanted);
  if (own) return own;

  const sole = /^\S+$/.test(wanted) ? (await names?.())?.split(`\n${wanted} `, 2)[1]?.split("\n", 1)[0] : undefined;
  const named = sole && rows.find(({ abiId }) => abiId === sole);
  if (named) return named;

  const matcher = new Matcher(await index());
  const answer = matcher.search(query);
  const only = answer.exact === 1 && rows.find(({ abiId }) => abiId === answer.entries[0]?.anchor);
  if (only) return only;
  if (ifAbsent && answer.exact === 0 && !answer.excluded) throw new NoSingleEntry(ifAbsent, answer.entries);
  throw refusal(query, answer, matcher);
}

/** A line such as `dp4a.s32.s32 i1733` for each other name that means one entry alone. One text loads at once. */
export function soleNames(index: SearchIndex): string {
  const finder = new NameFinder(index);
  const names = index.entries.flatMap(({ aliases }) => aliases.map((alias) => alias.toLowerCase()));
  const lines = names.flatMap((name) => {
    const owners = finder.named(name);
    return owners.length === 1 && !/\s/.test(name) ? `\n${name} ${owners[0]?.anchor}` : [];
  });
  return lines.join("");
}

function refusal(query: string, { entries, exact, gpu, excluded }: Answer, matcher: Matcher): NoSingleEntry {
  if (excluded) {
    const message = `${excluded.name} is left out of the catalog. ${excluded.reason}`;
    return new NoSingleEntry({ message, help: "for all that is left out, run: intrinsic-ledger coverage" });
  }
  if (gpu?.rest === "") {
    const message = `${query} is the target ${gpu.target}, and not an entry`;
    return new NoSingleEntry({ message, help: `run: intrinsic-ledger list --gpu-target ${gpu.target}` });
  }
  if (exact > 1) {
    const message = `${query} names ${plural(exact, "entry")}`;
    return new NoSingleEntry({ message, help: choice(entries.slice(0, exact)) }, entries);
  }
  const message = `there is no entry ${query}`;
  if (entries.length > 0) return new NoSingleEntry({ message, help: choice(entries) }, entries);
  const near = matcher.suggest(query);
  const meant = near.map((name) => matcher.search(name)).flatMap((found) => found.entries.slice(0, found.exact));
  const help = near.length > 0 ? `did you mean ${near.join(" or ")}?` : "for the IDs, run: intrinsic-ledger list";
  return new NoSingleEntry({ message, help }, [...new Set(meant)]);
}

function choice(entries: readonly IndexedEntry[]): string {
  const some = entries.slice(0, MOST_NAMED).map(({ name }) => name);
  if (entries.length === 1) return `did you mean ${some[0]}?`;
  const rest = entries.length - some.length;
  return `choose one of ${some.join(", ")}${rest > 0 ? `, or of ${rest} more that intrinsic-ledger list gives` : ""}`;
}

export function indexOf<Member extends Entry>(
  catalog: CatalogOf<Member>,
  variantOf: (entry: Member, isRetired: boolean) => Variant,
): SearchIndex {
  const retired = new Set(catalog.retired.map(({ entry }) => entry));
  const members = groupBy(describedEntries(catalog), ({ family }) => family);
  const chapters = catalog.families.map(({ name: slug, title, keywords, introduction }) => {
    const operations = [...groupBy(members.get(slug) ?? [], ({ operation }) => operation)];
    const topics = operations.map(([name, entries]) => ({
      name,
      summary: [],
      variants: entries.map((entry) => variantOf(entry, retired.has(entry))),
    }));
    return { slug, title, keywords, introduction: proseBlocks(introduction), topics };
  });
  const values = (catalog.targetTable ?? BASE_TABLE).targets.map(({ name }) => name);
  return buildIndex({ chapters, targets: { label: "GPU", values }, exclusions: exclusionsOf(catalog.excluded) });
}
