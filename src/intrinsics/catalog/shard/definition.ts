import { byText, memoize } from "../../../core/memo.js";
import { didYouMean } from "../../../core/near.js";
import type { Operand } from "../../ptx/operation.js";
import type { Imported, ImportedRecord, ImportedValue, LlvmFacts } from "../llvm/imported.js";
import { instantiate } from "../llvm/types.js";
import { atKey, Mistake } from "../mistake.js";
import type { Definition } from "../model.js";
import { corrected } from "./correction.js";
import { readEffects } from "./effects.js";
import { FieldReader, type TextKey } from "./field-reader.js";
import { checkLayouts, readLayouts } from "./layouts.js";
import { parseOperands } from "./operand-spec.js";
import { checkOperandUse } from "./operand-use.js";
import { bindPlain, bindToLlvm } from "./operands.js";
import { prose } from "./prose.js";
import type { Shard } from "./schema.js";
import { sharedByAxes } from "./sharing.js";
import { readClaim } from "./support.js";
import type { Bindings } from "./template.js";
import { readTypical } from "./typical.js";
import type { Variant } from "./variants.js";

const IDENTIFIER = /^[A-Za-z_]\w*$/;

/** What all the entries of a shard have in common. */
export interface FamilyFacts extends Pick<Definition, "family" | "familyNotes"> {
  imported: LlvmFacts;
  layoutSpecs: Shard["layout"];
}

/**
 * Gives the entry that each variant with these fields defines, or throws a `Mistake` that names the field at fault.
 * What tells variants apart is read for each; the rest is read once for all that agree on it.
 */
export function definer(
  fields: Variant["fields"],
  { imported, family, layoutSpecs, familyNotes }: FamilyFacts,
  source: Definition["source"],
): (bindings: Bindings) => Definition {
  const shared = <T>(derive: (read: FieldReader) => T): ((bindings: Bindings) => T) =>
    sharedByAxes((bindings) => derive(new FieldReader(fields, bindings)));
  const operands = (key: "args" | "result"): ((bindings: Bindings, values?: readonly ImportedValue[]) => Operand[]) => {
    const plain = shared((read) => readOperands(read, key));
    const bound = memoize((values: readonly ImportedValue[]) => shared((read) => readOperands(read, key, values)));
    return (bindings, values) => (values ? bound(values) : plain)(bindings);
  };
  const [argsOf, resultsOf] = [operands("args"), operands("result")];
  const claimOf = shared((read) =>
    readClaim(
      read.required("targets", "the targets, such as sm_80+"),
      read.text("minimum_ptx"),
      read.text("maximum_ptx"),
      imported.targetTable,
    ),
  );
  const safetyOf = shared((read) => prose(read.required("safety", '"safe", or what a caller must ensure')));
  const descriptionOf = shared((read) => prose(read.text("description")));
  const pageOf = shared((read) => ({ operation: prose(read.text("operation")), isa: prose(read.text("isa")) }));
  const symbolsOf = shared((read) => ({ aliases: symbols(read, "aliases"), externs: symbols(read, "externs") }));
  const omitOf = shared((read) => {
    const reasons = Object.keys(fields.omit ?? {})
      .sort()
      .map((route) => [route, read.member("omit", route)]);
    return Object.fromEntries(reasons.filter(([, why]) => why));
  });
  const laidOut = Object.keys(fields.layouts ?? {}).sort();
  const layoutsOf = shared((read) => (laidOut.length > 0 ? readLayouts(read, laidOut, layoutSpecs) : undefined));
  const typified = Object.keys(fields.typical);

  return (bindings) => {
    const read = new FieldReader(fields, bindings);
    const name = read.required("id", "the entry's name").toLowerCase().replace(/\.|::/g, "_");
    const id = shaped("id", name, /^[a-z][a-z0-9]*(?:_[a-z0-9]+)*$/, "add_rn_f32");
    const record = findRecord(read.text("llvm"), imported);
    const instance = record && atKey("overload", () => instantiate(record, read.text("overload")));
    const ptx = read.required("ptx", "the instruction that must come out", ";").split(";").map(prose).filter(Boolean);
    const instruction = shaped("ptx", ptx[0]?.split(" ", 1)[0] ?? "", /^[a-z][\w.:]*$/, "add.s32 $d, $a, $b");
    const safety = safetyOf(bindings);
    const { operation, isa } = pageOf(bindings);
    const { support, targetTable, minimumPtx, maximumPtx } = claimOf(bindings);
    const { aliases, externs } = symbolsOf(bindings);
    const args = argsOf(bindings, instance?.params);
    const option = read.text("target_option");
    const definition: Definition = {
      id,
      key: shaped("key", read.text("key") || `ptx.${id}`, /^[a-z0-9_]+(?:\.[a-z0-9_]+)+$/, "integer.add.s32"),
      family,
      operation: operation || id,
      llvm: instance?.llvm ?? null,
      args,
      results: resultsOf(bindings, instance?.results),
      ptx,
      instruction,
      asm: read.text("asm") || undefined,
      effects: atKey("effects", () => readEffects(read.text("effects"), record, instruction)),
      support,
      targetTable,
      minimumPtx,
      maximumPtx,
      targetOption: option ? shaped("target_option", option, IDENTIFIER, "texmode_independent") : undefined,
      summary: prose(read.required("summary", "one sentence on what the entry does")),
      description: descriptionOf(bindings),
      safety: safety === "safe" ? null : safety,
      isa,
      builtin: record?.builtin || undefined,
      aliases,
      externs,
      omit: omitOf(bindings),
      layouts: layoutsOf(bindings),
      typical: typified.length > 0 ? readTypical(read, typified, args) : undefined,
      familyNotes,
      source,
    };
    checkOperandUse(definition);
    checkSafety(definition);
    checkLayouts(definition);
    return corrected(definition, read.text("effects") !== "", record);
  };
}

function shaped(key: TextKey, value: string, pattern: RegExp, example: string): string {
  if (pattern.test(value)) return value;
  throw new Mistake(`"${value}" is not valid as \`${key}\``, `write it as in ${example}`, [key]);
}

function symbols(read: FieldReader, key: TextKey): string[] {
  const names = read.text(key).split(/[\s,]+/);
  return names.filter(Boolean).map((name) => shaped(key, name, IDENTIFIER, "__my_name"));
}

const described = memoize((bound: Operand) => byText((description): Operand => ({ ...bound, description })));

/** `values` are LLVM's parameters or results; plain PTX has none. */
function readOperands(read: FieldReader, key: "args" | "result", values?: readonly ImportedValue[]): Operand[] {
  return atKey(key, () => {
    const specs = parseOperands(read.text(key, ","));
    return (values ? bindToLlvm(specs, values) : specs.map(bindPlain)).map((operand) => {
      const description = read.member("operands", operand.name);
      if (description !== "" || operand.fixed !== undefined) return described(operand)(description);
      const message = `the operand \`${operand.name}\` has no description`;
      throw new Mistake(message, "say what it is under `operands`", ["operands"]);
    });
  });
}

function findRecord(symbol: string, { records, llvmVersion }: Imported): ImportedRecord | undefined {
  const record = records.get(symbol);
  if (record || symbol === "") return record;
  const help = didYouMean(symbol, records.keys(), "check the name, which has no overload suffix");
  throw new Mistake(`LLVM ${llvmVersion} has no intrinsic ${symbol}`, help, ["llvm"]);
}

function checkSafety({ args, results, effects, safety }: Definition): void {
  const touchesMemory = effects.includes("reads") || effects.includes("writes");
  if (safety === null && touchesMemory && args.some(({ type }) => type.kind === "pointer")) {
    throw new Mistake(
      "an entry that reads or writes through a pointer cannot be safe",
      "say what the pointer must point to",
      ["safety"],
    );
  }
  if (results.length === 0 && effects.length === 0 && !args.some((arg) => arg.inout)) {
    throw new Mistake(
      "an entry with no result and no effect would be removed by any compiler",
      'state its effects, such as "volatile"',
      ["effects"],
    );
  }
}
