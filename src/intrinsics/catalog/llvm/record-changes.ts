import { nearMatches } from "../../../core/near.js";
import type { Imported, ImportedRecord, ImportedValue } from "./imported.js";

export interface RecordChange {
  what: "name" | "types" | "attributes" | "ranges";
  before: string;
  after: string;
}

/** How a record differs in another LLVM. */
export function recordChanges(symbol: string, before: Imported, after: Imported): RecordChange[] {
  const old = before.records.get(symbol);
  const now = after.records.get(symbol);
  if (!old) return [];
  if (!now) return [{ what: "name", before: symbol, after: successor(old, before, after) }];
  return Object.entries(ASPECTS)
    .map(([what, describe]) => ({ what: what as RecordChange["what"], before: describe(old), after: describe(now) }))
    .filter((change) => change.before !== change.after);
}

const ASPECTS: Record<Exclude<RecordChange["what"], "name">, (record: ImportedRecord) => string> = {
  types: ({ params, results }) =>
    `(${params.map(({ type }) => type).join(", ")}) -> (${results.map(({ type }) => type).join(", ")})`,
  attributes: (record) =>
    [
      ...record.attributes,
      ...perValue(record, ({ immediate, attributes = [] }) =>
        [...(immediate ? ["ImmArg"] : []), ...attributes].join("+"),
      ),
    ].join(", ") || "none",
  ranges: (record) => perValue(record, ({ range }) => range?.join("..")).join(", ") || "none",
};

function perValue(
  { params, results }: ImportedRecord,
  describe: (value: ImportedValue) => string | undefined,
): string[] {
  const labelled = (label: string) => (value: ImportedValue, index: number) =>
    describe(value) ? [`${label} ${index}: ${describe(value)}`] : [];
  return [...results.flatMap(labelled("result")), ...params.flatMap(labelled("argument"))];
}

/** LLVM records no renames. A record that is new and has the same builtin is one; a new name that is near may be. */
function successor(old: ImportedRecord, before: Imported, after: Imported): string {
  const added = [...after.records.values()].filter(({ symbol }) => !before.records.has(symbol));
  const renamed = added.find(({ builtin }) => builtin !== undefined && builtin === old.builtin);
  if (renamed) return renamed.symbol;
  const [near] = nearMatches(
    old.symbol.replace("llvm.nvvm.", ""),
    added.map(({ symbol }) => symbol.replace("llvm.nvvm.", "")),
    1,
  );
  return near ? `gone; the nearest new name is llvm.nvvm.${near}` : "gone";
}
