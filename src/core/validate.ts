import type * as z from "zod";
import type { Document } from "./document.js";
import { InvalidInput } from "./errors.js";
import type { Fault } from "./finding.js";
import { didYouMean } from "./near.js";
import type { KeyPath } from "./toml-layout.js";

/** Past this, a file is some other kind of file, and more faults would tell its author nothing. */
export const MAX_FAULTS = 1000;

export type Validated<T> = { value: T; faults?: undefined } | { value?: undefined; faults: [Fault, ...Fault[]] };

/** Checks a document's shape. Each fault names its key and line. `newest` is the last `schema` that we can read. */
export function validate<T>(document: Document, schema: z.ZodType<T>, newest = 1): Validated<T> {
  const { path, data, lineOf } = document;
  const version = valueAt(data, ["schema"]);
  if (typeof version === "number" && version > newest) {
    const message = `the file has schema ${version}, which is newer than this version reads (${newest})`;
    return { faults: [{ path, line: lineOf(["schema"]), message, help: "upgrade intrinsic-ledger" }] };
  }
  const result = schema.safeParse(data, { jitless: true });
  if (result.success) return { value: result.data };

  const issues = result.error.issues.flatMap(ofMeantShape).slice(0, MAX_FAULTS);
  const strays = issues.flatMap((issue) => (issue.code === "unrecognized_keys" ? [issue.path.join(".")] : []));
  const faults = issues.flatMap((issue): Fault[] => {
    if (issue.code === "unrecognized_keys") {
      const known = keysAt(schema, issue.path);
      return issue.keys.slice(0, MAX_FAULTS).map((key) => ({
        path,
        line: lineOf([...issue.path, key]),
        message: `unknown key \`${keyName([...issue.path, key])}\``,
        facts: [keyName([...issue.path, key])],
        help: didYouMean(key, known, known.length > 0 ? `the keys here are: ${known.join(", ")}` : "remove it"),
      }));
    }
    const place = { path, line: lineOf(issue.path), facts: [keyName(issue.path), issue.code] };
    const name = issue.path.length > 0 ? `\`${keyName(issue.path)}\`` : "the file";
    if (valueAt(data, issue.path) !== undefined)
      return [{ ...place, message: `${name} ${whatIsWrong(issue)}`, help: "correct the value" }];
    // A misspelt key is one mistake, though it also leaves a key missing.
    if (strays.includes(issue.path.slice(0, -1).join("."))) return [];
    return [{ ...place, message: `${name} is missing`, help: "add it; if the file is truncated, restore it from Git" }];
  });
  return { faults: faults as [Fault, ...Fault[]] };
}

/** Where a value may be a table or a list of tables, what is wrong with it as the one that it is. */
function ofMeantShape(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== "invalid_union") return [issue];
  const meant = issue.errors.filter((issues) =>
    issues.every(({ code, path }) => code !== "invalid_type" || path.length > 0),
  );
  const [only] = meant;
  const isAboutKeys = only?.some(
    ({ code, path }) => code === "unrecognized_keys" || path.some((key) => typeof key === "string"),
  );
  return only && meant.length === 1 && isAboutKeys
    ? only.map((own) => ({ ...own, path: [...issue.path, ...own.path] }))
    : [issue];
}

/** As `validate`, for a file that is no use unless it is whole: throws its first fault. */
export function mustValidate<T>(document: Document, schema: z.ZodType<T>, newest = 1): T {
  const { value, faults } = validate(document, schema, newest);
  if (faults) throw new InvalidInput(faults[0]);
  return value;
}

export function whatIsWrong({ message }: z.core.$ZodIssue): string {
  return `is wrong: ${message.replace(/^Invalid (input|option): /, "")}`;
}

export function keyName(path: KeyPath): string {
  return path.map((key, n) => (typeof key === "number" ? `[${key}]` : `${n > 0 ? "." : ""}${String(key)}`)).join("");
}

function valueAt(data: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>((value, key) => (value as Record<PropertyKey, unknown> | null | undefined)?.[key], data);
}

interface Definition {
  shape?: Record<PropertyKey, z.ZodType>;
  innerType?: z.ZodType;
  in?: z.ZodType;
  element?: z.ZodType;
  options?: z.ZodType[];
  valueType?: z.ZodType;
}

function keysAt(schema: z.ZodType | undefined, path: KeyPath): string[] {
  if (!schema) return [];
  const { shape, innerType, in: input, element, valueType, options } = schema._zod.def as Definition;
  if (innerType ?? input) return keysAt(innerType ?? input, path);
  if (options) return options.flatMap((option) => keysAt(option, path));
  const [key, ...rest] = path;
  return key === undefined ? Object.keys(shape ?? {}) : keysAt(shape?.[key] ?? element ?? valueType, rest);
}
