import { readTomlAsset } from "../../../core/asset.js";
import { memoize, once } from "../../../core/memo.js";
import type { Builtin } from "./amdgpu-model.js";

/** `assets/amdgpu/builtins.toml` explains these. */
interface Data {
  words: Record<string, Record<string, string>>;
  arguments: Record<string, string>;
  family: {
    names: string;
    args?: string;
    about: string;
    means?: Record<string, string>;
    constants?: Record<string, string>;
    variables?: Record<string, string>;
  }[];
}

/** What our own data says of a builtin. */
export interface Explanation {
  about: string;
  /** `tryWith` is the C expression to give it in a trial call. */
  args: readonly { name: string; meaning: string; constant: boolean; tryWith?: string }[];
}

const data = once(() => {
  const { family, ...rest } = readTomlAsset<Data>("amdgpu/builtins.toml");
  const families = family.map((one) => ({ ...one, pattern: new RegExp(`^__builtin_(?:amdgcn_)?(?:${one.names})$`) }));
  return { ...rest, families };
});

/** The first family that fits the builtin's name and has as many arguments explains it. */
export const explain = memoize(({ name, params }: Pick<Builtin, "name" | "params">): Explanation | undefined => {
  const { families, words, arguments: usual } = data();
  for (const { pattern, args = "", about, means = {}, constants = {}, variables = {} } of families) {
    const match = pattern.exec(name);
    if (!match) continue;
    // Where the group `to` matched `f16`, `{to}` is that, and `{to:type}` is what `words.type` has for it.
    const fill = (template: string): string =>
      template.replace(/\{(\w+)(?::(\w+))?\}/g, (whole, group: string, table?: string) => {
        const text = match.groups?.[group] ?? "";
        return table === undefined ? text : (words[table]?.[text] ?? whole);
      });
    const names = fill(args).match(/\S+/g) ?? [];
    const explained = names.map((arg) => ({
      name: arg,
      meaning: fill(means[arg] ?? usual[arg] ?? ""),
      constant: arg in constants,
      tryWith: constants[arg] ?? variables[arg],
    }));
    const isWhole = ![fill(about), ...names, ...explained.map(({ meaning }) => meaning)].join().includes("{");
    if (isWhole && names.length === params.length) return { about: fill(about), args: explained };
  }
  return undefined;
});
