import { CannotCheck } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import { didYouMean } from "../../core/near.js";
import { plural } from "../../core/text.js";
import type { Row } from "../../engine/ledger/model.js";
import type { Entry } from "../catalog/model.js";

const MOST_SUGGESTED = 12;

interface Described<Member extends Entry> {
  entries: readonly Member[];
  retired: readonly { entry?: Member }[];
}

interface NameIndex<Member extends Entry> {
  catalog: Described<Member>;
  rows: readonly Row[];
  otherNames(entry: Member): string[];
}

export function describedEntries<Member extends Entry>({ entries, retired }: Described<Member>): Member[] {
  return [...entries, ...retired.flatMap(({ entry }) => entry ?? [])];
}

/** `ifAbsent` is what to say if no entry has the name, where the catalog's source knows more than that. */
export function findRow<Member extends Entry>(id: string, index: NameIndex<Member>, ifAbsent?: Fault): Row {
  const { catalog, rows, otherNames } = index;
  const wanted = id.trim().toLowerCase();
  const own = rows.find(({ abiId, catalogId }) => abiId === wanted || catalogId.toLowerCase() === wanted);
  if (own) return own;

  const entries = describedEntries(catalog);
  const namesOf = (entry: Member): string[] => [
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
  if (ifAbsent) throw new CannotCheck(ifAbsent);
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
