import { existsSync, readdirSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import picomatch from "picomatch";
import * as z from "zod";
import { asText } from "../block.js";
import { forShell, isExecutable, isOnPath, readScript } from "../files.js";
import { unquoted } from "../words.js";
import { type Command, listsAny, type ManagedHook, type Manager, readSettings } from "./manager.js";

const STEMS = ["lefthook", ".lefthook", ".config/lefthook"];
const EXTENSIONS = [".yml", ".yaml", ".json", ".jsonc", ".toml"];

const names = z.union([z.array(z.string()), z.string().transform((text) => text.split(/[\s,]+/))]).optional();
const stepSchema = z.object({
  name: z.string().optional(),
  run: z.string().optional(),
  script: z.string().optional(),
  args: z.string().optional(),
  root: z.string().optional(),
  use_stdin: z.boolean().optional(),
  skip: z.unknown().optional(),
  tags: names,
  get group() {
    return z.object({ jobs: z.array(stepSchema) }).optional();
  },
});
type Step = z.infer<typeof stepSchema>;

const stepsByName = z.record(z.string(), stepSchema.nullable()).nullish();
const hookSchema = z.object({
  commands: stepsByName,
  scripts: stepsByName,
  jobs: z.array(stepSchema).nullish(),
  skip: z.unknown().optional(),
  exclude_tags: names,
});
const settingsSchema = z.object({
  extends: z.array(z.string()).nullish(),
  source_dir: z.string().optional(),
  source_dir_local: z.string().optional(),
  "pre-commit": hookSchema.nullish(),
  "pre-merge-commit": hookSchema.nullish(),
  "pre-push": hookSchema.nullish(),
  "pre-receive": hookSchema.nullish(),
});
type Settings = z.infer<typeof settingsSchema>;

export const lefthook: Manager = {
  name: "lefthook",
  signature: /call_lefthook/,
  displaced: ".old",
  runsDisplaced: false,
  // Its script passes every commit if it finds no program.
  isInstalled(script, top) {
    const installedFrom = unquoted(/^ *elif (.*[\\/].*) -h >/m.exec(script)?.[1] ?? "");
    const isNamed = Boolean(process.env.LEFTHOOK_BIN) || /^ *elif test -n "[^"$]/m.test(script);
    const packages = ["lefthook", "@evilmartians/lefthook"].map((name) => join(top, "node_modules", name));
    return isNamed || isOnPath("lefthook") || isExecutable(installedFrom) || packages.some(existsSync);
  },
  commands(hook) {
    const layers = layersIn(hook.top);
    const merged: Settings = Object.assign({}, ...layers);
    const sections = layers.flatMap((layer) => layer[hook.name] ?? []);
    const { skip, exclude_tags: excluded = [] }: z.infer<typeof hookSchema> = Object.assign({}, ...sections);
    if (skip === true) return [];
    return stepsOf(sections).flatMap((step) => {
      const labels = [step.name, ...(step.tags ?? [])];
      const text = !excluded.some((tag) => labels.includes(tag)) && textOf(step, hook, merged);
      return text ? [{ text, folder: posix.join(step.root ?? ".", "."), turnedOffBy: turnedOffBy(labels) }] : [];
    });
  },
};

/** The files that lefthook merges, each overriding those before it. */
function layersIn(top: string): Settings[] {
  const firstOf = (suffix: string): string | undefined =>
    EXTENSIONS.flatMap((extension) => STEMS.map((stem) => join(top, stem + suffix + extension))).find(existsSync);
  const seen = new Set<string>();
  const read = (file: string | undefined): Settings[] => {
    if (!file || seen.has(file)) return [];
    seen.add(file);
    const settings = readSettings(resolve(top, file), settingsSchema);
    const extended = (settings?.extends ?? []).flatMap((pattern) => filesMatching(top, pattern));
    return settings ? [settings, ...extended.flatMap(read)] : [];
  };
  return [process.env.LEFTHOOK_CONFIG || firstOf(""), firstOf("-local")].flatMap(read);
}

function filesMatching(top: string, pattern: string): string[] {
  const { base, glob } = picomatch.scan(pattern);
  const folder = resolve(top, base);
  if (!glob) return [folder];
  const paths = existsSync(folder) ? readdirSync(folder, { encoding: "utf8", recursive: glob.includes("/") }) : [];
  const matches = picomatch(glob, { dot: true });
  return paths.filter((path) => matches(forShell(path))).map((path) => join(folder, path));
}

/** A hook's commands, scripts and jobs that are not skipped. A later file's step amends the one of the same name. */
function stepsOf(sections: readonly z.infer<typeof hookSchema>[]): Step[] {
  const steps = new Map<unknown, Step>();
  const add = (key: unknown, step: Step): unknown => steps.set(key, { ...steps.get(key), ...step });
  for (const { commands, scripts, jobs } of sections) {
    for (const [name, step] of Object.entries(commands ?? {})) add(`command ${name}`, { ...step, name });
    for (const [name, step] of Object.entries(scripts ?? {})) add(`script ${name}`, { ...step, name, script: name });
    for (const job of jobs ?? []) add(job.name ? `job ${job.name}` : job, job);
  }
  return [...steps.values()].flatMap(ungrouped);
}

function ungrouped(step: Step): Step[] {
  if (step.skip === true) return [];
  return step.group?.jobs.flatMap((job) => ungrouped({ root: step.root, ...job })) ?? [step];
}

function textOf(step: Step, { name, top }: ManagedHook, settings: Settings): string | undefined {
  // The gate needs Git's list of refs. And lefthook skips a `pre-push` command, though never a script, when it sees no
  // changed file, as for a branch that is not checked out.
  if (name === "pre-push" && !(step.script && step.use_stdin)) return undefined;
  if (!step.script) return [step.run, step.args].join(" ");
  const { source_dir = ".lefthook", source_dir_local = ".lefthook-local" } = settings;
  const paths = [source_dir, source_dir_local].map((folder) => resolve(top, folder, name, step.script ?? ""));
  return paths.map((path) => asText(readScript(path) ?? "")).join("\n");
}

function turnedOffBy(labels: readonly (string | undefined)[]): Command["turnedOffBy"] {
  if (listsAny("LEFTHOOK", ["0", "false"])) return "LEFTHOOK";
  return listsAny("LEFTHOOK_EXCLUDE", labels) ? "LEFTHOOK_EXCLUDE" : undefined;
}
