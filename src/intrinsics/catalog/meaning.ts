import { memoize } from "../../core/memo.js";
import type { Difference } from "../../engine/ledger/meaning.js";
import type { Operand } from "../ptx/operation.js";
import { comparePtx, describeTargets, type Support, type TargetTable } from "../ptx/targets.js";
import { REFERENCE } from "../ptx/template.js";
import type { Definition } from "./model.js";

type OperandFacts = Pick<Operand, "name" | "space" | "format" | "immediate" | "inout" | "range" | "values" | "fixed">;

type SymbolList = "externs" | "aliases";

/** What a call does and where it works: all that an ID promises beyond its ledger row. A `Definition` is one. */
export interface EntryMeaning
  extends Pick<
      Definition,
      "id" | "key" | "family" | "ptx" | "asm" | "support" | "maximumPtx" | "targetOption" | SymbolList | "source"
    >,
    Partial<Pick<Definition, "operation" | "summary" | "targetTable" | "deprecation" | "retirement" | "betterName">> {
  llvm: { name: string } | null;
  args: readonly OperandFacts[];
  results: readonly OperandFacts[];
  effects: readonly string[];
  /** All that a compiler must allow for, where `effects` are not simply a list of that. More of these is more cautious. */
  cautions?: readonly string[];
}

/** Prose, the family and the names of operands are no part of the meaning. */
function compareMeanings(before: EntryMeaning, after: EntryMeaning): EntryDifference[] {
  const differences = [instructions, operands, targets, effects, symbols].flatMap((compare) => compare(before, after));
  const note = (
    kind: EntryDifference["kind"],
    breaking: boolean,
    message: string,
    read: (of: EntryMeaning) => string,
  ): void => {
    const [was, is] = [read(before), read(after)];
    if (was !== is) differences.push({ kind, breaking, message, before: was, after: is });
  };
  const endsSooner = comparePtx(after.maximumPtx ?? "Infinity", before.maximumPtx ?? "Infinity") < 0;
  note("ptx-version", endsSooner, "has another last PTX version", ({ maximumPtx }) => maximumPtx ?? "none");
  note("targets", Boolean(after.targetOption), "needs another target option", (of) => of.targetOption ?? "none");
  if (before.betterName) note("symbols", true, "lost a name", ({ betterName }) => betterName ?? "none");
  note("llvm", false, "is built another way", ({ llvm }) => llvm?.name ?? "plain PTX");
  return differences;
}

/** Code that was right stays right if the compiler only comes to assume less. Whether a call returns is no such thing. */
function effects(before: EntryMeaning, after: EntryMeaning): EntryDifference[] {
  const [was, is] = [before, after].map((meaning) => meaning.effects.toSorted().join(", ") || "pure");
  if (was === is) return [];
  const [olds, news] = [before.cautions ?? before.effects, after.cautions ?? after.effects];
  const isMoreCautious =
    olds.every((caution) => news.includes(caution)) && olds.includes("noreturn") === news.includes("noreturn");
  const change = { kind: "effects", before: was, after: is } as const;
  return isMoreCautious
    ? [{ ...change, breaking: false, adjusted: true, message: "has more cautious effects" }]
    : [{ ...change, breaking: true, message: "has other effects" }];
}

/** A name that moves to another entry is lost to this one, so its users would call something else. */
function symbols(before: EntryMeaning, after: EntryMeaning): EntryDifference[] {
  const differences: EntryDifference[] = [];
  for (const list of ["externs", "aliases"] as const) {
    const lost = before[list].filter((name) => !after[list].includes(name));
    const gained = after[list].filter((name) => !before[list].includes(name));
    if (lost.length === 0 && gained.length === 0) continue;
    const breaking = lost.length > 0;
    const message = breaking
      ? `lost ${lost.join(", ")} from its ${list}`
      : `gained ${gained.join(", ")} in its ${list}`;
    const [was, is] = [before, after].map((meaning) => `${list}: ${meaning[list].toSorted().join(", ") || "none"}`);
    differences.push({ kind: "symbols", breaking, message, before: was, after: is });
  }
  return differences;
}

function instructions(before: EntryMeaning, after: EntryMeaning): EntryDifference[] {
  for (const read of [
    ({ ptx }: EntryMeaning) => ptx.join("; "),
    ({ ptx, asm }: EntryMeaning) => asm ?? ptx.join("; "),
  ]) {
    const [was, is] = [read(before), read(after)];
    if (was === is && sameItems(before.args, after.args) && sameItems(before.results, after.results)) continue;
    if (byPosition(was, before) === byPosition(is, after)) continue;
    // The same text is another instruction if the arguments behind its names have moved.
    const shown = (text: string, { args }: EntryMeaning): string =>
      (was === is ? `${text} with (${args.map(({ name }) => name).join(", ")})` : text).replace(/\s+/g, " ");
    const message = "gives another instruction";
    return [{ kind: "instruction", breaking: true, message, before: shown(was, before), after: shown(is, after) }];
  }
  return [];
}

/** Whether an instruction's text means the same by each operand's name. */
function sameItems(these: readonly OperandFacts[], those: readonly OperandFacts[]): boolean {
  return (
    these.length === those.length &&
    these.every(({ name, fixed }, index) => name === those[index]?.name && fixed === those[index].fixed)
  );
}

function byPosition(template: string, meaning: EntryMeaning): string {
  const named = template.replace(REFERENCE, (whole, name: string, element?: string) => {
    const fixed = meaning.args.find((arg) => arg.name === name)?.fixed;
    const position = [...meaning.results, ...passed(meaning)].findIndex((operand) => operand.name === name);
    return fixed?.toString() ?? (position === -1 ? whole : `$${position}.${element ?? ""}`);
  });
  return named
    .replace(/\s+/g, " ")
    .replace(/ ?([^\w.%$ ]) ?/g, "$1")
    .replace(/^ |(?<![; ])[; ]+$/g, "");
}

function passed({ args }: EntryMeaning): OperandFacts[] {
  return args.filter(({ fixed }) => fixed === undefined);
}

function operands(before: EntryMeaning, after: EntryMeaning): EntryDifference[] {
  const differences: EntryDifference[] = [];
  for (const isResult of [false, true]) {
    const [olds, news] = isResult ? [before.results, after.results] : [passed(before), passed(after)];
    for (const [index, now] of news.entries()) {
      const old = olds[index];
      if (!old || old === now || factsOf(old) === factsOf(now)) continue;
      // An argument may come to accept more, and a result to promise more.
      const kept = isResult ? covers(old, now) : covers(now, old) && (old.immediate || !now.immediate);
      const breaking = !kept || old.space !== now.space || old.format !== now.format || old.inout !== now.inout;
      const message = `has another contract for ${now.name}`;
      differences.push({ kind: "operands", breaking, message, before: factsOf(old), after: factsOf(now) });
    }
  }
  const [was, is] = [before, after].map(({ args }) => args.flatMap(({ fixed }) => fixed ?? []).join(", "));
  if (was !== is && before.llvm?.name === after.llvm?.name && instructions(before, after).length === 0) {
    differences.push({ kind: "operands", breaking: true, message: "passes other constants", before: was, after: is });
  }
  return differences;
}

const factsOf = memoize(({ space, format, immediate, inout, range, values }: OperandFacts): string => {
  const allowed = values ? `one of ${values.join(" ")}` : range && `in [${range.join(", ")})`;
  return (
    [space && `${space} address`, format, immediate && "constant", inout && "read and written", allowed]
      .filter(Boolean)
      .join(", ") || "any value"
  );
});

/** Whether `wide` allows every value that `narrow` does. */
function covers(wide: OperandFacts, narrow: OperandFacts): boolean {
  const [low, high] = wide.range ?? [-Infinity, Infinity];
  const [from, to] = narrow.range ?? [-Infinity, Infinity];
  if (narrow.values)
    return narrow.values.every((value) => wide.values?.includes(value) ?? (value >= low && value < high));
  if (!wide.values) return low <= from && to <= high;
  return wide.values.filter((value) => value >= from && value < to).length === to - from;
}

function targets(before: EntryMeaning, after: EntryMeaning): EntryDifference[] {
  if (claimText(before.support) === claimText(after.support)) return [];
  return compareSupport(before.support, after.support, after.targetTable ?? before.targetTable);
}

/** Equal claims in one version are mostly one object, as are equal operands. */
const claimText = memoize((support: readonly Support[]) => JSON.stringify(support));

export function compareSupport(
  before: readonly Support[],
  after: readonly Support[],
  table?: TargetTable,
): EntryDifference[] {
  if (before === after) return [];
  const floors = (support: readonly Support[]) => new Map(support.map(({ target, ptx }) => [target, ptx]));
  const [olds, news] = [floors(before), floors(after)];
  const groups = new Map<string, { kind: EntryDifference["kind"]; breaking: boolean; names: string[] }>();
  const add = (kind: EntryDifference["kind"], breaking: boolean, phrase: string, target: string): void => {
    if (!groups.get(phrase)?.names.push(target)) groups.set(phrase, { kind, breaking, names: [target] });
  };
  for (const [target, old] of olds) {
    const now = news.get(target);
    if (now === undefined) add("targets", true, "lost", target);
    else if (now !== old) add("ptx-version", comparePtx(now, old) > 0, `needs PTX ${now}, not ${old}, on`, target);
  }
  for (const target of news.keys()) if (!olds.has(target)) add("targets", false, "gained", target);
  return [...groups].map(([phrase, { kind, breaking, names }]) => {
    return { kind, breaking, message: `${phrase} ${describeTargets(names, table)}` };
  });
}

export type MeaningKind = "instruction" | "operands" | "effects" | "symbols" | "targets" | "ptx-version" | "llvm";
type EntryDifference = Difference<MeaningKind>;

/** What every reader of entries' meanings shares. */
export const entryMeanings = {
  compare: compareMeanings,
  outline: ({ ptx }: EntryMeaning): string[] => ptx.map((instruction) => instruction.split(" ")[0] ?? ""),
};
