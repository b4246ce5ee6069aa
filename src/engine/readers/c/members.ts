// The rows of a struct. A member's ID is its position, and whatever else moves it is one of its fields.
import { type Declarator, type Signature, spellType } from "./declarators.js";
import { UNSIGNED_LONG } from "./integers.js";
import { type Found, type Meaning, onlyField, type Scope } from "./scope.js";
import { bits, describe, largest, opaque, type Size, sum, times } from "./sizes.js";
import { layoutIn } from "./statements.js";
import { headOf, spanOf, spell, type Token } from "./tokens.js";

export interface Member {
  name: string;
  /** It has no name, and is called by its text. */
  isUnnamed?: boolean;
  statement: Token[];
  fields: Record<string, string>;
  /** Its size, if that can change while its own text stays as it is. */
  pushes?: Size;
  size?: Size;
  mayBeRoom?: boolean;
}

/** A member, or those of an anonymous struct or union. */
export interface Part {
  members: Member[];
  size: Size;
}

export interface Method extends Member {
  /** What an override has in common with it. */
  key: string;
  overrides: boolean;
}

const POINTER: Meaning = { size: bits(64), int: UNSIGNED_LONG };

/** The type that a declarator gives its name. `defined` is the type that its statement defines, if it does. */
export function typeOfDeclarator({ base, isPointer, lengths }: Declarator, scope: Scope, defined?: Meaning): Meaning {
  const element = isPointer ? POINTER : (defined ?? scope.typeOf(base));
  if (lengths.length === 0) return element;
  let size = element.size ?? bits(0);
  for (const length of lengths) {
    const { value, heldAs } = length.length > 0 ? scope.settle(length) : { value: { number: 0n }, heldAs: "" };
    size = value ? times(size, Number(value.number)) : opaque(`(${describe(size)})[${heldAs}]`);
  }
  return { size, isAggregate: true };
}

export function dataMember(declarator: Declarator, statement: Token[], scope: Scope, defined?: Meaning): Part {
  const { name, base, width, lengths, isPointer, attributes } = declarator;
  const type = spellType(declarator.type);
  const element = isPointer ? undefined : (defined ?? scope.typeOf(base));
  const settled = width && scope.settle(width);
  const own = settled?.value ? bits(Number(settled.value.number)) : settled && opaque(`${settled.heldAs} bits`);
  const { packing, alignment } = layoutIn(attributes);
  const plain = own ?? typeOfDeclarator(declarator, scope, element).size ?? bits(0);
  const size = alignment ? sum([plain, opaque(`aligned to ${alignment}`)]) : plain;

  const fields: Member["fields"] = { type };
  const isNamedType = element?.size && !element.isAggregate && !element.sameAs && !element.isBuiltIn;
  if (isNamedType) fields["size of its type"] = describe(element.size as Size);
  if (packing) fields.packing = packing;
  if (alignment) fields.alignment = alignment;
  const mayGrow = element?.isAggregate || lengths.some(hasWord) || (width && hasWord(width));
  const pushes = mayGrow ? size : undefined;
  const mayBeRoom = !element?.isTelling && !element?.isAggregate;
  return {
    members: [{ name: name?.text ?? type, isUnnamed: !name, statement, fields, pushes, size, mayBeRoom }],
    size,
  };
}

const hasWord = (tokens: readonly Token[]): boolean => tokens.some(({ kind }) => kind === "word");

/** A macro that is not known may declare anything, so it takes a place. */
export function unknownMember(statement: Token[]): Part {
  const name = spell(statement).replace(/;$/, "");
  return { members: [{ name, isUnnamed: true, statement, fields: {} }], size: opaque(name) };
}

/** An anonymous union takes the places of its first member. If another is larger, that moves what follows. */
export function overlaid(parts: readonly Part[]): Part {
  const size = largest(parts.map((part) => part.size));
  const members = [...(parts[0]?.members ?? [])];
  const last = members.at(-1);
  if (last && describe(size) !== describe(parts[0]?.size ?? size))
    members[members.length - 1] = { ...last, pushes: size };
  return { members, size };
}

/** `undefined` unless it is virtual. The names and defaults of its parameters are no part of it. */
export function virtualMethod({ returns, name, parameters, after }: Signature, statement: Token[]): Method | undefined {
  const words = after.map(headOf);
  const isMarked = returns.some(({ text }) => text === "virtual");
  if (!isMarked) return undefined;
  const arrow = words.indexOf("->");
  const end = words.findIndex((text, at) => at > arrow && /^(=|\{|override|final)$/.test(text));
  const trailing = arrow === -1 ? [] : after.slice(arrow + 1, end === -1 ? undefined : end).flat();
  const result = arrow === -1 ? returns.filter(({ text }) => !/^(virtual|inline|constexpr)$/.test(text)) : trailing;
  const qualifiers = words
    .slice(0, arrow === -1 ? undefined : arrow)
    .filter((text) => /^(const|volatile|&&?)$/.test(text));
  const types = parameters.map(({ type, isPointer }) =>
    spellType(type.filter(({ text }) => isPointer || text !== "const")),
  );
  const call = `(${types.join(",").replace(/^void$/, "")})${qualifiers.join(" ")}`;
  return {
    name: spell(name),
    statement,
    fields: { signature: spellType(result) + call },
    key: name[0]?.text === "~" ? "~" : spell(name) + call,
    overrides: words.includes("override"),
  };
}

/** `before` is what stands before the first. The members of a union do not move one another, so each is held by its name. */
export function rowsOf(
  members: readonly Member[],
  around: { before?: string; packing?: string; isUnion?: boolean },
): Found[] {
  const counts = new Map<string, number>();
  return members.map(({ name, isUnnamed, statement, fields: own, size, mayBeRoom }, id) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    const pushes = around.isUnion ? undefined : members[id - 1]?.pushes;
    const follows = id === 0 ? around.before : pushes && describe(pushes);
    let fields = follows ? { ...own, follows } : own;
    if (around.packing && id > 0 && !around.isUnion) fields = { ...fields, packing: around.packing };
    const kind = statement[0]?.expanded && statement.at(-1)?.expanded ? "implied" : "position";
    const place = { span: spanOf(statement), id: { kind } } as const;
    const ownName = isUnnamed && count > 1 ? `${name}#${count}` : name;
    return {
      name: ownName,
      id: around.isUnion ? undefined : id,
      heldAs: around.isUnion ? ownName : undefined,
      size: size && !around.isUnion ? describe(size) : undefined,
      mayBeRoom,
      fields,
      field: onlyField("type", own.type),
      place,
    };
  });
}

/** The methods that take a new slot. The first of a name keeps it, and an overload has its parameters too. */
export function newSlots(methods: readonly Method[], inherited: ReadonlySet<string>): Method[] {
  const names = new Set<string>();
  return methods
    .filter(({ key, overrides }) => !overrides && !inherited.has(key))
    .map((method) => {
      const name = names.has(method.name) ? method.key : method.name;
      names.add(method.name);
      return { ...method, name };
    });
}
