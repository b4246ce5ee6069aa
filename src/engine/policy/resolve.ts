import { posix } from "node:path";
import { memoize } from "../../core/memo.js";
import { conductOf } from "../ledger/conduct.js";
import { resolveGenerators } from "./generators.js";
import { entriesOver } from "./path-index.js";
import type { LedgerPolicy, Policy, Waiver } from "./policy.js";
import type { LedgerEntry, PolicyFile } from "./schema.js";
import { invalid, type Source, tidy } from "./source.js";
import { checkPattern, resolveTableSpec } from "./table-spec.js";

const CATALOG_INPUTS = ["upstream.lock", "imported.json", "overlay.toml", "overlay", "evidence"];

/** Lays a policy over its preset, key by key. A list replaces the preset's, except that inputs add up. */
export function resolvePolicy(file: PolicyFile, preset: PolicyFile, source?: Source): Policy {
  const history = { ...preset.history, ...file.history };
  const catalog = { ...preset.catalog, ...file.catalog };
  const outputs = { ...preset.outputs, ...file.outputs };
  const directory = tidy(catalog.directory ?? "");
  const generated = tidy(outputs.directory ?? posix.join(directory, "generated"));
  const entries = file.ledger ?? preset.ledger ?? [{ path: posix.join(directory, "abi-v1.toml") }];
  // A preset's ledgers have no line in this file.
  const ledgerSource = file.ledger ? source : undefined;
  const ledgers = entries.map((entry, index) => resolveLedger(entry, index, ledgerSource));
  const emitters = (file.emitter ?? []).map(({ name, module, directory }) => ({
    name,
    module: tidy(module),
    directory: tidy(directory ?? outputs.directories?.[name] ?? posix.join(generated, name)),
  }));
  const ruleModules = (file.rule_modules ?? []).map(tidy);
  const inputs = [
    ...CATALOG_INPUTS.map((name) => posix.join(directory, name)),
    ...ledgers.map(({ path }) => path),
    ...emitters.map(({ module }) => module),
    ...ruleModules,
    ...[...(preset.catalog?.inputs ?? []), ...(file.catalog?.inputs ?? [])].map(tidy),
  ];

  const listed = new Set<string>();
  const twice = ledgers.findIndex(({ path }, index) => listed.add(path).size <= index);
  if (twice !== -1) throw invalid(source, ["ledger", twice], "this ledger is listed twice", "remove one");

  return {
    path: source?.path,
    preset: file.extends ?? "default",
    ledgers,
    ledger: (ledgers.findLast((ledger) => conductOf(ledger).hasEntries) ?? ledgers.at(-1))?.path ?? "",
    history: {
      published: history.published ?? [],
      releases: history.releases ?? [],
      start: history.start,
      endOnly: history.end_only ?? false,
    },
    catalog: { directory, inputs: [...new Set(inputs)], references: (catalog.references ?? []).map(tidy) },
    outputs: {
      directory: generated,
      emitters: outputs.emitters,
      directories: Object.fromEntries(Object.entries(outputs.directories ?? {}).map(([name, at]) => [name, tidy(at)])),
      regenerateOnCommit: outputs.regenerate_on_commit ?? false,
    },
    emitters,
    ...resolveGenerators(file, preset, { directory, inputs: [...new Set(inputs)] }, source),
    severities: { ...preset.rules, ...file.rules },
    ruleModules,
    waivers: resolveWaivers(file, source),
  };
}

function resolveLedger(entry: LedgerEntry, index: number, source?: Source): LedgerPolicy {
  const refuse = (key: string, message: string, help: string): Error =>
    invalid(source, ["ledger", index, key], message, help);
  const spec = resolveTableSpec(entry, refuse);
  if (spec && source) checkPattern(spec, refuse);
  const acceptedUntil = entry.accepted_until?.toLowerCase();
  return {
    path: tidy(entry.path),
    released: entry.released ?? true,
    ...(spec && { spec }),
    ...(acceptedUntil && { acceptedUntil }),
  };
}

export function resolveWaivers(file: PolicyFile, source?: Source): Waiver[] {
  return (file.waiver ?? []).map((waiver, index) => {
    if (!waiver.id && !waiver.commit && !waiver.path && !waiver.key && waiver.after === undefined) {
      const help =
        'replace it with the one that its finding offers; to turn a whole rule off, set it to "off" under [rules]';
      throw invalid(source, ["waiver", index], "this waiver does not say what it excuses", help);
    }
    return {
      ...waiver,
      commit: waiver.commit?.toLowerCase(),
      path: waiver.path && tidy(waiver.path),
      line: source?.lineOf(["waiver", index]) ?? 1,
    };
  });
}

/** Whether a change to this file can change the outputs or the verdict. */
export function isInput(path: string, policy: Policy): boolean {
  return path === policy.path || entriesOver(path, allInputs(policy)).length > 0;
}

export const allInputs = memoize(({ catalog, generators }: Policy): readonly string[] => [
  ...catalog.inputs,
  ...generators.flatMap(({ inputs }) => inputs),
]);

/** Equal for two policies that name the same commands and modules. */
export function namedCode({ generator, generators, emitters, ruleModules }: Policy): string {
  const commands = [generator, ...generators].map((own) => own?.generate);
  return JSON.stringify([commands, emitters.map(({ module }) => module), ruleModules]);
}
