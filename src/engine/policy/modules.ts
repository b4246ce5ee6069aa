import { realpathSync } from "node:fs";
import { pathToFileURL } from "node:url";
import * as z from "zod";
import { CannotCheck } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import { digest } from "../../core/hash.js";
import { importModule } from "../../core/import-module.js";
import { once } from "../../core/memo.js";
import { UNVERIFIED } from "../../core/report.js";
import { workTree } from "../../core/work-tree.js";
import type { Policy } from "./policy.js";
import { faultsFrom, RULE_ID, type Rule } from "./rule.js";
import { allRules } from "./rules/index.js";
import type { LedgerStep } from "./rules/ledger/step.js";
import { assertOwnCode, type Trust } from "./trust.js";

const rulesSchema = once(() => {
  const groupOf = (id: string): string | undefined => id.split("/")[0];
  const ourGroups = new Set([UNVERIFIED, ...allRules.map(({ id }) => id)].map(groupOf));
  const check = z.custom((value) => typeof value === "function", "expected a function").optional();
  const rule = z
    .looseObject({
      id: z.string().regex(RULE_ID, "expected an ID such as team/no-f64"),
      severity: z.enum(["error", "warning", "note"]),
      check,
      checkCatalog: check,
    })
    .refine((rule) => rule.check ?? rule.checkCatalog, "expected `check` or `checkCatalog`")
    .refine(({ id }) => !ourGroups.has(groupOf(id)), "its group is one of ours; use one such as team/");
  return z.array(rule);
});

/** The engine passes `checkCatalog` on to the source that has a catalog to give it. */
type OwnRule = Rule<LedgerStep> & { checkCatalog?(catalog: unknown): readonly Fault[] };

/** The rules in the modules that the policy names. */
export async function loadOwnRules(policy: Policy, trust: Trust): Promise<OwnRule[]> {
  const rules: OwnRule[] = [];
  for (const module of policy.ruleModules) {
    const exported = [await importDefault(module, trust)].flat();
    const { error } = rulesSchema().safeParse(exported);
    const help = "export default [{ id, severity, checkCatalog(catalog) { … } }]";
    if (error) throw wrongShape(module, "its default export is not a list of rules", error, help);
    for (const rule of exported as OwnRule[]) {
      const { id, check, checkCatalog } = rule;
      rules.push({ ...rule, check: guarded(module, id, check), checkCatalog: guarded(module, id, checkCatalog) });
    }
  }
  return rules;
}

/** A rule's check, whose failures are laid at its module's door, and whose faults all have some help. */
function guarded<Input>(module: string, rule: string, run?: (input: Input) => readonly Fault[]): typeof run {
  if (!run) return undefined;
  return (input) => {
    try {
      return faultsFrom(rule, run(input)).map((fault) => ({ ...fault, help: fault.help ?? `see ${module}` }));
    } catch (error) {
      throw failed(module, error);
    }
  };
}

/** The default export of a module that the policy names. It is loaded from the work tree, and only if that is trusted. */
export async function importDefault(module: string, trust: Trust): Promise<unknown> {
  const { root } = trust;
  const bytes = await workTree(root).read(module);
  if (!bytes) {
    const message = "the policy names this module, and the work tree has no such file";
    throw new CannotCheck({ path: module, message, help: "restore it, or correct the policy" });
  }
  await assertOwnCode(trust, [module]);
  // Node keeps a module for good, by its URL, and a long-lived program must see an edit.
  const url = `${pathToFileURL(realpathSync(`${root}/${module}`))}?${digest(bytes)}`;
  return (await blame(module, () => importModule(url))).default;
}

/** Runs a module's code. What that throws is reported as the module's fault, and not as a bug of ours. */
export async function blame<T>(module: string, run: () => T): Promise<Awaited<T>> {
  try {
    return await run();
  } catch (error) {
    throw failed(module, error);
  }
}

function failed(module: string, error: unknown): CannotCheck {
  const { message = String(error), stack = "" } = error instanceof Error ? error : {};
  const frame = stack.split("\n").find((line) => line.includes(`${module}?`));
  const line = Number(frame?.match(/\?\w+:(\d+)/)?.[1]) || undefined;
  return new CannotCheck({ path: module, line, message: `this module failed: ${message}`, help: "correct the module" });
}

/** The error for a value from a module that does not fit its schema. */
export function wrongShape(
  module: string,
  message: string,
  { issues: [issue] }: z.ZodError,
  help: string,
): CannotCheck {
  const where = issue?.path.length ? ` at ${issue.path.join(".")}` : "";
  return new CannotCheck({ path: module, message: `${message}${where}: ${issue?.message}`, help });
}
