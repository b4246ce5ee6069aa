import * as z from "zod";
import { CannotCheck } from "../core/errors.js";
import { type Fault, type Finding, toFinding } from "../core/finding.js";
import { didYouMean } from "../core/near.js";
import { type Report, UNKNOWN_OPTION } from "../core/report.js";
import { keyName, whatIsWrong } from "../core/validate.js";

/** A schema for each option. An option that is added to the type does not compile until it has one here. */
export type Shape<Options> = { [Key in keyof Options]-?: z.ZodType };

const isRecord = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === "[object Object]";

export const text = z.string().optional();
export const flag = z.boolean().optional();
/** NaN is a number too, and the command says what range it wants. */
export const number = z.custom<number>((value) => typeof value === "number", "expected number").optional();
export const record = z.custom(isRecord, "expected an object");
export const callback = z.custom((value) => typeof value === "function", "expected a function").optional();

export const ruleInfo = z.object({
  id: z.string().min(1),
  severity: z.enum(["error", "warning", "note"]),
  summary: text,
  why: text,
  fix: text,
});
const ownRule = ruleInfo
  .extend({ check: callback, checkCatalog: callback })
  .refine((rule) => rule.check ?? rule.checkCatalog, "expected `check` or `checkCatalog`");
export const ownRules = z.array(ownRule).optional();

/** Throws `CannotCheck` unless the value fits. `name` is what the caller knows it by. */
export function checkArgument(name: string, value: unknown, schema: z.ZodType): void {
  const [issue] = schema.safeParse(value, { jitless: true }).error?.issues ?? [];
  if (!issue) return;
  throw new CannotCheck({
    message: `\`${keyName([name, ...issue.path])}\` ${value === undefined ? "is missing" : whatIsWrong(issue)}`,
    help: "correct the call; docs/reference/library.md lists the options",
  });
}

/** The options that the shape names, and a fault for each other one. Throws `CannotCheck` for a wrong value. */
export function readOptions<Options>(given: unknown, shape: Shape<Options>): { options: Options; unknown: Fault[] } {
  const all = given === undefined ? {} : given;
  if (!isRecord(all)) {
    throw new CannotCheck({
      message: "the options are not an object",
      help: `pass one object, with any of: ${Object.keys(shape).join(", ")}`,
    });
  }
  const options: Record<string, unknown> = {};
  for (const [key, schema] of Object.entries<z.ZodType>(shape)) {
    checkArgument(key, all[key], schema);
    if (all[key] !== undefined) options[key] = all[key];
  }
  const known = Object.keys(shape);
  const unknown = Object.keys(all)
    .filter((key) => !known.includes(key) && all[key] !== undefined)
    .map((key) => ({
      message: `unknown option \`${key}\`, which was ignored`,
      help: didYouMean(key, known, `the options are: ${known.join(", ")}`),
      facts: [key],
    }));
  return { options: options as Options, unknown };
}

/** `readOptions` for a function that gives no report, and so has only Node's own warnings to warn with. */
export function optionsOrWarn<Options>(given: unknown, shape: Shape<Options>): Options {
  const { options, unknown } = readOptions(given, shape);
  for (const { message, help } of unknown) process.emitWarning(`${message}; ${help}`, { code: UNKNOWN_OPTION });
  return options;
}

export function withWarnings<Result extends Report>(report: Result, unknown: readonly Fault[]): Result {
  const warnings = unknown.map((fault): Finding => toFinding({ rule: UNKNOWN_OPTION, ...fault }, "warning"));
  return { ...report, findings: [...report.findings, ...warnings] };
}

export const reportSchema = z.object({ findings: z.array(record), gates: z.array(record), notes: z.array(z.string()) });
