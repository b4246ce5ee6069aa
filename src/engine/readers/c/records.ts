import { PACKING } from "./directives.js";
import { type Method, newSlots, overlaid, type Part, rowsOf } from "./members.js";
import { type Found, type FoundTable, type Meaning, type Scope, typeKey } from "./scope.js";
import { bits, describe, largest, opaque, sum } from "./sizes.js";
import type { TypeHead } from "./statements.js";
import { groupsOf, spell, type Token } from "./tokens.js";

/** The struct, class or union whose body is being read. An anonymous one goes by the names of the one around it. */
export interface Owner {
  names: string[];
  path: readonly string[];
  isUnion: boolean;
  isAnonymous?: boolean;
  parts: Part[];
  methods: Method[];
}

/** What stands between a type's braces. */
export interface Body {
  tokens: Token[];
  read(scope: Scope, owner: Owner): void;
}

export function readRecord(head: TypeHead, names: string[], parameters: string[], outer: Scope, body: Body): Meaning {
  const bases = basesOf(head.bases, outer);
  const scope = outer.enter(
    head.tag ?? (names[0] as string),
    bases.map(({ name }) => name),
  );
  for (const name of parameters) for (const key of [name, typeKey(name)]) scope.declare(key, {});
  const owner: Owner = { names, path: outer.path, isUnion: head.keyword === "union", parts: [], methods: [] };
  body.read(scope, owner);

  const inherited = new Set(bases.flatMap(({ slots = [] }) => slots));
  const slots = newSlots(owner.methods, inherited);
  const pointer = slots.length > 0 && inherited.size === 0 ? opaque("pointer to virtual methods") : bits(0);
  const held = bases.filter(({ size }) => size && describe(size));
  const before = [
    describe(pointer),
    ...held.map(({ text, size, sameAs }) => (sameAs ? text : `${text} (${describe(size ?? pointer)})`)),
  ];
  const packing = head.packing ?? outer.world.macro(PACKING, body.tokens[0]?.start ?? 0)?.body[0]?.text;
  const members = owner.parts.flatMap((part) => part.members);
  addTable(
    outer,
    "struct",
    names,
    outer.path,
    rowsOf(members, { before: before.filter(Boolean).join(", "), packing, isUnion: owner.isUnion }),
  );
  const earlier = bases.flatMap(({ text, slots }) =>
    slots ? (slots.length > 0 ? `${text} (${slots.length} slots)` : []) : text,
  );
  addTable(
    outer,
    "methods",
    names.map((name) => `${name} (virtual)`),
    outer.path,
    rowsOf(slots, { before: earlier.join(", ") }),
  );

  const own = (owner.isUnion ? largest : sum)(owner.parts.map(({ size }) => size));
  const layouts = [packing && `packing: ${packing}`, head.alignment && `aligned to ${head.alignment}`].flatMap(
    (text) => (text ? opaque(text) : []),
  );
  const size = sum([own, pointer, ...layouts, ...held.map(({ size }) => size ?? pointer)]);
  return { size, isAggregate: true, slots: [...inherited, ...slots.map(({ key }) => key)].slice(0, 9999) };
}

function basesOf(tokens: readonly Token[], scope: Scope): (Meaning & { name: string; text: string })[] {
  const bases: Token[][] = [[]];
  for (const group of groupsOf(tokens)) {
    if (group[0].text === ",") bases.push([]);
    else if (!/^(public|protected|private)$/.test(group[0].text)) bases.push([...(bases.pop() ?? []), ...group]);
  }
  return bases
    .filter((base) => base.length > 0)
    .map((base) => {
      const type = base.filter(({ text }) => text !== "virtual");
      const meaning = scope.typeOf(type);
      const size = type.length < base.length ? sum([meaning.size ?? bits(0), opaque("virtual base")]) : meaning.size;
      return { ...meaning, size, name: spell(type).replace(/<.*/, ""), text: spell(base) };
    });
}

/** Its members belong to the struct around it. Those that only lie over others are a table of their own, as `Args::{b}`. */
export function readAnonymous(head: TypeHead, statement: Token[], scope: Scope, outer: Owner, body: Body): void {
  const owner: Owner = { ...outer, isUnion: head.keyword === "union", isAnonymous: true, parts: [] };
  body.read(scope, owner);
  const part = owner.isUnion
    ? overlaid(owner.parts)
    : { members: owner.parts.flatMap(({ members }) => members), size: sum(owner.parts.map(({ size }) => size)) };
  const label = `{${part.members[0]?.name ?? ""}}`;
  const names = [`${outer.names[0]}::${label}`];
  if (owner.isUnion)
    addTable(
      scope,
      "struct",
      names,
      outer.path,
      rowsOf(
        owner.parts.slice(1).flatMap(({ members }) => members),
        { isUnion: true },
      ),
    );
  if (head.packing)
    part.members = part.members.map((member) => ({ ...member, fields: { ...member.fields, packing: "packed" } }));
  // The first struct in an anonymous union lends its members to the struct around both.
  if (owner.isUnion || !outer.isUnion || (outer.isAnonymous && outer.parts.length === 0)) outer.parts.push(part);
  else {
    addTable(scope, "struct", names, outer.path, rowsOf(part.members, {}));
    outer.parts.push({ members: [{ name: label, statement, fields: { type: "struct" } }], size: part.size });
  }
}

export function addTable(
  scope: Scope,
  kind: FoundTable["kind"],
  names: string[],
  path: readonly string[],
  rows: Found[],
): void {
  if (rows.length > 0) scope.declared.tables.push({ kind, names, path, rows });
}
