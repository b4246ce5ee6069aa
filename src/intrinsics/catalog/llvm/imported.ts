import * as z from "zod";
import { readJson } from "../../../core/document.js";
import { InvalidInput } from "../../../core/errors.js";
import { byText } from "../../../core/memo.js";
import { mustValidate } from "../../../core/validate.js";
import type { Range } from "../../ptx/operation.js";
import type { TargetTable } from "../../ptx/targets.js";

/** A parameter or a result of an LLVM intrinsic. */
export interface ImportedValue {
  /** An LLVM type; `anyint`, `anyfloat`, `anyptr` or `any` for an overload; `match:N` for the same as overload N. */
  type: string;
  name?: string;
  immediate?: true;
  range?: Range;
  /** Such as `NoCapture` and `ReadOnly`, sorted. */
  attributes?: readonly string[];
}

/** What LLVM's TableGen says of one intrinsic. */
export interface ImportedRecord {
  /** Such as `llvm.nvvm.idp4a.s.s`. */
  symbol: string;
  results: readonly ImportedValue[];
  params: readonly ImportedValue[];
  /** Such as `IntrNoMem` and `IntrConvergent`, sorted, with the defaults that apply. */
  attributes: readonly string[];
  builtin?: string;
  /** From the NVPTX back end's records, where they were given. */
  selections?: readonly { record: string; asm: string; predicates: readonly string[] }[];
}

export interface Imported {
  llvmVersion: string;
  records: ReadonlyMap<string, ImportedRecord>;
}

/** All that a shard is read against: LLVM's records, and the targets of the pinned llc. */
export interface LlvmFacts extends Imported {
  targetTable?: TargetTable;
}

const fileSchema = z.object({ schema: z.literal(1), llvm_version: z.string(), records: z.array(z.unknown()) });

/** In the file, a value that has only a type is that type's name. */
type StoredValue = string | ImportedValue;

let latest: { bytes: Uint8Array; imported: Imported } | undefined;

/** A gate reads the catalog from several snapshots, which nearly always agree on this file. */
export function readImported(bytes: Uint8Array, path: string): Imported {
  if (!latest || Buffer.compare(latest.bytes, bytes) !== 0) latest = { bytes, imported: parseImported(bytes, path) };
  return latest.imported;
}

function parseImported(bytes: Uint8Array, path: string): Imported {
  const document = readJson(bytes, path);
  const file = mustValidate(document, fileSchema);
  // Thousands of records have a few hundred lists between them. Equal lists become one, which is checked once.
  const interned = <T>(read: (list: unknown[]) => T | undefined): ((list: unknown) => T | undefined) => {
    const known = new Map<string, T | undefined>();
    return (list) => {
      const key = JSON.stringify(list);
      if (!known.has(key)) known.set(key, Array.isArray(list) ? read(list) : undefined);
      return known.get(key);
    };
  };
  const plain = byText((type): ImportedValue => ({ type }));
  const valuesOf = interned((list) =>
    list.every(isValue) ? list.map((value) => (typeof value === "string" ? plain(value) : value)) : undefined,
  );
  const attributesOf = interned((list) => list as string[]);

  const records = new Map<string, ImportedRecord>();
  // By hand, because a schema would cost every command more than parsing these records does.
  file.records.forEach((data, index) => {
    const stored = (data ?? {}) as Record<string, unknown>;
    const { symbol, builtin = "" } = stored;
    const results = valuesOf(stored.results);
    const params = valuesOf(stored.params);
    const attributes = attributesOf(stored.attributes);
    if (!isName(symbol) || !isName(builtin) || !results || !params || !attributes) {
      throw new InvalidInput({
        path,
        message: `record number ${index + 1} is damaged`,
        help: "run: intrinsic-ledger extract",
      });
    }
    records.set(symbol, { ...stored, symbol, results, params, attributes });
  });
  return { llvmVersion: file.llvm_version, records };
}

function isName(name: unknown): name is string {
  return typeof name === "string" && /^[\w.]*$/.test(name);
}

function isValue(data: unknown): data is StoredValue {
  if (typeof data === "string") return true;
  const { type, range = [0, 0], attributes = [] } = (data ?? {}) as Record<string, unknown>;
  return (
    typeof type === "string" &&
    Array.isArray(attributes) &&
    Array.isArray(range) &&
    range.length === 2 &&
    range.every(Number.isInteger)
  );
}

/** One record a line, so that a diff between two versions of LLVM reads well. */
export function formatImported({ llvmVersion, records }: Imported): string {
  const shorten = (value: ImportedValue): StoredValue => (Object.keys(value).length === 1 ? value.type : value);
  const lines = [...records.values()].map((record) =>
    JSON.stringify({ ...record, results: record.results.map(shorten), params: record.params.map(shorten) }),
  );
  const source =
    "The NVVM intrinsics of the LLVM Project (Apache-2.0 WITH LLVM-exception), as read by `intrinsic-ledger extract`.";
  return `{\n"schema": 1,\n"source": "${source}",\n"llvm_version": ${JSON.stringify(llvmVersion)},\n"records": [\n${lines.join(",\n")}\n]\n}\n`;
}
