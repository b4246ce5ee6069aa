import { conventionOf, symbolOf } from "../../bindings/common/convention.js";
import { headerPath } from "../../bindings/cuda/header.js";
import { cDeclaration, cName, cudaSignature } from "../../bindings/cuda/signature.js";
import { llvmSignature } from "../../bindings/llvm/signature.js";
import { CRATE_NAME } from "../../bindings/rust/crate.js";
import { rustName, rustSignature } from "../../bindings/rust/signature.js";
import type { Entry, Route } from "../../catalog/model.js";
import { fullDescription } from "../../catalog/notes.js";
import { omission } from "../../catalog/routes.js";
import { claimedTargets } from "../../ptx/claim.js";
import { freeImmediates, plainestValue } from "../../ptx/immediates.js";
import { llvmDeclaration } from "../../ptx/llvm-call.js";
import { withImmediates } from "../../ptx/match.js";
import { type Operand, publicArgs, rustType } from "../../ptx/operation.js";
import { cases, routine } from "../cases.js";
import {
  type Block,
  factTable,
  type Listing,
  listings,
  paragraph,
  type Section,
  type Text,
  table,
  type Variant,
  webLink,
} from "../model.js";
import { proseBlocks, proseText } from "../prose.js";
import { effectRows, operandLimits, ptxSyntax, targetsByPtx } from "./entry-facts.js";
import { type History, historySection } from "./history.js";
import { isaAddress } from "./isa-links.js";
import { layoutSection } from "./layout-section.js";
import { type EvidenceStage, stageTable } from "./stages.js";

/** What was measured of the entries, and what Git remembers of them. */
export interface Records extends History {
  stagesOf(entry: Entry): readonly EvidenceStage[];
  /** The PTX that llc gave for its probe. */
  emittedBy(entry: Entry): readonly string[] | undefined;
}

export interface Member {
  entry: Entry;
  variant: Variant;
}

const EXAMPLE = "A call, and the PTX that llc gave for the entry's probe, with the constants of that call.";

export function entrySections(members: readonly Member[], records: Records): Section[] {
  const each = <Facts>(factsOf: (entry: Entry) => Facts, describe: (facts: Facts) => Block[]): Block[] =>
    cases(members, ({ entry }) => factsOf(entry), describe);
  const examples = each(
    (entry) => exampleOf(entry, records),
    (example) => [listings(example)],
  );
  return [
    { title: "Syntax", blocks: routine(each(declarationsOf, (lists) => lists.map(listings))) },
    { title: "Operands", blocks: routine(each(operandsOf, operands)) },
    {
      title: "Description",
      blocks: each((entry) => ({ description: fullDescription(entry), isa: entry.isa }), description),
    },
    { title: "Safety and effects", blocks: each(({ safety, effects }) => ({ safety, effects }), behaviour) },
    layoutSection(members),
    { title: "Targets", blocks: targetCases(members) },
    { title: "Example", blocks: [paragraph(EXAMPLE), ...routine(examples)] },
    { title: "Evidence", blocks: each(records.stagesOf, stageTable) },
    historySection(members, records),
  ];
}

export function syntaxOf(entry: Entry): Listing[] {
  const route = (name: Route, signature: (entry: Entry) => string): string => {
    const reason = omission(entry, name);
    return reason === undefined ? signature(entry) : `not offered: ${reason}`;
  };
  const declaration = llvmDeclaration(entry);
  return [
    { label: "PTX", code: entry.ptx.length > 0 ? ptxSyntax(entry) : "no instruction" },
    { label: "Rust", code: route("rust", rustSignature) },
    { label: "CUDA", code: route("cuda", cudaSignature) },
    { label: "LLVM", code: route("llvm", llvmSignature) },
    ...(declaration ? [{ label: "NVVM", code: shortenTypes(declaration.trim().replace(/^declare /, "")) }] : []),
  ];
}

const declarationsOf = (entry: Entry): Listing[][] =>
  [syntaxOf(entry), importsOf(entry)].filter(({ length }) => length > 0);

/** The lines that bring the entry's function into a C or a Rust file. */
function importsOf(entry: Entry): Listing[] {
  const header = { label: "CUDA", code: `#include "${headerPath({ name: entry.family })}"` };
  const use = { label: "Rust", code: `use ${CRATE_NAME}::${rustName(entry.family)}::${rustName(entry.id)};` };
  const offered = (route: Route): boolean => omission(entry, route) === undefined;
  return [...(offered("cuda") ? [header] : []), ...(offered("rust") ? [use] : [])];
}

/** Some intrinsics take or return 128 registers. */
function shortenTypes(declaration: string): string {
  return declaration.replace(/(?<=[{(,] ?)([^,{}() ][^,{}()]*)(?:, \1(?= ?[,})])){8,}/g, (run, type: string) => {
    return `${type}, … ${run.split(",").length} times`;
  });
}

interface OperandRow {
  name: string;
  type: string;
  limits: string;
  about: string;
  isResult: boolean;
}

function operandsOf(entry: Entry): OperandRow[] {
  const row = (operand: Operand, isResult: boolean): OperandRow => ({
    name: operand.name,
    type: rustType(operand.type),
    limits: operandLimits(operand),
    about: operand.description,
    isResult,
  });
  return [...publicArgs(entry).map((arg) => row(arg, false)), ...entry.results.map((result) => row(result, true))];
}

function operands(rows: readonly OperandRow[]): Block[] {
  if (rows.length === 0) return [paragraph("None.")];
  const limited = rows.some(({ limits }) => limits !== "");
  const cells = rows.map(({ name, type, limits, about, isResult }): Text[] => [
    isResult ? [{ code: name }, " (result)"] : [{ code: name }],
    [{ code: type }],
    ...(limited ? [[limits]] : []),
    proseText(about),
  ]);
  return [table(["Operand", "Type", ...(limited ? ["Values"] : []), "Meaning"], cells)];
}

function description(facts: { description: string; isa: string }): Block[] {
  const address = isaAddress(facts.isa);
  const see = paragraph(`See “${facts.isa}” in the PTX ISA.`, ...(address ? [" ", webLink(address)] : []));
  return [...proseBlocks(facts.description), ...(facts.isa ? [see] : [])];
}

function behaviour({ safety, effects }: Pick<Entry, "safety" | "effects">): Block[] {
  const conditions: Text =
    safety === null ? ["Every call is safe."] : [{ strong: "Unsafe." }, " ", ...proseText(safety)];
  return [factTable([[["Safety"], conditions], ...effectRows(effects)])];
}

function targetCases(members: readonly Member[]): Block[] {
  // Equal claims share an array, so its number is a far shorter key than its content.
  const claims = [...new Set(members.map(({ entry }) => entry.support))];
  return cases(
    members,
    ({ entry: { support, maximumPtx, targetOption } }) => ({
      claim: claims.indexOf(support),
      maximumPtx,
      targetOption,
    }),
    ({ claim, maximumPtx, targetOption }) => {
      const support = claims[claim] ?? [];
      const floors = targetsByPtx(support).flatMap(([ptx, targets], n) => [
        n > 0 ? "; " : "",
        { strong: ptx },
        ` ${targets.join(", ")}`,
      ]);
      const sentence: Text = [
        `Runs on ${claimedTargets({ support, targetTable: members[0]?.entry.targetTable })}.`,
        maximumPtx ? ` PTX ${maximumPtx} is the last version that has it.` : "",
        ...(targetOption ? [" The ", { code: ".target" }, " directive needs ", { code: targetOption }, "."] : []),
      ];
      return [paragraph(...sentence), paragraph("The oldest PTX version on each target: ", ...floors, ".")];
    },
  );
}

function exampleOf(entry: Entry, records: Records): Listing[] {
  const values = new Map(freeImmediates(entry).map((arg) => [arg, entry.typical?.[arg.name] ?? plainestValue(arg)]));
  const emitted = records.emittedBy(entry);
  const lines = emitted ? withImmediates(entry, emitted, values).map((line) => `${line};`) : ["none is recorded"];
  const ptx = { label: "PTX", code: lines.join("\n") || "no instruction" };
  return omission(entry, "cuda") === undefined ? [{ label: "CUDA", code: cudaCall(entry, values) }, ptx] : [ptx];
}

function byAddress(operand: Operand): string {
  return `${operand.type.kind === "array" ? "" : "&"}${cName(operand)}`;
}

function cudaCall(entry: Entry, values: ReadonlyMap<Operand, number>): string {
  const { returned, outputs, inputs } = conventionOf(entry);
  const args = [
    ...outputs.map(byAddress),
    ...inputs.map((input) => {
      if (input.immediate) return `${values.get(input)}`;
      return input.inout ? byAddress(input) : cName(input);
    }),
  ];
  const call = `${symbolOf(entry)}(${args.join(", ")});`;
  if (returned) return `${cDeclaration(returned.type, cName(returned))} = ${call}`;
  return [...outputs.map((output) => `${cDeclaration(output.type, cName(output))};`), call].join("\n");
}
