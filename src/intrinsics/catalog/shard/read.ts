import { posix } from "node:path";
import { type Document, readToml } from "../../../core/document.js";
import type { Fault } from "../../../core/finding.js";
import { groupBy } from "../../../core/group.js";
import { memoize } from "../../../core/memo.js";
import { compareText } from "../../../core/text.js";
import type { KeyPath } from "../../../core/toml-layout.js";
import { validate } from "../../../core/validate.js";
import type { Imported, LlvmFacts } from "../llvm/imported.js";
import { Mistake } from "../mistake.js";
import type { Definition, Exclusion, Family, Note } from "../model.js";
import { appliesTo, parseCondition } from "../notes.js";
import { definer, type FamilyFacts } from "./definition.js";
import { checkNotices, withNotices } from "./notices.js";
import { prose } from "./prose.js";
import { type Form, type Shard, shardSchema } from "./schema.js";
import { knownTarget } from "./support.js";
import { countCombinations, expandForm, MAX_COMBINATIONS, type Variant } from "./variants.js";

export interface LoadedShard<Member = Definition> {
  /** With the entries of every form that has no fault. */
  family?: Family<Member>;
  excluded: Exclusion[];
  faults: Fault[];
}

/** Throws `InvalidInput` if the file is not TOML. Every other fault is returned, one for each form at most. */
export function readShard(bytes: Uint8Array, path: string, imported: LlvmFacts): LoadedShard {
  const document = readToml(bytes, path);
  const { value: shard, faults: shapeFaults } = validate(document, shardSchema);
  if (shapeFaults) return { excluded: [], faults: shapeFaults };

  const faults: Fault[] = [];
  const attempt = <T>(key: KeyPath, read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      const place =
        error.key?.[0] === "defaults" || error.key?.[0] === "layout" ? error.key : [...key, ...(error.key ?? [])];
      faults.push({ path, line: document.lineOf(place), message: error.message, help: error.help });
      return undefined;
    }
  };

  const name = posix.basename(path, ".toml");
  attempt(["family"], () => checkName(name, shard));
  const familyNotes = (shard.note ?? []).map(({ when = "", text }) => ({
    when: parseCondition(when),
    text: prose(text),
  }));
  const facts: FamilyFacts = { imported, family: name, layoutSpecs: shard.layout, familyNotes };
  let combinations = 0;
  const readForm = (form: Form, index: number): Definition[] => {
    if (combinations > MAX_COMBINATIONS) return [];
    combinations += countCombinations(form, shard);
    if (combinations <= MAX_COMBINATIONS) return defineForm(form, index, { shard, document, facts });
    throw new Mistake(
      `the shard's axes give more than the limit of ${MAX_COMBINATIONS} combinations`,
      "use `rows` for shapes that are no product, or split the shard",
    );
  };
  const entries = (shard.form ?? []).flatMap(
    (form, index) => attempt(["form", index], () => readForm(form, index)) ?? [],
  );
  const withdrawn = new Set(shard.withdrawn);
  if (faults.length === 0) attempt(["withdrawn"], () => checkWithdrawn(withdrawn, entries));
  if (faults.length === 0) attempt(["note"], () => checkNotes(familyNotes, entries));
  if (faults.length === 0) attempt([], () => checkNotices(entries, shard));

  const { example } = shard;
  const target =
    example && attempt(["example", "target"], () => knownTarget(example.target, imported.targetTable).name);
  const modifiers = Object.entries(shard.modifiers ?? {}).sort(([a], [b]) => compareText(a, b));
  const family: Family<Definition> = {
    name,
    path,
    title: prose(shard.title ?? "") || name,
    introduction: prose(shard.introduction ?? ""),
    modifiers: Object.fromEntries(modifiers.map(([modifier, meaning]) => [modifier, prose(meaning)])),
    ...(example && target && { example: { code: `${example.code.trim()}\n`, target } }),
    ...(shard.keywords && { keywords: shard.keywords }),
    entries: withNotices(withCudaUses(entries, shard), shard).filter(({ id }) => !withdrawn.has(id)),
  };
  const excluded = (shard.excluded ?? []).flatMap(({ llvm, reason, note }, index) => {
    const symbols = attempt(["excluded", index, "llvm"], () =>
      [llvm].flat().flatMap((one) => recordsMatching(one, imported)),
    );
    return (symbols ?? []).map((symbol): Exclusion => ({ symbol, family: name, reason, note: prose(note) }));
  });
  return { family, excluded, faults };
}

/** They only serve search. So one whose entry was renamed or removed finds nothing, and stops no other work. */
function withCudaUses(entries: readonly Definition[], { cuda_names: names = {} }: Shard): Definition[] {
  const uses = Object.keys(names).sort();
  const usesById = groupBy(
    uses.flatMap((use) => [names[use]].flat().map((id) => ({ use, id }))),
    ({ id }) => id,
  );
  return entries.map((entry) => {
    const cudaUses = usesById.get(entry.id)?.map(({ use }) => use);
    return cudaUses ? { cudaUses, ...entry } : entry;
  });
}

interface Context {
  shard: Shard;
  document: Document;
  facts: FamilyFacts;
}

/** Sorted by ID, so that the order of keys and of axis values changes nothing. */
function defineForm(form: Form, index: number, { shard, document, facts }: Context): Definition[] {
  const source = { path: document.path, line: (): number => document.lineOf(["form", index]) };
  const definerOf = memoize((fields: Variant["fields"]) => definer(fields, facts, source));
  return expandForm(form, shard)
    .map((variant) => {
      try {
        const definition = definerOf(variant.fields)(variant.bindings);
        return { definition, order: definition.id.replace(/\d+/g, (digits) => digits.padStart(6, "0")) };
      } catch (error) {
        throw error instanceof Mistake ? inVariant(error, variant, form, shard) : error;
      }
    })
    .sort((a, b) => compareText(a.order, b.order))
    .map(({ definition }) => definition);
}

/** Says which combination failed, and points at the override or default that gave it the field. */
function inVariant(
  { message, help, key = [] }: Mistake,
  { bindings, overrides, fields }: Variant,
  form: Form,
  shard: Shard,
): Mistake {
  const field = String(key[0]);
  const override = overrides.findLast((index) => field in (form.override?.[index] ?? {}));
  const inherited = !(field in form) && field in (shard.defaults ?? {});
  const place = override !== undefined ? ["override", override, field] : inherited ? ["defaults", field] : key;
  const values = [...bindings].filter(([, { value }]) => value !== "").map(([axis, { value }]) => `${axis} = ${value}`);
  const where = values.length > 0 ? ` (where ${values.join(", ")})` : "";
  return new Mistake(message + where, help + otherBlanks(field, fields), place);
}

/** `add` leaves several blanks, and a form reports one mistake, so that one names the rest. */
function otherBlanks(field: string, { summary, safety, operands = {} }: Variant["fields"]): string {
  const blanks = Object.entries({ summary: [summary], safety: [safety], operands: Object.values(operands) })
    .filter(([, texts]) => texts.includes(""))
    .map(([key]) => key);
  const others = blanks.filter((key) => key !== field).map((key) => `\`${key}\``);
  return blanks.includes(field) && others.length > 0 ? `; also fill in ${others.join(" and ")}` : "";
}

function checkName(name: string, { family = name, form = [], excluded = [] }: Shard): void {
  if (!/^[a-z][a-z0-9]*(_[a-z0-9]+)*$/.test(name))
    throw new Mistake(`"${name}" is not valid as a family's name`, "name the file as in my_family.toml");
  if (family !== name)
    throw new Mistake(`the family is "${family}", but its file is ${name}.toml`, "give them the same name");
  if (form.length + excluded.length === 0)
    throw new Mistake(
      "the shard has no [[form]]",
      "add one, or delete the file; if it is truncated, restore it from Git",
    );
}

function checkWithdrawn(withdrawn: ReadonlySet<string>, entries: Definition[]): void {
  const unused = [...withdrawn].find((id) => !entries.some((entry) => entry.id === id));
  if (unused !== undefined)
    throw new Mistake(`no form gives the withdrawn entry ${unused}`, "remove it from `withdrawn`");
}

function checkNotes(notes: readonly Note[], entries: Definition[]): void {
  const unused = notes.findIndex((note) => !entries.some((entry) => appliesTo(entry, note)));
  if (unused !== -1)
    throw new Mistake(`note number ${unused + 1} is true of no entry`, "check its `when`, or remove it", [unused]);
}

function recordsMatching(pattern: string, { records }: Imported): string[] {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  const matches = (symbol: string): boolean => {
    if (last === undefined || !symbol.startsWith(first)) return symbol === pattern;
    const end = rest.reduce(
      (from, part) => (symbol.includes(part, from) ? symbol.indexOf(part, from) + part.length : Infinity),
      first.length,
    );
    return symbol.endsWith(last) && end <= symbol.length - last.length;
  };
  const symbols = [...records.keys()].filter(matches);
  if (symbols.length === 0) throw new Mistake(`no LLVM record is named ${pattern}`, "correct the name, or remove it");
  return symbols;
}
