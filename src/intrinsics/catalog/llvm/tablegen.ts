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
  Number?: number;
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
const ANY_TYPES: Readonly<Record<string, string>> = {
  iAny: "anyint",
  fAny: "anyfloat",
  pAny: "anyptr",
  iPTRAny: "anyptr",
  Any: "any",
};

/** The NVVM intrinsics of a dump of `Intrinsics.td`, sorted, with their selections from a dump of `NVPTX.td`. */
export function recordsOf(dump: Dump, nvptx?: Dump): ImportedRecord[] {
  const defaults = Object.keys(dump).filter((name) => dump[name]?.IsDefault === 1);
  const selections = nvptx && selectionsOf(nvptx);
  return Object.entries(dump)
    .flatMap(([name, record]): ImportedRecord[] => {
      if (!name.startsWith(PREFIX) || !record?.RetTypes || !record.ParamTypes) return [];
      const properties = (record.IntrProperties ?? []).map(({ def }) => ({ name: def, ...dump[def] }));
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
  const type = dump[name];
  const valueType = type?.VT?.def ?? name;
  if (type?.["!superclasses"].includes("LLVMMatchType")) return `match:${type.Number}`;
  // A pointer's address space is kept only in its encoding, after the type's own code.
  if (valueType === "iPTR") return typeOfSuffix(`p${type?.Sig?.[1] ?? 0}`) ?? name;
  return ANY_TYPES[valueType] ?? typeOfSuffix(valueType) ?? name.replace(/^llvm_|_ty$/g, "");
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
