import { groupBy } from "../../../core/group.js";
import { memoize } from "../../../core/memo.js";
import { Derived } from "../memory.js";
import { byPlace, type Item, type TableReader } from "../reading.js";
import { type Block, fileOf, type Member, type ProtoFile, parseInteger, parseProto } from "./proto-syntax.js";
import { described, qualify, spellFloat, typeFinder } from "./types.js";

/** A type as one file calls it, and its declaration, if that was found. */
type Resolve = (written: string, scope: string) => { name: string; declared?: Block };

const SCALAR = /^(double|float|([us]?int|s?fixed)(32|64)|bool|string|bytes)$/;

/** The default of each feature that shapes the stored form. In an edition, an option may set another. */
const FEATURES = {
  field_presence: { proto2: "EXPLICIT", proto3: "IMPLICIT", edition: "EXPLICIT" },
  enum_type: { proto2: "CLOSED", proto3: "OPEN", edition: "OPEN" },
  repeated_field_encoding: { proto2: "EXPANDED", proto3: "PACKED", edition: "PACKED" },
  utf8_validation: { proto2: "NONE", proto3: "VERIFY", edition: "VERIFY" },
  message_encoding: { proto2: "LENGTH_PREFIXED", proto3: "LENGTH_PREFIXED", edition: "LENGTH_PREFIXED" },
};

/** Each message and enum is a table. An extension is a row of the message that it extends. */
export const protoReader: TableReader = {
  read(text, path, _spec, include, memory) {
    const file = parseProto({ path, text }, memory);
    const find = typeFinder(file, path, include, parseProto);
    const resolve: Resolve = (written, scope) => {
      const declared = SCALAR.test(written) ? undefined : find(written, qualify(file.package, scope));
      const full = declared ? qualify(fileOf(declared).package, declared.name) : written.replace(/^\./, "");
      return { name: withoutPackage(full, file), declared };
    };
    const tableOf = ({ keyword, name, scope }: Block): string =>
      keyword === "extend" ? resolve(name, scope).name : name;
    return [...groupBy(file.blocks, tableOf)].flatMap(([table, blocks]) => {
      const types = blocks.flatMap((block) =>
        typedMembers(block).map(({ type }) => find(type, qualify(file.package, block.scope))),
      );
      const needs = [
        table,
        headerOf(file),
        ...blocks,
        ...types,
        ...types.map((type) => type && headerOf(fileOf(type))),
      ];
      return itemsOf.of(blocks[0], needs, () => itemsIn(table, blocks, resolve));
    });
  },
};

const itemsOf = new Derived<Item[]>();
const typedMembers = memoize(({ members }: Block) => members.filter(({ type }) => type && !SCALAR.test(type)));
/** All that a file says for every one of its blocks. */
const headerOf = memoize((file: ProtoFile) => JSON.stringify([file.syntax, file.package, ...file.options]));

function itemsIn(table: string, blocks: readonly [Block, ...Block[]], resolve: Resolve): Item[] {
  const kind = blocks[0].keyword === "enum" ? "enum" : "struct";
  const members = blocks.flatMap((block) => block.members);
  const rows = kind === "enum" ? values(table, blocks[0], members) : fields(table, members, resolve);
  const ranges = blocks.flatMap((block) => block.ranges.map((range): Item => ({ ...range, table, kind })));
  if (blocks.every(({ keyword }) => keyword === "extend")) for (const row of rows) row.isGuest = true;
  return [...rows, ...ranges, ...blocks.flatMap((block) => numberedOptions(table, block))].sort(byPlace);
}

/** A project's own option may hold an ID, as `option (id) = 7` does for a message. */
function numberedOptions(table: string, { options, members, brace }: Block): Item[] {
  const place = { span: brace, id: { kind: "implied" } } as const;
  const all = [...options, ...members.flatMap((member) => [...member.options])];
  const names = new Set(
    all.flatMap(([name, value]) => (name[0] === "(" && parseInteger(value) !== undefined ? name : [])),
  );
  return [...names].map((name) => ({
    table: "*",
    name: `${table} ${name}`,
    unguarded: "an option with a number",
    place,
  }));
}

function withoutPackage(name: string, file: ProtoFile): string {
  return name.startsWith(`${file.package}.`) ? name.slice(file.package.length + 1) : name;
}

/** The nearest option that sets it, or else the default of the file's syntax. */
function feature(name: keyof typeof FEATURES, block: Block, options = block.options): string {
  const key = `features.${name}`;
  let value = options.get(key);
  for (let outer: Block | undefined = block; outer; outer = outer.parent) value ??= outer.options.get(key);
  const { syntax, options: shared } = fileOf(block);
  return value ?? shared.get(key) ?? FEATURES[name][syntax === "proto2" || syntax === "proto3" ? syntax : "edition"];
}

function values(table: string, block: Block, members: readonly Member[]): Item[] {
  const shared = { package: fileOf(block).package, enum_type: feature("enum_type", block).toLowerCase() };
  const firsts = new Map<bigint, Item>();
  return members.map(({ name, id, place }) => {
    const item: Item = { table, kind: "enum", name, id, place, ...described(shared, String(id)) };
    if (!firsts.has(id)) firsts.set(id, item);
    else if (block.options.get("allow_alias") === "true") item.aliasOf = firsts.get(id);
    return item;
  });
}

function fields(table: string, members: readonly Member[], resolve: Resolve): Item[] {
  const own = members.filter(({ block }) => block.keyword !== "extend");
  const names = new Set(own.map(({ name }) => name));
  // A new required field makes every stored message invalid, so each row depends on them all.
  const required = own.flatMap((member) => (labelOf(member, false) === "required" ? Number(member.id) : []));
  const requires = required.sort((a, b) => a - b).join(", ");
  return members.map((member) => {
    const { id, block, place, nameSpan } = member;
    const isExtension = block.keyword === "extend";
    const scoped = isExtension ? qualify(block.scope, member.name) : member.name;
    const name = isExtension && names.has(scoped) ? `[${scoped}]` : scoped;
    const format = { ...formatOf(member, resolve), required_fields: !isExtension && requires };
    return { table, kind: "struct", name, id, place, nameSpan, ...described(format, String(id)) };
  });
}

/** What a field's declaration means, whichever syntax spells it. A type that is not found is taken for a message. */
function formatOf(member: Member, resolve: Resolve): Record<string, string | false | undefined> {
  const { block, options, key } = member;
  const { name, declared } = resolve(member.type, block.scope);
  const isEnum = declared?.keyword === "enum";
  const isMessage = !isEnum && !SCALAR.test(member.type);
  const isGroup = member.isGroup || (isMessage && !key && feature("message_encoding", block, options) === "DELIMITED");
  const type = `${isEnum ? "enum " : isGroup ? "group " : ""}${name}`;
  const label = labelOf(member, isMessage);
  const canPack = label === "repeated" && !key && !isMessage && type !== "string" && type !== "bytes";
  const isPacked = feature("repeated_field_encoding", block, options) === "PACKED";
  const camelCase = member.name.replace(/_+(.?)/g, (_, letter) => letter.toUpperCase());
  const jsonName = options.get("json_name") ?? camelCase;
  const hasText = type === "string" || key === "string";
  return {
    type: key ? `map<${key}, ${type}>` : type,
    label,
    default: label !== "repeated" && defaultOf(member, isEnum ? declared : undefined),
    packed: canPack && (options.get("packed") ?? String(isPacked)),
    oneof: block.keyword === "oneof" && block.name,
    json_name: jsonName !== camelCase && JSON.stringify(jsonName),
    utf8_validation: hasText && feature("utf8_validation", block, options).toLowerCase(),
    package: fileOf(block).package,
  };
}

/** `implicit` is proto3's field with no label, which cannot tell zero from absent. */
function labelOf({ label, block, options }: Member, isMessage: boolean): string {
  const presence = feature("field_presence", block, options);
  if (label || presence === "LEGACY_REQUIRED") return label ?? "required";
  return presence === "IMPLICIT" && !isMessage && block.keyword === "message" ? "implicit" : "optional";
}

const numbersIn = memoize(({ members }: Block) => new Map(members.map(({ name, id }) => [name, id])));

/** None where it is zero or empty. An enum's is a number: that of its first value, unless an option names another. */
function defaultOf({ type, options }: Member, enumeration: Block | undefined): string | undefined {
  const written = options.get("default");
  if (type === "string" || type === "bytes") return written && JSON.stringify(written);
  const named = written ? enumeration && numbersIn(enumeration).get(written) : enumeration?.members[0]?.id;
  const number = String(named ?? parseInteger(written ?? "0") ?? written);
  const value = type === "float" || type === "double" ? (spellFloat(number, type === "float") ?? number) : number;
  return value === "0" || value === "false" ? undefined : value;
}
