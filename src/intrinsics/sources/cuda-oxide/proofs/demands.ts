import { readTomlAsset } from "../../../../core/asset.js";
import { once } from "../../../../core/memo.js";
import { plural } from "../../../../core/text.js";
import type { Statement } from "../../../ptx/parse.js";
import { opcodeOf, type Pattern, spellPattern } from "../format.js";
import { fits, isGuarded, type OperandPattern, operandsOf } from "./pattern.js";

/** By position: an operand's very text, or "" for any register. */
type Form = Readonly<Record<string, string>>;

/** A row of `assets/cuda-oxide/demands.toml`, which explains each key. */
export interface Demand {
  field: string;
  equals?: string;
  immediates?: Form;
  exactly?: Form[];
  between?: [first: string[], last: string[]];
}

const table = once(() => readTomlAsset<{ demand: Demand[] }>("cuda-oxide/demands.toml").demand);

/** Those that hold for an entry of `catalog.json`. */
export function demandsOn(entry: object): Demand[] {
  return table().filter(({ field, equals }) => {
    const value = field.split(".").reduce<unknown>((holder, key) => Object(holder)[key], entry);
    return equals === undefined ? value !== undefined && value !== null : value === equals;
  });
}

/** What a probe's instructions lack, as a clause that follows "the PTX"; nothing if they meet every demand. */
export function shortfall(
  statements: readonly Statement[],
  expected: Pattern,
  demands: readonly Demand[],
): string | undefined {
  const forms = [{}, ...demands.flatMap(({ immediates }) => (immediates ? mixesOf(immediates) : []))];
  const missing = forms
    .map((form) => inForm(expected, form))
    .find((pattern) => !statements.some((statement) => fits(statement, pattern)));
  if (missing) return `has no ${spellPattern(missing)}`;
  return demands.map((demand) => countFault(statements, expected, demand)).find(Boolean);
}

/** Every way to give each of these operands either a register or its constant. */
function mixesOf(immediates: Form): Form[] {
  let mixes: Form[] = [{}];
  for (const [position, constant] of Object.entries(immediates)) {
    mixes = mixes.flatMap((mix) => ["", constant].map((operand) => ({ ...mix, [position]: operand })));
  }
  return mixes;
}

function operandPattern(text: string): OperandPattern {
  return text === "" ? { kind: "register" } : { kind: "exact", value: text };
}

function instructionPattern([mnemonic = "", ...operands]: readonly string[]): Pattern {
  return { mnemonic, modifiers: [], operands: operands.map(operandPattern) };
}

function inForm(expected: Pattern, form: Form): Pattern {
  const operands = expected.operands.map((operand, position) => {
    const text = form[position];
    return text === undefined ? operand : operandPattern(text);
  });
  return { ...expected, operands };
}

/** Holds the instructions against a demand's `exactly` and `between`. */
function countFault(statements: readonly Statement[], expected: Pattern, demand: Demand): string | undefined {
  const { exactly: forms, between } = demand;
  if (!forms) return undefined;
  const opcode = opcodeOf(expected);
  const own = statements.filter((statement) => statement.opcode === opcode);
  if (own.length !== forms.length) return `has ${opcode} ${plural(own.length, "time")}, and not ${forms.length}`;

  const [first, last] = (between ?? []).map(instructionPattern);
  const patterns = [first, ...forms.map((form) => inForm(expected, form)), last].filter((one) => one !== undefined);
  const places: number[] = [];
  for (const pattern of patterns) {
    const [only, ...more] = statements.filter((statement) => fits(statement, pattern));
    if (!only || more.length > 0) return `must have ${spellPattern(pattern)} exactly once`;
    if (isGuarded(only)) return `has a guard on ${spellPattern(pattern)}`;
    places.push(statements.indexOf(only));
  }
  if (!between) return undefined;
  const isRun = places.every((place, index) => place - index === places[0]);
  if (!isRun) return `must have these in a row: ${patterns.map(spellPattern).join("; ")}`;
  const rests = own.map((statement, index) =>
    operandsOf(statement)
      .filter((_, at) => !forms[index]?.[at])
      .join(),
  );
  return new Set(rests).size > 1 ? `must give each ${opcode} the same other operands` : undefined;
}
