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
