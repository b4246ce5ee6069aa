import { groupBy } from "../../../core/group.js";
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

/** One change, and the entries that have it. */
export interface ChangeGroup {
  what: RecordChange["what"];
  /** Such as `lost IntrNoSync`. */
  change: string;
  /** Whether it can alter an entry. A hint to LLVM's optimiser cannot. */
  matters: boolean;
  ids: string[];
}

const HINTS = /^(?:Commutative|IntrNo(?:Sync|Free|Callback|CreateUndefOrPoison)|IntrWillReturn|IntrSpeculatable)$/;
const GRAVEST_FIRST: readonly RecordChange["what"][] = ["name", "types", "ranges", "attributes"];

/** Equal changes together, and first those that matter. */
export function groupChanges(changed: readonly { id: string; changes: readonly RecordChange[] }[]): ChangeGroup[] {
  const each = changed.flatMap(({ id, changes }) => changes.flatMap(partsOf).map((part) => ({ part, id })));
  return [...groupBy(each, ({ part }) => `${part.what} ${part.change}`).values()]
    .flatMap((members) => (members[0] ? [{ ...members[0].part, ids: members.map(({ id }) => id) }] : []))
    .sort(
      (a, b) =>
        Number(b.matters) - Number(a.matters) ||
        GRAVEST_FIRST.indexOf(a.what) - GRAVEST_FIRST.indexOf(b.what) ||
        b.ids.length - a.ids.length,
    );
}

/** Each attribute is a change of its own, so that a grave one is not hidden among harmless ones. */
function partsOf({ what, before, after }: RecordChange): Omit<ChangeGroup, "ids">[] {
  if (after === "gone") return [{ what, change: "the record is gone", matters: true }];
  if (what !== "attributes") return [{ what, change: `${before} → ${after}`, matters: true }];
  const only = (verb: string, these: string, those: string): Omit<ChangeGroup, "ids">[] =>
    these
      .split(", ")
      .filter((attribute) => attribute !== "none" && !those.split(", ").includes(attribute))
      .map((attribute) => ({ what, change: `${verb} ${attribute}`, matters: !HINTS.test(attribute) }));
  return [...only("lost", before, after), ...only("gained", after, before)];
}
