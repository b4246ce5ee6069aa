import { CannotCheck } from "../../core/errors.js";
import { didYouMean } from "../../core/near.js";
import { plural } from "../../core/text.js";
import type { Row } from "../../engine/ledger/model.js";
import type { LoadedCatalog } from "../catalog/load.js";
import type { Entry } from "../catalog/model.js";
import { otherNames } from "./readers/catalog.js";

const MOST_SUGGESTED = 12;

export function describedEntries({ catalog }: LoadedCatalog): Entry[] {
  return [...catalog.entries, ...catalog.retired.flatMap(({ entry }) => entry ?? [])];
}

export function findRow(id: string, opened: LoadedCatalog): Row {
  const rows = opened.ledger?.rows ?? [];
  const wanted = id.trim().toLowerCase();
  const own = rows.find(({ abiId, catalogId }) => abiId === wanted || catalogId.toLowerCase() === wanted);
  if (own) return own;
  if (opened.unassigned.some((definition) => definition.id === wanted)) {
    throw new CannotCheck({ message: `${id} has no ABI ID yet`, help: "run: intrinsic-ledger sync" });
  }

  const entries = describedEntries(opened);
  const namesOf = (entry: Entry): string[] => [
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
  if (opened.overlay.imported.records.has(id)) {
    throw new CannotCheck({ message: `no entry calls ${id}`, help: `to write one, run: intrinsic-ledger add ${id}` });
  }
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
