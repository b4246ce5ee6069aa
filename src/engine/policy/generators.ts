import { entriesOver } from "./path-index.js";
import type { CatalogPolicy, Generator, Policy } from "./policy.js";
import type { PolicyFile } from "./schema.js";
import { invalid, type Source, tidy } from "./source.js";

type Entry = Exclude<PolicyFile["generator"], unknown[] | undefined>;

/** The first run may have to compile the generator. */
const DEFAULT_TIMEOUT = 30 * 60;

/** A single `[generator]` with no `inputs` builds the catalog, and is laid over the preset's. Any other stands by itself. */
export function resolveGenerators(
  file: PolicyFile,
  preset: PolicyFile,
  catalog: Pick<CatalogPolicy, "directory" | "inputs">,
  source?: Source,
): Pick<Policy, "generator" | "generators"> {
  const ofCatalog = ({ generator }: PolicyFile): Entry | undefined =>
    Array.isArray(generator) || generator?.inputs ? undefined : generator;
  const listed = ofCatalog(file) ? [] : [file.generator ?? []].flat();
  const generators = inOrder(
    listed.map((entry, n) => resolveListed(entry, n, source)),
    source,
  );
  if (!ofCatalog(file) && !ofCatalog(preset)) return { generators };

  const entry = { ...ofCatalog(preset), ...ofCatalog(file) };
  if (!entry.generate || !entry.marker || !entry.outputs) {
    const help =
      "give it `inputs` and `outputs`; if it builds the catalog, `generate`, `marker` and `outputs`, or a preset that has them";
    throw invalid(source, ["generator"], "the generator is not fully described", help);
  }
  if (writesInPlace(entry.generate)) {
    const help = 'it is run on a copy of the inputs, so pass it that folder, as in ["make", "-C", "{root}"]';
    throw invalid(source, ["generator", "generate"], "this command does not use {root}", help);
  }
  if (file.emitter) {
    const help = "remove the emitter, or the generator";
    throw invalid(source, ["emitter"], "emitters do not run where another generator builds the catalog", help);
  }
  return {
    generator: { ...resolve(entry, "the generator"), inputs: catalog.inputs, catalog: catalog.directory },
    generators,
  };
}

function resolveListed(entry: Entry, n: number, source?: Source): Generator {
  const refuse = (key: string, message: string, help: string) => invalid(source, ["generator", n, key], message, help);
  const missing = (["inputs", "outputs"] as const).find((key) => !entry[key]?.length);
  if (missing) throw refuse(missing, `this generator has no \`${missing}\``, "list their files, folders or globs");
  const unused = (["probe", "stamps"] as const).find((key) => entry[key]);
  if (unused) throw refuse(unused, `\`${unused}\` is only for the [generator] of a catalog`, "remove it");
  return resolve(entry, `the generator of ${entry.outputs?.[0]}`);
}

function resolve(entry: Entry, defaultName: string): Generator {
  const { name = defaultName, inputs = [], outputs = [], unmarked = [], stamps, timeout = DEFAULT_TIMEOUT } = entry;
  return {
    ...entry,
    name,
    timeout,
    inputs: inputs.map(tidy),
    outputs: outputs.map(tidy),
    unmarked: unmarked.map(tidy),
    stamps: stamps === "none" ? undefined : stamps,
  };
}

/** Each after those whose outputs it reads, and otherwise as they are listed. */
function inOrder(listed: readonly Generator[], source?: Source): Generator[] {
  const feeders = new Map(listed.map((own) => [own, listed.filter((other) => other !== own && feeds(other, own))]));
  const ordered = new Set<Generator>();
  for (let waiting = listed; waiting.length > 0; waiting = waiting.filter((own) => !ordered.has(own))) {
    const next = waiting.find((own) => feeders.get(own)?.every((other) => ordered.has(other)));
    if (!next) {
      const message = `each of these generators reads what another writes: ${waiting.map(({ name }) => name).join(", ")}`;
      throw invalid(
        source,
        ["generator", listed.indexOf(waiting[0] as Generator)],
        message,
        "narrow their `inputs` or their `outputs`",
      );
    }
    ordered.add(next);
  }
  return [...ordered];
}

/** Tries a name that each of their paths could stand for: `gen/*.inc` is `gen/x.inc`, and the folder `gen` may hold `gen/x`. */
function feeds(writer: Generator, reader: Generator): boolean {
  const samples = [...writer.outputs, ...writer.unmarked, ...reader.inputs].map((path) => path.replace(/[*?]+/g, "x"));
  return samples.some((path) => roleOf(path, writer) === "output" && isRead(path, reader));
}

/**
 * What a file's path makes it to a generator. Where both lists have it, the longer entry decides, so `spec/*.in.proto` may be
 * inputs beside the outputs `spec/*.proto`, and `tools/table.h` an output among the inputs `tools`. A file that both
 * name is an output.
 */
export function roleOf(path: string, { inputs, outputs, unmarked }: Generator): "input" | "output" | undefined {
  const closeness = (entries: readonly string[]): number =>
    Math.max(-1, ...entriesOver(path, entries).map((entry) => (entry === path ? Infinity : entry.length)));
  const [asInput, asOutput] = [closeness(inputs), Math.max(closeness(outputs), closeness(unmarked))];
  return asOutput > asInput || asOutput === Infinity ? "output" : asInput >= 0 ? "input" : undefined;
}

/** Whether a change to the file is a reason to run it. That is so for its inputs, and for the outputs that people write too. */
export function isRead(path: string, generator: Generator): boolean {
  return roleOf(path, generator) === "input" || entriesOver(path, generator.inputs).includes(path);
}

export function writerOf(path: string, { generators }: Policy): Generator | undefined {
  return generators.find((own) => roleOf(path, own) === "output");
}

export function writesInPlace(command: readonly string[]): boolean {
  return !command.some((word) => word.includes("{root}"));
}

/** Whether people write a part of an output, so that an unstaged change to it is their work. */
export function isPartlyWritten(path: string, policy: Policy): boolean {
  const writer = writerOf(path, policy);
  return writer !== undefined && isRead(path, writer);
}

/** Whether an output may hold text that no run of ours would bring back, so that neither side of a merge may be dropped. */
export function dependsOnItself(path: string, policy: Policy): boolean {
  const writer = writerOf(path, policy);
  return writer !== undefined && (writesInPlace(writer.generate ?? []) || isRead(path, writer));
}
