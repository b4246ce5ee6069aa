import * as z from "zod";
import { type Document, readToml } from "../../../core/document.js";
import { InvalidInput } from "../../../core/errors.js";
import type { Fault } from "../../../core/finding.js";
import { once } from "../../../core/memo.js";
import type { Snapshot } from "../../../core/snapshot.js";
import { scanToml } from "../../../core/toml-layout.js";
import { MAX_FAULTS, validate } from "../../../core/validate.js";
import { ABI_ID, isAbiId } from "../../ledger/abi-id.js";
import { type ParsedLedger, wholeLedger } from "../../ledger/format.js";
import { type AbiRow, abiRow, type Ledger, OPERATION_KEY } from "../../ledger/model.js";
import { MAX_LEDGER_BYTES, readPlainLayout } from "./plain-layout.js";

/**
 * Reads a ledger, and never throws for its content. Pass an earlier version as `known`, and bytes that were only
 * appended to it are all that is parsed. The result keeps `bytes`, so do not change them afterwards.
 */
export function parseLedger(bytes: Uint8Array, path: string, known?: Ledger<AbiRow>): ParsedLedger<AbiRow> {
  const ledger = readPlainLayout(bytes, path, known);
  if (ledger && ledger.intrinsicAbi === (abiOfPath(path) ?? ledger.intrinsicAbi)) return { ledger, faults: [] };
  try {
    return readAnyLayout(readToml(bytes, path, MAX_LEDGER_BYTES));
  } catch (error) {
    if (error instanceof InvalidInput) return { faults: [{ ...error.fault, facts: ["syntax"] }] };
    throw error;
  }
}

let latest: WeakRef<Ledger<AbiRow>> | undefined;

/** The ledger in a snapshot, if there is such a file. Two gates of one command read the same one, and share its rows. */
export async function readAbiLedger(
  files: Pick<Snapshot, "read">,
  path: string,
  known?: Ledger<AbiRow>,
): Promise<ParsedLedger<AbiRow> | undefined> {
  const bytes = await files.read(path);
  const parsed = bytes && parseLedger(bytes, path, known ?? latest?.deref());
  if (parsed?.ledger) latest = new WeakRef(parsed.ledger);
  return parsed;
}

/** The version in a name such as `abi-v2.toml`. */
function abiOfPath(path: string): number | undefined {
  const digits = /(?:^|\/)abi-v(\d+)\.toml$/.exec(path)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function nextVersion(path: string): string | undefined {
  const abi = abiOfPath(path);
  return abi === undefined ? undefined : path.replace(/\d+\.toml$/, `${abi + 1}.toml`);
}

/** Throws the first fault of a bad file. */
export function mustParseAbi(bytes: Uint8Array, path: string): Ledger<AbiRow> {
  return wholeLedger(parseLedger(bytes, path));
}

function readAnyLayout(document: Document): ParsedLedger<AbiRow> {
  const { path, lineOf } = document;
  const { schema, intrinsic_abi: intrinsicAbi, entry } = document.data as Record<string, unknown>;
  const headerFaults = judgeHeader(document);
  // Rows of a newer schema may have any shape, so its version is the one thing to say of them.
  const isNewer = typeof schema === "number" && schema > 1;
  const { fileShape, rowShape } = shapes();
  const faults = [...headerFaults, ...(validate(document, fileShape, Infinity).faults ?? [])];

  const rows: AbiRow[] = [];
  const positions: number[] = [];
  const unread = new Set<unknown>();
  for (const [index, data] of (Array.isArray(entry) ? entry : []).entries()) {
    if (faults.length >= MAX_FAULTS) return { faults: isNewer ? headerFaults : faults };
    const row = validate({ ...document, data, lineOf: (key) => lineOf(["entry", index, ...key]) }, rowShape, Infinity);
    if (row.value) {
      const { abi_id: abiId, status, catalog_id: catalogId, operation_key: operationKey } = row.value;
      rows.push(abiRow({ abiId, status, catalogId, operationKey, signature: row.value.raw_rust_signature }));
      positions.push(index);
      continue;
    }
    for (const name of [data?.abi_id, data?.catalog_id, data?.operation_key]) unread.add(name);
    const id = typeof data?.abi_id === "string" ? data.abi_id : `row ${index + 1}`;
    for (const fault of row.faults) {
      const message = `${id}: ${fault.message.replace(/^the file/, "the row")}`;
      faults.push({ ...fault, message, facts: [id, ...(fault.facts ?? [])], ...(isAbiId(id) && { abi_id: id }) });
    }
  }
  if (isNewer && faults.length > headerFaults.length) return { faults: headerFaults };
  if (faults.length === 0 && rows.length === 0) {
    const help = "restore it from Git; for a new ledger, run: intrinsic-ledger assign";
    return { faults: [{ path, line: 1, message: "the ledger has no rows", help, facts: ["no rows"] }] };
  }
  if (typeof schema !== "number" || typeof intrinsicAbi !== "number" || rows.length === 0) return { faults };
  const ledger = {
    path,
    schema,
    intrinsicAbi,
    rows,
    lineOf: (at: number) => lineOf(["entry", positions[at] ?? 0]),
    headerLine: (key: string) => lineOf([key]),
  };
  if (faults.length === 0) return { ledger, faults };
  return { faults, partial: { ledger, unread, headerFaults } };
}

function judgeHeader({ path, text, data, lineOf }: Document): Fault[] {
  const { schema, intrinsic_abi: abi } = data as Record<string, unknown>;
  const fault = (key: string, message: string, help: string): Fault[] => [
    { path, line: lineOf([key]), message, help, facts: [key, String(schema), String(abi)] },
  ];
  if (typeof schema !== "number") return [];
  if (schema > 1) {
    const message = `the file has schema ${schema}, which is newer than this version reads (1)`;
    return fault("schema", message, "upgrade intrinsic-ledger");
  }
  if (schema !== 1) return fault("schema", `there is no schema ${schema}`, "write: schema = 1");
  if (typeof abi !== "number") return [];
  const named = abiOfPath(path) ?? abi;
  if (named !== abi) {
    const message = `the file is named for ABI v${named}, and declares v${abi}`;
    return fault("intrinsic_abi", message, `write: intrinsic_abi = ${named}`);
  }
  // The TOML parser gives `1.0` and `1` as the same number. Other readers of this format refuse the float.
  const firstTable = text.search(/^[ \t]*\[\[/m);
  return scanToml(firstTable === -1 ? text : text.slice(0, firstTable)).flatMap(({ path: [key], valueStart, end }) => {
    const isFloat = (key === "schema" || key === "intrinsic_abi") && /^[+\d_]+[.eE]/.test(text.slice(valueStart, end));
    return isFloat ? fault(key, `\`${key}\` must be a whole number`, "write it with no fraction or exponent") : [];
  });
}

/** Built on demand: most runs read only the plain layout. */
const shapes = once(() => {
  const word = z.string().min(1, "expected some text");
  return {
    fileShape: z.strictObject({
      schema: z.number(),
      intrinsic_abi: z.int().positive(),
      entry: z.array(z.unknown()).optional(),
    }),
    rowShape: z.strictObject({
      abi_id: z.string().regex(ABI_ID, 'expected "i" and at least four digits, such as "i0042"'),
      status: z.enum(["active", "tombstone"]),
      catalog_id: word,
      operation_key: z
        .string()
        .regex(OPERATION_KEY, 'expected lowercase words joined by dots, such as "warp.vote.any"'),
      raw_rust_signature: z.strictObject({ safe: z.boolean(), arguments: z.array(word), result: word }),
    }),
  };
});
