import * as z from "zod";
import { readJson } from "../core/document.js";
import { InvalidInput } from "../core/errors.js";
import { mustValidate } from "../core/validate.js";
import type { Range } from "../ptx/operation.js";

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

const fileSchema = z.object({ schema: z.literal(1), llvm_version: z.string(), records: z.array(z.unknown()) });

/** In the file, a value that has only a type is that type's name. */
type StoredValue = string | ImportedValue;
type StoredRecord = Omit<ImportedRecord, "results" | "params"> & Record<"results" | "params", StoredValue[]>;

export function readImported(bytes: Uint8Array, path: string): Imported {
  const document = readJson(bytes, path);
  const file = mustValidate(document, fileSchema);
  const plain = new Map<string, ImportedValue>();
  const expand = (value: StoredValue): ImportedValue => {
    if (typeof value !== "string") return value;
    const shared = plain.get(value) ?? { type: value };
    plain.set(value, shared);
    return shared;
  };
  const records = new Map<string, ImportedRecord>();
  file.records.forEach((record, index) => {
    if (!isRecord(record)) {
      throw new InvalidInput({
        path,
        message: `record number ${index + 1} is damaged`,
        help: "run: intrinsic-ledger extract",
      });
    }
    records.set(record.symbol, { ...record, results: record.results.map(expand), params: record.params.map(expand) });
  });
  return { llvmVersion: file.llvm_version, records };
}

// By hand, because a schema would cost every command more than parsing these thousands of records does.
function isRecord(data: unknown): data is StoredRecord {
  const { symbol, results, params, attributes, builtin = "" } = (data ?? {}) as Record<string, unknown>;
  const isName = (name: unknown): boolean => typeof name === "string" && /^[\w.]*$/.test(name);
  return (
    isName(symbol) &&
    isName(builtin) &&
    Array.isArray(attributes) &&
    [results, params].every((list) => Array.isArray(list) && list.every(isValue))
  );
}

function isValue(data: unknown): boolean {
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
