import { CannotCheck } from "../../../core/errors.js";
import { compareText } from "../../../core/text.js";
import type { ImportedRecord, ImportedValue } from "./imported.js";
import { typeOfSuffix } from "./types.js";

interface Reference {
  def: string;
}

/** The fields that we read, of whichever kind of record has them. */
interface TableGenRecord {
  "!superclasses": string[];
  LLVMName?: string;
  ClangBuiltinName?: string;
  RetTypes?: Reference[];
  ParamTypes?: Reference[];
  IntrProperties?: Reference[];
  DisableDefaultAttributes?: number;
  IsDefault?: number;
  ArgNo?: number;
  Lower?: number;
  Upper?: number;
  Properties?: Reference[];
  Name?: string;
  VT?: Reference;
  Sig?: number[];
  /** Which overload an `LLVMMatchType` repeats. LLVM 23 calls it `OverloadIndex`. */
  Number?: number;
  OverloadIndex?: number;
  AsmString?: string;
  Predicates?: Reference[];
  CondString?: string;
  Pattern?: unknown;
  PatternToMatch?: unknown;
  ResultInstrs?: { operator?: Reference }[];
  Intr?: Reference;
}

/** What `llvm-tblgen --dump-json` prints: every record by name. */
export type Dump = Readonly<Record<string, TableGenRecord | undefined>>;

const PREFIX = "int_nvvm_";
const OTHER_TYPES: Readonly<Record<string, string>> = {
  iAny: "anyint",
  fAny: "anyfloat",
  pAny: "anyptr",
  iPTRAny: "anyptr",
  Any: "any",
  MetadataVT: "metadata",
};

/** The NVVM intrinsics of a dump of `Intrinsics.td`, sorted, with their selections from a dump of `NVPTX.td`. */
export function recordsOf(dump: Dump, nvptx?: Dump): ImportedRecord[] {
  const defaults = Object.keys(dump).filter((name) => dump[name]?.IsDefault === 1);
  const selections = nvptx && selectionsOf(nvptx);
  return Object.entries(dump)
    .flatMap(([name, record]): ImportedRecord[] => {
      if (!name.startsWith(PREFIX)) return [];
      if (!isReferences(record?.RetTypes) || !isReferences(record.ParamTypes))
        throw notUnderstood(name, "has no lists RetTypes and ParamTypes");
      const listed = record["!superclasses"]?.includes("Intrinsic")
        ? record.IntrProperties
        : (record.IntrProperties ?? []);
      if (!isReferences(listed)) throw notUnderstood(name, "has no list IntrProperties");
      const properties = listed.map(({ def }) => readProperty(def, dump));
      const general = properties.filter(({ ArgNo }) => ArgNo === undefined).map((property) => property.name);
      // `ArgNo` counts parameters from 1; 0 is the result.
      const value = ({ def }: Reference, argNo: number): ImportedValue =>
        describeValue(
          typeOf(def, dump),
          properties.filter(({ ArgNo }) => ArgNo === argNo),
          dump,
        );
      return [
        {
          symbol: record.LLVMName || `llvm.${name.slice("int_".length).replaceAll("_", ".")}`,
          results: record.RetTypes.map((type) => value(type, 0)),
          params: record.ParamTypes.map((type, index) => value(type, index + 1)),
          attributes: [...new Set([...general, ...(record.DisableDefaultAttributes ? [] : defaults)])].sort(),
          ...(record.ClangBuiltinName && { builtin: record.ClangBuiltinName }),
          ...(selections?.has(name) && { selections: selections.get(name) }),
        },
      ];
    })
    .sort((a, b) => compareText(a.symbol, b.symbol));
}

function notUnderstood(record: string, fault: string): CannotCheck {
  return new CannotCheck({
    message: `the dump has a shape that is not understood: the record ${record} ${fault}`,
    help: "give a whole dump of LLVM 19 to 23; a later LLVM may need a later intrinsic-ledger",
  });
}

function isReferences(list: unknown): list is Reference[] {
  return Array.isArray(list) && list.every((item) => typeof item?.def === "string");
}

function referredTo(name: string, dump: Dump): TableGenRecord {
  const record = dump[name];
  if (record && Array.isArray(record["!superclasses"])) return record;
  throw notUnderstood(name, "is referred to, and is missing");
}

/** The kinds of property that are about one argument, and that lose their meaning without its number. */
const PER_ARGUMENT = ["ImmArg", "Range", "ArgInfo", "NoCapture", "NoAlias", "NoUndef", "ReadOnly", "WriteOnly"];

function readProperty(name: string, dump: Dump): TableGenRecord & { name: string } {
  const property = referredTo(name, dump);
  const kind = property["!superclasses"].at(-1) ?? "";
  if (PER_ARGUMENT.includes(kind) && !Number.isInteger(property.ArgNo)) throw notUnderstood(name, "has no ArgNo");
  if (kind === "Range" && ![property.Lower, property.Upper].every(Number.isInteger))
    throw notUnderstood(name, "has no Lower and Upper");
  return { name, ...property };
}

function describeValue(type: string, properties: Partial<TableGenRecord>[], dump: Dump): ImportedValue {
  const kinds = properties.map((property) => property["!superclasses"]?.at(-1) ?? "");
  const { Lower = 0, Upper } = properties[kinds.indexOf("Range")] ?? {};
  const name = properties[kinds.indexOf("ArgInfo")]?.Properties?.map(({ def }) => dump[def]?.Name).find(Boolean);
  const attributes = kinds.filter((kind) => !["Range", "ImmArg", "ArgInfo"].includes(kind)).sort();
  return {
    type,
    ...(name && { name }),
    ...(kinds.includes("ImmArg") && { immediate: true }),
    ...(Upper !== undefined && { range: [Lower, Upper] }),
    ...(attributes.length > 0 && { attributes }),
  };
}

function typeOf(name: string, dump: Dump): string {
  const { "!superclasses": classes, VT, Sig, OverloadIndex, Number: number } = referredTo(name, dump);
  if (classes.at(-1) === "LLVMMatchType") {
    const overload = OverloadIndex ?? number;
    if (!Number.isInteger(overload)) throw notUnderstood(name, "has neither OverloadIndex nor Number");
    return `match:${overload}`;
  }
  const valueType = VT?.def;
  if (valueType === undefined) throw notUnderstood(name, "has no VT");
  if (valueType === "iPTR") {
    // A pointer's address space is kept only in its encoding, after the type's own code.
    const pointer = Array.isArray(Sig) && typeOfSuffix(`p${Sig[1] ?? 0}`);
    if (!pointer) throw notUnderstood(name, "has no Sig that gives its address space");
    return pointer;
  }
  const type = OTHER_TYPES[valueType] ?? typeOfSuffix(valueType);
  if (!type) throw notUnderstood(name, `is a type of an unknown kind, ${classes.at(-1)} of ${valueType}`);
  return type;
}

type Selection = NonNullable<ImportedRecord["selections"]>[number];

/** An instruction selects an intrinsic in its own pattern, or a separate pattern leads from one to the other. */
function selectionsOf(dump: Dump): Map<string, Selection[]> {
  const selections = new Map<string, Selection[]>();
  for (const [name, record] of Object.entries(dump)) {
    if (!record?.Predicates) continue;
    const instruction = record.ResultInstrs?.[0]?.operator?.def ?? name;
    const asm = dump[instruction]?.AsmString?.replace(/\s+/g, " ").trim();
    if (!asm) continue;
    const predicates = [...record.Predicates, ...(dump[instruction]?.Predicates ?? [])].map(
      ({ def }) => dump[def]?.CondString ?? def,
    );
    const patterns = JSON.stringify([record.Pattern, record.PatternToMatch, record.Intr]);
    for (const intrinsic of new Set(patterns.match(new RegExp(`\\b${PREFIX}\\w+`, "g")))) {
      selections.set(intrinsic, [
        ...(selections.get(intrinsic) ?? []),
        { record: instruction, asm, predicates: [...new Set(predicates)] },
      ]);
    }
  }
  return selections;
}
