import { groupBy } from "../../../core/group.js";
import type { AmdTrial } from "../../toolchain/amd-calls.js";
import type { AmdGpus } from "../../toolchain/amd-gpus.js";
import type { Text } from "../model.js";
import { isEndless } from "./amdgpu-machines.js";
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

export const isR600 = ({ name }: { name: string }): boolean => name.startsWith("__builtin_r600_");

const R600: VendorEntry["targets"] = {
  brief: "r600",
  sentence: ["It is for the older ", { code: "r600" }, " architecture alone, and was not tried."],
  values: [],
};

/** Where a call of the builtin compiled. A string in place of `known` says why no GPU can be named. */
export function targetsOf(
  builtin: { name: string; features: string },
  known: AmdGpus | string,
  trial: AmdTrial | undefined,
): VendorEntry["targets"] {
  if (isR600(builtin)) return R600;
  const expression = builtin.features;
  const parts = expression.match(/[^\s,|()]+|[,|()]/g) ?? [];
  const needs: Text = parts.map((part) => SIGNS.get(part) ?? { code: part });
  const opening: Text = needs.length > 0 ? ["It needs ", ...needs, "."] : ["It needs no target feature."];
  const brief = expression.replaceAll(",", ", ");
  if (typeof known === "string") {
    const sentence = [...opening, ` No GPU is named, because ${known} when this manual was built.`];
    return { brief, sentence, values: featuresOf(expression) };
  }

  const clang = `Clang ${known.clang.version}`;
  if (!trial || trial.untried) {
    const why: Text = trial?.untried
      ? [`${clang} was given no call that it accepts: `, { code: trial.untried }]
      : [`${clang} knows no GPU that has what it needs`];
    return { brief: "not tried", sentence: [...opening, " It could not be tried. ", ...why, "."], values: [] };
  }
  const values = known.gpus.map(({ name }) => name).filter((name) => trial.compiled.some(({ gpu }) => gpu === name));
  const wide = trial.compiled.filter((target) => target.wide).map(({ gpu }) => gpu);
  const flag: Text = [
    wide.length === values.length ? " Compile with " : ` For ${inRuns(wide, known)}, compile with `,
    { code: "-mwavefrontsize64" },
    ".",
  ];
  const failures = [...groupBy(trial.failed, ({ reason }) => reason)].flatMap(([reason, failed]): Text => {
    const gpus = failed.map(({ gpu }) => gpu);
    return [
      ` The call passes the check of features on ${inRuns(gpus, known)}, but then fails: `,
      { code: reason },
      ".",
    ];
  });
  const compiled = ` ${clang} compiled a call to assembly for ${values.join(", ") || "no GPU"}.`;
  const endless = known.gpus.map(({ name }) => name).filter((name) => isEndless(builtin.name, name));
  const skipped = endless.length > 0 ? [` It was not tried on ${inRuns(endless, known)}, where clang 22 hangs.`] : [];
  const sentence = [...opening, compiled, ...(wide.length > 0 ? flag : []), ...failures, ...skipped];
  return { brief: inRuns(values, known) || "none", sentence, values };
}

/** Such as `gfx908, gfx1100–gfx1201`. */
export function inRuns(names: readonly string[], { gpus }: AmdGpus): string {
  const runs: string[][] = [[]];
  for (const { name } of gpus) {
    if (names.includes(name)) runs.at(-1)?.push(name);
    else runs.push([]);
  }
  return runs.flatMap((run) => (run.length > 2 ? [`${run[0]}–${run.at(-1)}`] : run)).join(", ");
}
