import * as z from "zod";
import * as acceptCommand from "../commands/accept.js";
import * as assignCommand from "../commands/assign.js";
import * as auditCommand from "../commands/audit.js";
import * as checkCommand from "../commands/check.js";
import * as historyCommand from "../commands/check-abi-history.js";
import * as mainJobCommand from "../commands/check-intrinsics.js";
import * as stagedCommand from "../commands/check-staged.js";
import * as deprecateCommand from "../commands/deprecate.js";
import * as diffCommand from "../commands/diff.js";
import * as explainCommand from "../commands/explain.js";
import * as generateCommand from "../commands/generate.js";
import * as lintStagedCommand from "../commands/lint-staged.js";
import * as listCommand from "../commands/list.js";
import * as logCommand from "../commands/log.js";
import * as manualCommand from "../commands/manual.js";
import * as nextAbiCommand from "../commands/next-abi.js";
import * as probeCommand from "../commands/probe.js";
import * as readCommand from "../commands/read.js";
import * as reconcileCommand from "../commands/reconcile.js";
import * as retireCommand from "../commands/retire.js";
import * as scanCommand from "../commands/scan.js";
import * as showCommand from "../commands/show.js";
import * as updateCommand from "../commands/update.js";
import * as versionsCommand from "../commands/versions.js";
import { type Report, runGate } from "../core/report.js";
import type { Ledger } from "../engine/ledger/model.js";
import type { Catalog } from "../intrinsics/catalog/model.js";
import { type OpenProject, projectAt } from "../project/open.js";
import {
  callback,
  checkArgument,
  flag,
  number,
  optionsOrWarn,
  ownRules,
  readOptions,
  type Shape,
  text,
  withWarnings,
} from "./options.js";
import { projectShape, revisionShape, tableShape } from "./project-options.js";

/** Its options may be left out if its command's may. */
type Public<Options, Result> = undefined extends Options
  ? (options?: NonNullable<Options>) => Promise<Result>
  : (options: Options) => Promise<Result>;

/** A command as a public function, which checks its options and opens the project that they name. */
function publish<Options extends object | undefined, Result extends Report>(
  gate: string,
  command: (project: OpenProject, options: Options) => Promise<Result>,
  shape: NoInfer<Shape<Omit<NonNullable<Options>, InternalOption>>>,
  /** What its report has even where nothing was read. */
  blank: () => NoInfer<Omit<Result, keyof Report> & Partial<Report>>,
): Public<Options, Result> {
  return async (given?: unknown) => {
    const report = await runGate(gate, async () => {
      const { options, unknown } = readOptions<object>(given, shape);
      return withWarnings(await command(projectAt(options), options as Options), unknown);
    });
    const { checked, ...fields } = blank();
    return { ...fields, ...report, checked: { ...checked, ...report.checked } } as Result;
  };
}

/** Only the hooks pass these. */
type InternalOption = "mergeHeads" | "regenerate";

const nothing = () => ({});
const noCounts = () => ({ checked: { commits: 0, entries: 0 } });

const baseShape = { ...projectShape, baseRef: text };
const checkShape = { ...baseShape, rules: ownRules };
const auditShape = { ...revisionShape, ...tableShape, range: text, rules: ownRules };
const readShape: Shape<readCommand.ReadOptions> = { ...revisionShape, ref: text };

/** Writes the waiver of each current finding into the policy, and stages that. */
export const accept = publish(
  "accept",
  acceptCommand.accept,
  { ...checkShape, reason: z.string(), names: z.array(z.string()).optional() },
  nothing,
);

/** Appends a ledger row for each entry that has none. */
export const assign = publish("assign", assignCommand.assign, { ...baseShape, redraft: flag }, nothing);

/** Judges every step of published history. */
export const auditHistory = publish("audit", auditCommand.auditHistory, auditShape, () => ({
  ...noCounts(),
  timeline: [],
  releases: [],
  unguarded: [],
}));

/** Publishes the manual of the catalog, or of another vendor's file. */
export const buildManual = publish(
  "manual",
  manualCommand.buildManual,
  {
    ...projectShape,
    out: z.string(),
    to: z.enum(["html", "md", "rst", "pdf"]).optional(),
    from: z.enum(["amdgpu", "genx"]).optional(),
    file: text,
    llvmTblgen: text,
    chromium: text,
    onProgress: callback,
  },
  nothing,
);

/** Whether the work tree's outputs and evidence are what its inputs give, and its tables keep their IDs. */
export const check = publish("check", checkCommand.check, checkShape, noCounts);

/** The ledger rules, on each commit from the base to `HEAD`, and then on the work tree. */
export const checkAbiHistory = publish(
  "check-abi-history",
  historyCommand.checkAbiHistory,
  { ...revisionShape, ...tableShape, ...checkShape },
  noCounts,
);

/** The main job: `check`, `probe` and `checkAbiHistory`. */
export const checkIntrinsics = publish(
  "check-intrinsics",
  mainJobCommand.checkIntrinsics,
  { ...checkShape, recorded: flag, llc: text, onProgress: callback },
  noCounts,
);

/** Judges exactly what would be committed. */
export const checkStaged = publish("check", stagedCommand.checkStaged, checkShape, noCounts);

/** What changed between two revisions, by meaning. */
export const diff = publish(
  "diff",
  diffCommand.diff,
  { ...revisionShape, ...tableShape, from: z.string(), to: text },
  () => ({
    from: null,
    to: null,
    changes: [],
  }),
);

/** Describes the built-in rules. */
export const explain = publish(
  "explain",
  (_project, options?: explainCommand.ExplainOptions) => explainCommand.explain(options),
  { rule: text },
  () => ({ rules: [] }),
);

/** Writes the outputs that differ from what the inputs give, and removes the orphans. */
export const generate = publish("generate", generateCommand.generate, { ...projectShape, staged: flag }, nothing);

/** The active entries, by ABI ID, or the rows of some tables. */
export const list = publish(
  "list",
  listCommand.list,
  { ...revisionShape, ...tableShape, family: text, gpuTarget: text },
  nothing,
);

/** One ID's life in published history. */
export const logId = publish("log", logCommand.logId, { ...auditShape, id: z.string() }, () => ({ events: [] }));

/** Proves that entries become the PTX that their shards state. */
export const probe = publish(
  "probe",
  probeCommand.probe,
  {
    ...projectShape,
    all: flag,
    intrinsic: text,
    family: text,
    llc: text,
    ptxas: text,
    skipTerminal: flag,
    perTarget: flag,
    route: text,
    record: flag,
    recorded: flag,
    measure: flag,
    timeout: number,
    onProgress: callback,
  },
  noCounts,
);

/** Mends a stopped merge, rebase or cherry-pick. It never commits. */
export const reconcile = publish("reconcile", reconcileCommand.reconcile, baseShape, () => ({ moves: [] }));

/** Makes a published row a tombstone, or deletes a draft, and then regenerates. */
export const retire = publish(
  "retire",
  retireCommand.retire,
  { ...baseShape, id: z.string(), reason: text, use: text },
  nothing,
);

/** Keeps an entry working, with a warning to its callers, and then regenerates. */
export const deprecate = publish(
  "deprecate",
  deprecateCommand.deprecate,
  { ...projectShape, id: z.string(), reason: z.string(), use: text },
  nothing,
);

/** Merges the installed package's version of each shipped family with the repository's own edits. */
export const update = publish(
  "update",
  updateCommand.update,
  { ...baseShape, families: z.array(z.string()).optional(), dryRun: flag },
  nothing,
);

/** Starts the next ABI version, in an unreleased ledger that keeps every ID. */
export const nextAbi = publish("next-abi", nextAbiCommand.nextAbi, projectShape, nothing);

/** One entry, with its page of the manual, or the rows of a table that have a name or an ID. */
export const show = publish(
  "show",
  showCommand.show,
  { ...revisionShape, ...tableShape, id: z.string(), columns: number },
  nothing,
);

/** The files that hold stable IDs, best first, and the generated files. */
export const scan = publish(
  "scan",
  scanCommand.scan,
  { ...revisionShape, paths: z.array(z.string()).optional(), onProgress: callback },
  () => ({ candidates: [], generated: [] }),
);

/** The catalog at a revision. It rejects with a `LedgerError` for one that cannot be read. */
export async function readCatalog(options?: readCommand.ReadOptions): Promise<Catalog> {
  const checked = optionsOrWarn<readCommand.ReadOptions>(options, readShape);
  return readCommand.readCatalog(projectAt(checked), checked);
}

/** The ledger at a revision. It rejects with a `LedgerError` if there is none, or an invalid one. */
export async function readLedger(options?: readCommand.ReadLedgerOptions): Promise<Ledger> {
  const checked = optionsOrWarn<readCommand.ReadLedgerOptions>(options, { ...readShape, path: text });
  return readCommand.readLedger(projectAt(checked), checked);
}

/** Each published version, oldest first. The iteration rejects with a `LedgerError` if the history cannot be read. */
export async function* versions(
  options?: versionsCommand.VersionsOptions,
): AsyncGenerator<versionsCommand.Version, void> {
  const checked = optionsOrWarn<versionsCommand.VersionsOptions>(options, {
    ...revisionShape,
    ...tableShape,
    range: text,
  });
  yield* versionsCommand.versions(projectAt(checked), checked);
}

const task = z.union([z.string(), callback.unwrap()]);
const tasksSchema = z.record(
  z.string(),
  z.union([task, z.array(task)], "expected a command, a function or a list of those"),
);

/** A lint-staged configuration whose tasks never see the ledger or a file that a tool writes. */
export function lintStaged(
  tasks?: lintStagedCommand.LintStagedConfig,
  options?: lintStagedCommand.LintStagedOptions,
): lintStagedCommand.LintStagedConfig {
  checkArgument("tasks", tasks, tasksSchema.optional());
  const checked = optionsOrWarn<lintStagedCommand.LintStagedOptions>(options, { ...projectShape, gate: flag });
  return lintStagedCommand.lintStaged(tasks, checked);
}
