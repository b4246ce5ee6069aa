import { groupBy } from "../../../core/group.js";
import { plural } from "../../../core/text.js";
import { type Block, type Manual, paragraph, type Topic } from "../model.js";
import { firstSentence, proseBlocks, proseText } from "../prose.js";
import { slugger } from "../slugs.js";
import { vectorTypedefs } from "./amdgpu-c.js";
import { byChapter } from "./amdgpu-chapters.js";
import { type Explanation, explain } from "./amdgpu-families.js";
import { loweringOf, searchTerms } from "./amdgpu-lowering.js";
import type { Builtin, Builtins } from "./amdgpu-model.js";
import { featuresOf, targetsOf } from "./amdgpu-targets.js";
import type { Trials } from "./amdgpu-trials.js";
import { rstBlocks } from "./rst-prose.js";
import { type VendorEntry, vendorTopic } from "./vendor.js";

const SOURCES = "from AMD's ISA manuals and LLVM's AMDGPU guide and sources. No GPU has run it.";
const OUR_PROSE = paragraph(`This description is model-written, ${SOURCES}`);
const OUR_OPERANDS = paragraph(`What the table of operands adds to Clang's prototype is model-written, ${SOURCES}`);

const MEANINGS: ReadonlyMap<string, string> = new Map([
  ["NoThrow", "It throws no exception."],
  ["Const", "Clang takes its result to depend on its arguments alone."],
  ["Pure", "It may read memory, and has no side effect."],
  ["NoReturn", "It does not return."],
  ["CustomTypeChecking", "Clang checks a call with code of its own, so the prototype is only a guide."],
  ["IgnoreSignature", "Clang accepts a declaration with another type."],
  ["UnevaluatedArguments", "Its arguments are not evaluated."],
  ["Constexpr", "It can be evaluated at compile time."],
]);

/** A string in place of `known` says why no GPU can be named. */
export function amdgpuManual(
  { builtins, introduction, categories, licence }: Builtins,
  fileName: string,
  known: Trials | string,
): Manual {
  const [slugOf, anchorOf] = [slugger(), slugger()];
  const topicOf = (group: readonly [Builtin, ...Builtin[]]): Topic => {
    const { documentation } = group[0];
    const description = descriptionOf(group);
    const name = documentation?.heading || commonName(group.map((builtin) => builtin.name));
    const entries = group.map((builtin) => entryOf(builtin, known));
    return vendorTopic({ name, summary: firstSentence(description), description, entries }, "C", anchorOf);
  };
  const chapters = byChapter(builtins).map(([title, members]) => ({
    slug: slugOf(title),
    title,
    introduction: rstBlocks(categories.get(title) ?? ""),
    notes: [],
    topics: [...groupBy(members, (builtin) => builtin.documentation ?? builtin).values()].map(topicOf),
  }));
  const features = new Set(builtins.flatMap((builtin) => featuresOf(builtin.features)));
  return {
    title: "AMDGPU builtins",
    edition: `From Clang's ${fileName}: ${plural(builtins.length, "builtin")}.`,
    introduction: withoutTitle(rstBlocks(introduction)),
    chapters,
    appendices: [],
    targets:
      typeof known === "string"
        ? { label: "feature", values: [...features].sort() }
        : { label: "GPU", values: known.gpus.map(({ name }) => name) },
    ptxVersions: [],
    licence,
  };
}

function withoutTitle(blocks: readonly Block[]): readonly Block[] {
  const [first, ...rest] = blocks;
  const [span] = first?.kind === "paragraph" && first.text.length === 1 ? first.text : [];
  return typeof span === "object" && "strong" in span ? rest : blocks;
}

/** The words that the names share, with a star for those in which they differ. */
function commonName([first = "", ...others]: readonly string[]): string {
  const words = first.split("_");
  const rest = others.map((name) => name.split("_"));
  const marked = words.map((word, n) => (rest.every((other) => other[n] === word) ? word : "*"));
  const longer = rest.some((other) => other.length > words.length) && marked.at(-1) !== "*";
  return marked.join("_").replace(/\*(_\*)+/g, "*") + (longer ? "*" : "");
}

/** Clang's own prose wins. Whatever is ours is labelled. */
function descriptionOf(group: readonly [Builtin, ...Builtin[]]): Block[] {
  const clangs = rstBlocks(group[0].documentation?.content ?? "");
  if (clangs.length > 0) return group.some((one) => ourArguments(one).length > 0) ? [...clangs, OUR_OPERANDS] : clangs;
  const ours = new Set(group.flatMap((builtin) => explain(builtin)?.about ?? []));
  return ours.size > 0 ? [...[...ours].flatMap(proseBlocks), OUR_PROSE] : [];
}

/** Where Clang both names and describes the arguments, ours would be a second set of names. */
function ourArguments(builtin: Builtin): Explanation["args"] {
  return builtin.argNames.length > 0 && builtin.documentation?.content ? [] : (explain(builtin)?.args ?? []);
}

function entryOf(builtin: Builtin, known: Trials | string): VendorEntry {
  const { name, result, params, argNames, attributes, remark } = builtin;
  const ours = ourArguments(builtin);
  const names = params.map((_, n) => argNames[n] ?? ours[n]?.name);
  const declare = (type: string, declarator = ""): string =>
    `${type}${type.endsWith("*") ? "" : " "}${declarator}`.trim();
  const list = params.map(({ type }, n) => (type === "..." ? type : declare(type, names[n]))).join(", ");
  const args = params.map(({ type, constant }, n) => {
    const meaning = ours[n]?.meaning ?? (type === "..." ? "Any further arguments." : "");
    const note = proseText(`${meaning} ${constant || ours[n]?.constant ? "Must be a constant." : ""}`);
    return { name: names[n] ?? `argument ${n + 1}`, type, note };
  });
  const trial = typeof known === "string" ? undefined : known.byBuiltin.get(builtin);
  return {
    name,
    aliases: trial ? searchTerms(name, trial) : [],
    summary: [],
    prototype: `${declare(result, name)}(${list || "void"});`,
    declarations: [...vectorTypedefs(builtin)].map(([notation, typedef]) => `// ${notation}\n${typedef}`).join("\n"),
    operands: [...(result === "void" ? [] : [{ name: "result", type: result, note: [] }]), ...args],
    attributes: attributes.map(({ name, values = "" }) => ({ name, meaning: MEANINGS.get(name) ?? values })),
    targets: targetsOf(builtin, known, trial),
    lowering: trial && typeof known !== "string" ? loweringOf(name, trial, known) : [],
    remark,
  };
}
