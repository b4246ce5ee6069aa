import { CannotCheck } from "../../core/errors.js";
import type { Operand, Operation } from "../ptx/operation.js";
import type { ImportedRecord, ImportedValue } from "./llvm/imported.js";
import { exampleOverload, instantiate } from "./llvm/types.js";
import { Mistake } from "./mistake.js";
import { impliedEffects } from "./shard/effects.js";
import { bindToLlvm } from "./shard/operands.js";
import { readClaim } from "./shard/support.js";

/**
 * An operation from LLVM's facts alone, for a record that has no entry. Its operands have placeholder names, it
 * claims every target, and it expects no instruction.
 */
export function operationFromRecord(record: ImportedRecord, overload: string = exampleOverload(record)): Operation {
  const operands = (values: readonly ImportedValue[], prefix: string): Operand[] => {
    const specs = values.map(({ name }, index) => ({ name: name ?? `${prefix}${index}`, immediate: false }));
    return bindToLlvm(specs, values);
  };
  try {
    const { llvm, params, results } = instantiate(record, overload);
    return {
      id: record.symbol
        .replace(/^llvm\.nvvm\./, "")
        .replaceAll(".", "_")
        .toLowerCase(),
      llvm,
      args: operands(params, "a"),
      results: operands(results, "d"),
      ptx: [],
      instruction: "",
      effects: impliedEffects(record, ""),
      ...readClaim("all", "", ""),
    };
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    throw new CannotCheck({ message: `${record.symbol}: ${error.message}`, help: error.help });
  }
}
