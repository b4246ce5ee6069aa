import type { AmdGpus } from "../../toolchain/amd-gpus.js";
import type { Text } from "../model.js";
import type { VendorEntry } from "./vendor.js";

const FEATURE = /[^\s,|()]+/g;

const SIGNS = new Map(Object.entries({ ",": " and ", "|": " or ", "(": "(", ")": ")" }));

/** The features that one of Clang's expressions names. */
export const featuresOf = (expression: string): string[] => expression.match(FEATURE) ?? [];

/** A comma is "and", and binds more tightly than a bar, which is "or". */
export function holds(expression: string, features: ReadonlySet<string>): boolean {
  // Each feature becomes 1 or 0, and so does each bracket, from the inside out.
  const evaluate = (part: string): string => (part.split("|").some((choice) => !choice.includes("0")) ? "1" : "0");
  let rest = expression.replace(FEATURE, (feature) => (features.has(feature) ? "1" : "0"));
  const innermost = /\(([^()]*)\)/g;
  while (rest.search(innermost) !== -1) rest = rest.replace(innermost, (_, part: string) => evaluate(part));
  return evaluate(rest) === "1";
}

/** For each feature that some builtin needs alone, the first such builtin. */
export function witnessesOf(builtins: readonly { name: string; features: string }[]): Map<string, string> {
  const usable = builtins.filter(({ name, features }) => /^__builtin_\w+$/.test(name) && /^[\w-]+$/.test(features));
  return new Map(usable.toReversed().map(({ name, features }) => [features, name]));
}

/** Where a builtin with these needs runs. A string in place of `known` says why no GPU can be named. */
export function targetsOf(expression: string, known: AmdGpus | string): VendorEntry["targets"] {
  const parts = expression.match(/[^\s,|()]+|[,|()]/g) ?? [];
  const needs: Text = parts.map((part) => SIGNS.get(part) ?? { code: part });
  const opening: Text = needs.length > 0 ? ["It needs ", ...needs, "."] : ["It needs no target feature."];
  const brief = expression.replaceAll(",", ", ");
  if (typeof known === "string") {
    const sentence = [...opening, ` No GPU is named, because ${known} when this manual was built.`];
    return { brief, sentence, values: featuresOf(expression) };
  }

  const gpus = known.gpus.filter(({ modes }) => modes.some((features) => holds(expression, features)));
  const values = gpus.map(({ name }) => name);
  if (values.length === 0) {
    return { brief, sentence: [...opening, ` Clang ${known.clang} knows no GPU that has what it needs.`], values };
  }
  const wide = gpus.filter(({ modes: [usual] }) => usual && !holds(expression, usual)).map(({ name }) => name);
  const flag: Text = [
    wide.length === values.length ? " Compile with " : ` For ${inRuns(wide, known)}, compile with `,
    { code: "-mwavefrontsize64" },
    ".",
  ];
  const sentence = [...opening, ` Clang ${known.clang} offers that on ${values.join(", ")}.`];
  return { brief: inRuns(values, known), sentence: wide.length > 0 ? [...sentence, ...flag] : sentence, values };
}

/** Such as `gfx908, gfx1100–gfx1201`. */
function inRuns(names: readonly string[], { gpus }: AmdGpus): string {
  const runs: string[][] = [[]];
  for (const { name } of gpus) {
    if (names.includes(name)) runs.at(-1)?.push(name);
    else runs.push([]);
  }
  return runs.flatMap((run) => (run.length > 2 ? [`${run[0]}–${run.at(-1)}`] : run)).join(", ");
}
