import { memoize } from "../../../core/memo.js";
import type { NumberPlace } from "../layout.js";
import { Derived } from "../memory.js";
import { parseId } from "../numbers.js";
import type { Item, TableReader } from "../reading.js";
import { type Declaration, type Literal, type Member, parseFlatBuffers } from "./flatbuffers-syntax.js";
import { described, qualify, spellFloat, typeFinder } from "./types.js";

type Found = Omit<Item, "table">;

const BUILT_IN = /^(bool|u?(byte|short|int|long)|u?int(8|16|32|64)|float(32|64)?|double|string)$/;
const SIZED: Record<string, string> = {
  int8: "byte",
  int16: "short",
  int32: "int",
  int64: "long",
  float32: "float",
  float64: "double",
};

/** Each enum, union, table and struct is a table. */
export const flatBuffersReader: TableReader = {
  read(text, path, spec, include, memory) {
    const file = parseFlatBuffers({ path, text }, memory);
    const find = typeFinder(file, path, include, parseFlatBuffers);
    const names = tableNames(file.declarations, spec.tables ?? []);
    const items = file.declarations.flatMap((declared) => {
      const table = names.get(declared) ?? declared.name;
      const targets = typesIn(declared).map((type) =>
        type === undefined ? undefined : find(type, declared.namespace),
      );
      // Another file's struct may be under no guard, and is stored in place.
      const layouts = targets.map((type) => type?.keyword === "struct" && !names.has(type) && layoutOf(type, find));
      return itemsOf.of(declared, [table, ...targets, ...layouts], () =>
        (hasFields(declared) ? fields(declared, targets, layouts) : values(declared)).map((item) =>
          Object.assign(item, { table }),
        ),
      );
    });
    return [...items, ...STORED.flatMap((name) => setting(name, file.settings.get(name)))];
  },
};

/** The settings by which a stored buffer is recognised and read. */
const STORED = ["file_identifier", "root_type"];

function setting(name: string, value: Literal | undefined): Item[] {
  if (!value) return [];
  const place = { span: value.span, id: { kind: "implied" } } as const;
  return [{ table: "file settings", kind: "methods", name, heldAs: name, place, ...described({ value: value.text }) }];
}

const itemsOf = new Derived<Item[]>();

const hasFields = ({ keyword }: Declaration): boolean => keyword === "table" || keyword === "struct";

/** For each field: the type that it names, unless that is built in. */
const typesIn = memoize((declared: Declaration) =>
  (hasFields(declared) ? declared.members : []).map(({ type = "" }) => {
    const element = /[\w.]+/.exec(type)?.[0] ?? "";
    return BUILT_IN.test(element) ? undefined : element;
  }),
);

/** Namesakes in later namespaces are `Name#2`, `Name#3` and so on, unless the policy gives their full names. */
function tableNames(declarations: readonly Declaration[], wanted: readonly string[]): Map<Declaration, string> {
  const counts = new Map<string, number>();
  return new Map(
    declarations.map((declared) => {
      const [full, count] = [qualify(declared.namespace, declared.name), (counts.get(declared.name) ?? 0) + 1];
      counts.set(declared.name, count);
      return [declared, wanted.includes(full) ? full : count > 1 ? `${declared.name}#${count}` : declared.name];
    }),
  );
}

/** A union's is `ubyte` by default. */
const underlyingOf = ({ underlying = "ubyte" }: Declaration): string => spellType(underlying);

/** One spelling: `ubyte` for `uint8`, and `Cat` for `zoo.Cat` within `zoo`. */
function spellType(type: string, target?: Declaration, namespace?: string): string {
  if (target)
    return type.replace(/[\w.]+/, qualify(target.namespace === namespace ? "" : target.namespace, target.name));
  return type.replace(/(?<=^\W*u?)(?:int|float)\d+\b/, (sized) => SIZED[sized] ?? sized);
}

/** The types in a struct, and in each that it holds. */
function layoutOf(outer: Declaration, find: (name: string, scope: string) => Declaration | undefined): string {
  const all = new Set([outer]);
  for (const own of all) {
    for (const inner of typesIn(own).flatMap((type) => (type && find(type, own.namespace)) || [])) all.add(inner);
  }
  const typesOf = (own: Declaration): string =>
    hasFields(own) ? own.members.map(({ type = "" }) => spellType(type)).join(", ") : underlyingOf(own);
  return [...all].map((own) => `${own.name} { ${typesOf(own)} }`).join(" ");
}

/** By name. A union's members count from 1, and under `bit_flags` each number is that of a bit. */
const numbersOf = memoize(({ keyword, attributes, members }: Declaration) => {
  let last: bigint | undefined = keyword === "union" ? 0n : -1n;
  const numbers = members.map(({ value }) => {
    const number = value ? parseId(value.text) : last === undefined ? undefined : last + 1n;
    last = number === undefined ? undefined : BigInt(number);
    if (last === undefined || !attributes.has("bit_flags")) return last;
    return last >= 0n && last < 64n ? 1n << last : undefined;
  });
  return { numbers, byName: new Map(members.map(({ name }, at) => [name, numbers[at]])) };
});

function values(declared: Declaration): Found[] {
  const isUnion = declared.keyword === "union";
  const { numbers } = numbersOf(declared);
  return declared.members.map(({ name, type, value, span }, at) => {
    const id: NumberPlace = value ? { kind: "written", span: value.span } : { kind: "follows" };
    return {
      kind: isUnion ? undefined : "enum",
      name,
      id: numbers[at],
      // A bit's number is not how its ID is written.
      written: declared.attributes.has("bit_flags") ? String(numbers[at]) : undefined,
      flaw: numbers[at] === undefined ? "has no value that FlatBuffers allows" : undefined,
      place: { span, id },
      ...described({ underlying_type: underlyingOf(declared), type: type !== name && type }, value?.text),
    };
  });
}

/** `targets` are the declarations of the fields' types. */
function fields(
  declared: Declaration,
  targets: readonly (Declaration | undefined)[],
  layouts: readonly (string | false)[],
): Found[] {
  const { keyword, members } = declared;
  const isStruct = keyword === "struct";
  // One more member changes a struct's size, and one more required field makes every stored table invalid.
  const shared = {
    struct_members: isStruct && String(members.length),
    force_align: declared.attributes.get("force_align")?.text,
    required_fields: String(members.filter(isRequired).length || ""),
  };
  let [slot, isUnsettled] = [0, false];
  return members.flatMap((member, at): Found[] => {
    const { name, type = "", value, attributes, span } = member;
    const target = targets[at];
    const isUnion = target?.keyword === "union";
    // A type from a file that is not at hand may be a union, which takes two IDs.
    isUnsettled ||= !target && typesIn(declared)[at] !== undefined && !isStruct && (!value || value.text === "[]");
    slot += isUnion ? 2 : 1;
    const written = isStruct ? undefined : attributes.get("id");
    const id = written ? parseId(written.text) : isUnsettled ? undefined : slot - 1;
    const row: Found = {
      kind: "struct",
      name,
      id,
      heldAs: isUnsettled && !written ? `${slot - 1} or later` : undefined,
      flaw: written && id === undefined ? "has an `id` that is no whole number" : undefined,
      isRetired: attributes.has("deprecated"),
      place: { span, id: written ? { kind: "written", span: written.span } : { kind: "position" } },
      ...described({
        type: spellType(type, target, declared.namespace),
        layout: layouts[at],
        ...formatOf(member, target),
        ...shared,
      }),
    };
    if (!isUnion || row.flaw) return [row];
    const before = id === undefined ? { heldAs: `${slot - 2} or later` } : { id: Number(id) - 1 };
    const tag: Found = { ...row, ...before, name: `${name}_type`, place: { span, id: { kind: "implied" } } };
    return [{ ...tag, ...described({}) }, row];
  });
}

function isRequired({ type, attributes }: Member): boolean {
  return attributes.has("required") || (type === "string" && attributes.has("key"));
}

function formatOf(member: Member, target: Declaration | undefined): Record<string, string | false | undefined> {
  const { attributes } = member;
  return {
    stored_as: target?.keyword === "enum" ? underlyingOf(target) : target?.keyword === "struct" && "struct",
    default: defaultOf(member, target),
    required: isRequired(member) && "true",
    key: attributes.has("key") && "true",
    offsets: ["vector64", "offset64"].find((name) => attributes.has(name)),
    encoding: attributes.has("flexbuffer") ? "flexbuffer" : attributes.get("nested_flatbuffer")?.text,
    hash: attributes.get("hash")?.text,
  };
}

/** None where it is zero. An enum's is a number, as in `"Read Write"` for two flags. */
function defaultOf({ type = "", value }: Member, target: Declaration | undefined): string | undefined {
  if (!value || type === "string") return value && `"${value.text}"`;
  const byName = target && numbersOf(target).byName;
  const numberOf = (word: string) => byName?.get(word.replace(/^.*\./, "")) ?? parseId(word);
  const parts = value.text
    .replace(/^true$/, "1")
    .replace(/^false$/, "0")
    .trim()
    .split(/\s+/)
    .map(numberOf);
  const isWhole = parts.every((part) => part !== undefined);
  const text = isWhole ? String(parts.reduce<bigint>((all, part) => all | BigInt(part), 0n)) : value.text;
  const spelled = /^(float|double)/.test(type) ? (spellFloat(text, /^float(32)?$/.test(type)) ?? text) : text;
  return spelled === "0" ? undefined : spelled;
}
