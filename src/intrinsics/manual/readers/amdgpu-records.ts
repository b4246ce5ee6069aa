import * as z from "zod";
import type { Document } from "../../../core/document.js";
import { InvalidInput } from "../../../core/errors.js";
import { mustValidate } from "../../../core/validate.js";
import { NO_CATEGORY } from "./amdgpu-chapters.js";
import type { Builtin, Builtins } from "./amdgpu-model.js";
import { splitPrototype } from "./clang-types.js";

const reference = z.object({ def: z.string() });
const dumpSchema = z.looseObject({ "!instanceof": z.record(z.string(), z.array(z.string())) });
const builtinSchema = z.object({
  Spellings: z.array(z.string().min(1)),
  Prototype: z.string(),
  Attributes: z.array(reference).default([]),
  Features: z.string().default(""),
  ArgNames: z.array(z.string()).default([]),
  Documentation: z.array(reference).default([]),
  RequiredNamePrefix: reference.nullish(),
  Substitutions: z.array(z.string()).optional(),
  Affixes: z.array(z.string()).default([]),
  AsPrefix: z.number().default(0),
});
const documentationSchema = z.object({
  Category: reference.nullish(),
  Content: z.string().default(""),
  Heading: z.string().default(""),
});
const attributeSchema = z.looseObject({ "!superclasses": z.array(z.string()).default([]) });
const categorySchema = z.object({ Name: z.string(), Content: z.string().default("") });

/** Clang's own placeholders, which are no prose. */
const PLACEHOLDERS = ["Undocumented", "InternalOnly"];

/** Reads what `llvm-tblgen --dump-json` prints for `BuiltinsAMDGPU.td`. */
export function readBuiltinRecords(document: Document): Builtins {
  const dump = mustValidate(document, dumpSchema);
  const record = <T>(name: string, schema: z.ZodType<T>): T =>
    mustValidate({ ...document, data: { [name]: dump[name] } }, z.object({ [name]: schema }))[name] as T;

  const categories = new Map<string, string>();
  const known = new Map<string, Pick<Builtin, "category" | "documentation">>();
  const documented = (name: string): Pick<Builtin, "category" | "documentation"> => {
    const { Category, Content, Heading } = record(name, documentationSchema);
    const category = Category ? record(Category.def, categorySchema) : { Name: NO_CATEGORY, Content: "" };
    if (PLACEHOLDERS.includes(category.Name)) return { category: NO_CATEGORY };
    categories.set(category.Name, category.Content);
    return { category: category.Name, documentation: { heading: Heading, content: Content } };
  };

  const attributeNamed = (name: string): Builtin["attributes"][number] =>
    /^anonymous_\d+$/.test(name) ? withArguments(record(name, attributeSchema)) : { name };

  const builtins = (dump["!instanceof"].Builtin ?? []).flatMap((key) => {
    const builtin = record(key, builtinSchema);
    const about = builtin.Documentation[0]?.def;
    if (about !== undefined && !known.has(about)) known.set(about, documented(about));
    const { RequiredNamePrefix: prefixed } = builtin;
    const prefix = prefixed ? record(prefixed.def, z.object({ Spelling: z.string() })).Spelling : "";
    return instancesOf(builtin).map(({ name, prototype }): Builtin => {
      const types = splitPrototype(prototype);
      if (!types) {
        const message = `the prototype of ${key} is not of the form RESULT(ARGUMENTS): ${prototype}`;
        throw new InvalidInput({ path: document.path, message, help: "correct the record" });
      }
      return {
        name: prefix + name,
        ...types,
        argNames: builtin.ArgNames,
        attributes: builtin.Attributes.map(({ def }) => attributeNamed(def)),
        features: builtin.Features,
        ...(known.get(about ?? "") ?? { category: NO_CATEGORY }),
      };
    });
  });
  const intro = dump.GlobalDocumentation ? record("GlobalDocumentation", z.object({ Intro: z.string() })).Intro : "";
  return { builtins, categories, introduction: intro };
}

/** An attribute with arguments is a record with no name. Its class says what it is, and its fields hold the arguments. */
function withArguments(attribute: z.infer<typeof attributeSchema>): Builtin["attributes"][number] {
  const isPlain = (value: unknown): boolean => typeof value === "number" || typeof value === "string";
  const values = Object.entries(attribute)
    .filter(([field, value]) => !field.startsWith("!") && field !== "Mangling" && [value].flat().every(isPlain))
    .map(([field, value]) => `${field} = ${JSON.stringify(value)}`);
  return { name: attribute["!superclasses"].at(-1) ?? "Attribute", values: values.join(", ") };
}

/** A record that is also a `Template` stands for one builtin per substitution of `T`. */
function instancesOf(builtin: z.infer<typeof builtinSchema>): { name: string; prototype: string }[] {
  const { Spellings, Prototype, Substitutions = ["T"], Affixes, AsPrefix } = builtin;
  return Spellings.flatMap((spelling) =>
    Substitutions.map((type, n) => ({
      name: AsPrefix ? `${Affixes[n] ?? ""}${spelling}` : `${spelling}${Affixes[n] ?? ""}`,
      prototype: Prototype.replace(/\bT\b/g, () => type),
    })),
  );
}
