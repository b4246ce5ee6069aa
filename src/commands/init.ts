import { posix } from "node:path";
import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import { withLock } from "../core/lock.js";
import { combineReports, gateReport, type Report, runGate } from "../core/report.js";
import { withChanges } from "../core/snapshot.js";
import { plural } from "../core/text.js";
import { NotARepository } from "../engine/git/native/locate.js";
import { installHooks } from "../engine/hooks/install.js";
import { existsIn } from "../engine/ledger/paths.js";
import type { Checkout } from "../engine/outputs/project.js";
import { judge } from "../engine/policy/judge.js";
import { hasOnlyTables, POLICY_PATH } from "../engine/policy/policy.js";
import { unlistedDefaultBranch } from "../engine/scan/refs.js";
import { planAssignment } from "../intrinsics/catalog/assignment.js";
import { shippedFiles, withSchemaLine } from "../intrinsics/catalog/shipped.js";
import { planArrivals } from "../intrinsics/sources/shards/update/arrivals.js";
import { type OpenProject, underPolicy } from "../project/open.js";
import { catalogState } from "../project/sources.js";
import { describeTableFiles } from "../project/table-file.js";
import { generate } from "./generate.js";
import { type AdoptOptions, guardTableFiles, type InitReport, scannedEntries } from "./init-tables.js";

export interface InitOptions extends AdoptOptions {
  /** The shipped families to start from, or to add to a catalog that exists. */
  families?: readonly string[];
  /** Whether to install the hooks and the merge driver. Default: true. */
  hooks?: boolean;
}

const POLICY = `#:schema policy.schema.json
# Every key is optional but \`schema\`. The preset puts the catalog in catalog/, and takes main as published.
schema = 1
extends = "default"
`;

/** Starts a catalog that passes the main job, and installs the hooks. It replaces no file, so it can be run again. */
export function init(project: OpenProject, options: InitOptions = {}): Promise<InitReport> {
  return runGate("init", async () => {
    await requireWorkTree(project);
    const adoption = options.scan
      ? await scannedEntries(project, options)
      : { ledgers: await describeTableFiles(project, options), generators: [] };
    const isAdopting = options.scan || adoption.ledgers.length > 0;
    if (isAdopting && options.families)
      throw new CannotCheck({ message: "--ledger and --scan cannot be used with --family", help: "leave one out" });
    const report = await withLock(project.root, () =>
      isAdopting ? guardTableFiles(project, adoption, options) : startCatalog(project, options),
    );
    if (report.outcome !== "pass" || options.hooks === false) return report;
    const hooks = await installHooks(isAdopting ? underPolicy(project) : project, { repoRoot: project.root });
    return { ...report, ...combineReports([report, hooks]) };
  });
}

async function requireWorkTree(project: OpenProject): Promise<void> {
  const repository = await project.repository().catch((error) => {
    if (!(error instanceof NotARepository)) throw error;
    throw new CannotCheck({ ...error.fault, help: "run: git init" });
  });
  if (repository.workTree) return;
  throw new CannotCheck({ message: "a bare repository has no work tree", help: "run: intrinsic-ledger hooks install" });
}

async function startCatalog(project: OpenProject, options: InitOptions): Promise<Report> {
  const checkout = await project.checkout();
  const { root, tree, policy, source } = checkout;
  const state = await catalogState(checkout);
  const isNew = state === "absent";
  if (!isNew && !options.families) {
    const kept = gateReport("init", await whatIsKept(checkout));
    return state === "unwritten" ? combineReports([kept, await generate(project)]) : kept;
  }
  source.requireShards("init --family");

  const hasShards = (await tree.list(posix.join(policy.catalog.directory, "overlay"))).length > 0;
  const changes = new Map<string, string>();
  for (const [name, text] of await shippedFiles(options.families ?? (hasShards ? [] : undefined))) {
    const path = posix.join(policy.catalog.directory, name);
    if (!(await tree.read(path))) changes.set(path, withSchemaLine(text, root, path));
  }
  // Code hosts then fold the outputs in a diff.
  const attributes = posix.join(policy.catalog.directory, ".gitattributes");
  const outputs = posix.relative(policy.catalog.directory, policy.outputs.directory);
  if (isNew && !outputs.startsWith("..") && !(await tree.read(attributes)))
    changes.set(attributes, `/${outputs.replace(/[\s*?[\\]/g, "?")}/** linguist-generated\n`);
  const { changes: fitted, notes } = await planArrivals(tree, policy, changes, options.families ?? []);
  for (const [path, text] of fitted) changes.set(path, text);
  if (!policy.path && !options.preset) {
    const branch = await unlistedDefaultBranch(await project.repository(), policy.history.published);
    changes.set(POLICY_PATH, withSchemaLine(branch ? policyPublishing(branch) : POLICY, root, POLICY_PATH));
    if (branch) notes.push(`${POLICY_PATH} takes ${branch} as the published branch; if another is, name it there`);
  }

  const { rows, problems, changes: ledger } = await planAssignment(withChanges(tree, changes), policy);
  if (problems.length > 0) return gateReport("init", "wrote nothing", { findings: judge(problems, policy) });
  if (isNew && rows.length === 0) {
    throw new CannotCheck({
      message: "these shards have no entries, and a ledger cannot be empty",
      help: "also name a family that has some, with --family",
    });
  }
  // The ledger goes last: until it is there, a second run takes the catalog for unfinished.
  await applyChanges(root, new Map([...changes, ...ledger]));
  const summary = `wrote ${plural(changes.size + ledger.size, "file")}, with ${plural(rows.length, "new entry")}`;
  if (rows.length > 0) notes.push("next, commit these files and run: intrinsic-ledger check-intrinsics");
  return combineReports([gateReport("init", summary, { notes }), await generate(project)]);
}

async function whatIsKept({ tree, policy }: Checkout): Promise<string> {
  if (policy.generators.length > 0) return `kept ${policy.path}`;
  if (!hasOnlyTables(policy)) return `kept the catalog in ${policy.catalog.directory}/`;
  // A preset may list files that this repository does not have.
  const present: string[] = [];
  for (const { path } of policy.ledgers) if (await existsIn(tree, path)) present.push(path);
  const guarded = (present.length > 0 ? present : policy.ledgers.map(({ path }) => path)).join(", ");
  return policy.path
    ? `kept ${policy.path}, which already guards ${guarded}`
    : `the preset ${policy.preset} already guards ${guarded}, so there is no policy to save`;
}

function policyPublishing(branch: string): string {
  const names = [`upstream/${branch}`, `origin/${branch}`, branch].map((name) => JSON.stringify(name));
  return `${POLICY.replace(", and takes main as published", "")}\n[history]\npublished = [${names.join(", ")}]\n`;
}
