import type { Problem } from "../../../core/finding.js";
import { lineAt, listSome, rawText } from "../../../core/text.js";
import { appendRows, correctRow } from "../../../engine/formats/abi-toml/edit.js";
import { mustParseAbi } from "../../../engine/formats/abi-toml/parse.js";
import { compareAbiIds, formatAbiId, nextAbiNumber } from "../../../engine/ledger/abi-id.js";
import { type AbiRow, abiRow, describeRow, sameIdentity } from "../../../engine/ledger/model.js";
import type { Checkout } from "../../../engine/outputs/project.js";
import { refuse } from "../../catalog/assignment.js";
import { mustRead } from "../../catalog/must-read.js";
import type { IsPublished, RowPlan } from "../authoring.js";
import { type Overlay, placeOf, readOverlay, type SpelledEntry } from "./overlay.js";

/** A row for each entry that a shard spells out. The shard states the ID, since their generator's source repeats it. */
export async function planOverlayRows(
  { tree, policy }: Pick<Checkout, "tree" | "policy">,
  isPublished?: IsPublished,
): Promise<RowPlan> {
  const { entries, derived } = await readOverlay(tree, policy);
  const bytes = await mustRead(tree, policy.ledger);
  const old = mustParseAbi(bytes, policy.ledger).rows;
  const [rows, corrected, problems]: [AbiRow[], AbiRow[], Problem[]] = [[], [], []];
  const unnumbered: SpelledEntry[] = [];

  for (const entry of entries) {
    const wanted = rowOf(entry);
    const namesake = old.find((row) => row.operationKey === wanted.operationKey || row.catalogId === wanted.catalogId);
    const holder = old.find(({ abiId }) => abiId === wanted.abiId);
    // A draft under the entry's ID that no other entry claims was this one's, before it got another name and key.
    const isRenamed = holder && isPublished?.(holder) === false && !entries.some(isEntryOf(holder));
    const row = namesake ?? (isRenamed ? holder : undefined);
    if (!row) unnumbered.push(entry);
    else if (row !== holder || row.status !== "active") problems.push(wrongRow(entry, row));
    else if (sameIdentity(row, wanted)) continue;
    else if (isPublished?.(row) === false) corrected.push(wanted);
    else problems.push(changedEntry(entry, row));
  }

  // While such rows are missing, nobody knows which ID is free.
  const byHand = derived.flatMap((family) => unassignedIn(family, old));
  problems.push(...byHand);
  // An entry with no ID goes last.
  const idOf = ({ fields }: SpelledEntry): string => fields.abi_id ?? "i999999999";
  for (const entry of unnumbered.sort((a, b) => compareAbiIds(idOf(a), idOf(b)))) {
    const abiId = formatAbiId(nextAbiNumber(old) + rows.length);
    const twin = rows.find((row) => isEntryOf(row)(entry));
    if (twin) problems.push(wrongRow(entry, twin));
    else if (entry.fields.abi_id !== abiId && byHand.length === 0) problems.push(wrongId(entry, abiId));
    rows.push({ ...rowOf(entry), abiId });
  }

  if (problems.length > 0) return { ...refuse(problems), corrected: [], notes: [] };
  const text = appendRows(corrected.reduce(correctRow, rawText(bytes)), rows);
  const changes = new Map(rows.length + corrected.length > 0 ? [[policy.ledger, text]] : []);
  return { changes, rows, corrected, deleted: [], problems, notes: rows.length > 0 ? [] : derivedNotes(derived) };
}

function rowOf({ fields }: SpelledEntry): AbiRow {
  return abiRow({
    abiId: fields.abi_id ?? "",
    status: "active",
    catalogId: fields.id,
    operationKey: fields.operation_key,
    signature: { safe: fields.safe, arguments: fields.rust_arguments, result: fields.rust_result },
  });
}

function isEntryOf(row: AbiRow): (entry: SpelledEntry) => boolean {
  return ({ fields }) => fields.id === row.catalogId || fields.operation_key === row.operationKey;
}

function wrongRow(entry: SpelledEntry, row: AbiRow): Problem {
  const isRetired = row.status !== "active";
  return {
    ...placeOf(entry, "abi_id"),
    rule: "catalog/ledger-mismatch",
    message: `${entry.fields.id} has the name or the operation key of ${describeRow(row)}, ${isRetired ? "which is retired" : "and not its ID"}`,
    help: `if it is that entry, ${isRetired ? "remove it" : `write abi_id = "${row.abiId}"`}; if not, give it a name and a key of its own`,
  };
}

function changedEntry(entry: SpelledEntry, row: AbiRow): Problem {
  return {
    ...placeOf(entry),
    rule: "catalog/ledger-mismatch",
    message: `${entry.fields.id} has another name, operation key or signature than its row, ${describeRow(row)}`,
    help: "undo the edit; or, if the row is not published yet, run the command again with --redraft",
  };
}

function wrongId(entry: SpelledEntry, free: string): Problem {
  const { id, abi_id: stated } = entry.fields;
  return {
    ...placeOf(entry, "abi_id"),
    rule: "catalog/unassigned",
    message: `${id} states ${stated ?? "no ID"}, and the next free one is ${free}`,
    help: `write abi_id = "${free}", here and wherever the generator's source repeats it`,
  };
}

/** The shard of such a family may state IDs, but only the Rust source knows the names and signatures that go with them. */
function unassignedIn({ family, shard }: Overlay["derived"][number], rows: readonly AbiRow[]): Problem[] {
  const { intrinsic = [] } = shard.data as { intrinsic?: { abi_id?: string }[] };
  const known = new Set([...rows.map(({ abiId }) => abiId), ...intrinsic.map(({ abi_id }) => abi_id)]);
  const missing = [...shard.text.matchAll(/#.*|["'](i\d{4,9})["']/g)].filter(([, id]) => id && !known.has(id));
  if (!missing[0]) return [];
  const ids = listSome(
    missing.map(([, id]) => id as string),
    3,
  );
  return [
    {
      rule: "catalog/unassigned",
      path: shard.path,
      line: lineAt(shard.text, missing[0].index),
      abi_id: missing[0][1],
      message: `the entries of ${family} come from the generator's Rust source, so no row can be written for ${ids}`,
      help: "append those rows by hand, with any new row that comes before them, and record their evidence",
    },
  ];
}

function derivedNotes(derived: Overlay["derived"]): string[] {
  const families = [...new Set(derived.map(({ family }) => family))];
  if (families.length === 0) return [];
  return [
    `rows and evidence are written by hand where entries come from the generator's Rust source: ${families.join(", ")}`,
  ];
}
