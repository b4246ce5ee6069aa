import { InvalidInput } from "../../../core/errors.js";
import { lineAt } from "../../../core/text.js";
import type { Text } from "../model.js";
import type { Literal } from "./python-data.js";
import type { VendorEntry } from "./vendor.js";

export interface GenxSource {
  text: string;
  path: string;
  /** Every platform, oldest first; empty where the list is not at hand. */
  platforms: readonly string[];
}

const MEANINGS: ReadonlyMap<string, string> = new Map([
  ["None", "Nothing is declared about its effects."],
  ["NoMem", "It touches no memory."],
  ["ReadMem", "It only reads memory."],
  ["WriteMem", "It only writes memory."],
  ["ReadArgMem", "It only reads the memory that its arguments point to."],
  ["ReadWriteArgMem", "It only reads and writes the memory that its arguments point to."],
  ["NoReturn", "It does not return."],
  ["NoWillReturn", "It is not promised to return."],
  ["NoDuplicate", "A call must not be duplicated."],
  ["Convergent", "The compiler must not change which threads reach a call together."],
  ["SideEffects", "It has side effects."],
]);

/** One member of `Imported_Intrinsics`. */
export function genxEntry(key: Literal, definition: Literal, source: GenxSource): VendorEntry {
  const { text, path } = source;
  const refuse = ({ from }: Literal, message: string): InvalidInput =>
    new InvalidInput({
      path,
      line: lineAt(text, from),
      message,
      help: 'write it as "name": { "result": …, "arguments": […], "attributes": … }',
    });
  if (key.kind !== "scalar" || definition.kind !== "dict")
    throw refuse(key, "this is not the definition of an intrinsic");

  const field = (name: string, required = true): (Literal & { kind: "scalar" })[] => {
    const value = definition.pairs.findLast(([found]) => found.kind === "scalar" && found.value === name)?.[1];
    if (!value && required) throw refuse(key, `${key.value} has no "${name}"`);
    return (value?.kind === "list" ? value.items : value ? [value] : []).map((item) => {
      if (item.kind !== "scalar" || item.value === "") throw refuse(item, `"${name}" must hold names or numbers`);
      return item;
    });
  };
  const [results, args] = [field("result"), field("arguments")];
  const all = [...results, ...args];
  const resultNames = results.map((_, n) => (results.length > 1 ? `result ${n}` : "result"));
  const names = [...resultNames, ...args.map((_, n) => `arg${n}`)];
  // A number stands for the type that the caller gave to that overload.
  const overloads = names.filter((_, n) => `${all[n]?.value}`.startsWith("any"));
  const operands = all.map(({ value, to }, n) => ({
    name: names[n] ?? "",
    type: typeof value === "number" ? `typeof(${overloads[value] ?? `overload ${value}`})` : value,
    note: [commentAfter(text, to)],
  }));

  const name = `llvm.genx.${`${key.value}`.replaceAll("_", ".")}`;
  const returned = operands
    .slice(0, results.length)
    .map(({ type }) => type)
    .join(", ");
  const params = operands.slice(results.length).map((operand) => `${operand.type} ${operand.name}`);
  const platforms = field("platforms", false).map(({ value }) => `${value}`.trim());
  return {
    name,
    aliases: [`genx_${key.value}`],
    summary: [],
    prototype: `${results.length === 1 ? returned : `{ ${returned} }`} @${name}(${params.join(", ")})`,
    operands: operands.filter(({ type }) => type !== "void"),
    attributes: field("attributes")
      .flatMap(({ value }) => `${value}`.match(/[^\s,]+/g) ?? [])
      .map((attribute) => ({ name: attribute, meaning: MEANINGS.get(attribute) ?? "" })),
    targets: platformsOf(platforms, source.platforms),
  };
}

/** The comment on the rest of the line, past any comma. */
function commentAfter(text: string, offset: number): string {
  const rest = text.slice(offset, offset + 300);
  return rest.match(/^[ \t]*(?:,[ \t]*)?#+(.*)/)?.[1]?.trim() ?? "";
}

/** `X+` is X and later, `-X` is all before X, and `~X` takes X away. No term at all is every platform. */
function platformsOf(written: readonly string[], known: readonly string[]): VendorEntry["targets"] {
  const supported = new Set<string>();
  const words = (written.length > 0 ? written : ["ALL"]).map((term) => {
    const name = term.replace(/^[-~]|\+$/, "");
    const at = known.indexOf(name);
    const add = (platforms: readonly string[], phrase: string): string => {
      if (at !== -1 || term === "ALL") for (const platform of platforms) supported.add(platform);
      return phrase;
    };
    if (term === "ALL") return add(known, "all");
    if (term.endsWith("+")) return add(known.slice(at), `${name} and later`);
    if (term.startsWith("-")) return add(known.slice(0, at), `before ${name}`);
    if (!term.startsWith("~")) return add([name], name);
    supported.delete(name);
    return `not ${name}`;
  });
  const brief = words.join(", ");
  const values = known.filter((platform) => supported.has(platform));
  const sentence: Text = [`Platforms: ${brief}${values.length > 0 ? ` (${values.join(", ")})` : ""}.`];
  return { brief, sentence, values };
}
