import { CannotCheck } from "../../core/errors.js";
import { didYouMean } from "../../core/near.js";
import type { Imported } from "../catalog/llvm/imported.js";
import { operationFromRecord } from "../catalog/record-operation.js";
import type { Operation } from "../ptx/operation.js";

/** The operation that LLVM's facts give for a name, which may end in overload suffixes. */
export function operationNamed({ records, llvmVersion }: Imported, name: string): Operation {
  const parts = name.split(".");
  for (let length = parts.length; length > 0; length--) {
    const record = records.get(parts.slice(0, length).join("."));
    if (record && length === parts.length) return withPtxNames(operationFromRecord(record));
    if (record && [...record.results, ...record.params].some(({ type }) => type.startsWith("any"))) {
      return withPtxNames(operationFromRecord(record, parts.slice(length).join(" ")));
    }
  }
  throw new CannotCheck({
    message: `LLVM ${llvmVersion} has no intrinsic ${name}`,
    help: didYouMean(name, records.keys(), "for those that have no entry yet, run: intrinsic-ledger coverage"),
  });
}

/** The PTX ISA calls the result `d` and the sources `a`, `b`, `c`. */
function withPtxNames(operation: Operation): Operation {
  const { args, results } = operation;
  const letters = "abcefghijklmnopqrstuvwxyz";
  return {
    ...operation,
    args: args.map((arg, index) =>
      /^a\d+$/.test(arg.name) && args.length <= letters.length ? { ...arg, name: letters.charAt(index) } : arg,
    ),
    results: results.map((result) => (results.length === 1 ? { ...result, name: "d" } : result)),
  };
}
