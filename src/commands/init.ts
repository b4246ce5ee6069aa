import { existsSync, readFileSync } from "node:fs";
import { join, posix, relative } from "node:path";
import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import { withLock } from "../core/lock.js";
import { packagePath } from "../core/package.js";
import { combineReports, gateReport, type Report, runGate } from "../core/report.js";
import { withChanges } from "../core/snapshot.js";
import { plural, rawText } from "../core/text.js";
import { workTree } from "../core/work-tree.js";
import { openRepository } from "../engine/git/repository.js";
import { installHooks } from "../engine/hooks/install.js";
import { judge } from "../engine/policy/judge.js";
import { findPolicy } from "../engine/policy/load.js";
import { POLICY_PATH } from "../engine/policy/policy.js";
import { requireFamilies } from "../intrinsics/catalog/names.js";
import { requireOwned } from "../intrinsics/catalog/shards.js";
import { openProject, type Project, type ProjectOptions } from "../project/open.js";
import { findRoot } from "../project/root.js";
import { planAssignment } from "./assign.js";
import { generate } from "./generate.js";

export interface InitOptions extends ProjectOptions {
  /** The shipped families to start from, or to add to a catalog that exists. */
  families?: readonly string[];
  /** Whether to install the hooks and the merge driver. Default: true. */
  hooks?: boolean;
}

const POLICY = `# Every key is optional but \`schema\`. The preset puts the catalog in catalog/, and takes main as published.
schema = 1
extends = "default"
`;

/** Starts a catalog that passes the main job, and installs the hooks. It replaces no file, so it can be run again. */
export function init(options: InitOptions = {}): Promise<Report> {
  return runGate("init", async () => {
    // Git's own root is no landmark here: in a monorepo, a new catalog belongs where the command is run.
    const found = findRoot(options.repoRoot);
    const repoRoot = options.repoRoot !== undefined || (await findPolicy(workTree(found))) ? found : process.cwd();
    await requireWorkTree(repoRoot);
    const project = await openProject({ ...options, repoRoot });
    const report = await withLock(project.root, () => startCatalog(project, options));
    if (report.outcome !== "pass" || options.hooks === false) return report;
    return combineReports([report, await installHooks({ ...options, repoRoot })]);
  });
}

async function requireWorkTree(repoRoot: string): Promise<void> {
  const repository = await openRepository({ repoRoot }).catch((error) => {
    if (!(error instanceof CannotCheck) || !error.message.endsWith("is not in a Git repository")) throw error;
    throw new CannotCheck({ ...error.fault, help: "run: git init" });
  });
  if (repository.workTree) return;
  throw new CannotCheck({ message: "a bare repository has no work tree", help: "run: intrinsic-ledger hooks install" });
}

async function startCatalog({ root, tree, policy }: Project, options: InitOptions): Promise<Report> {
  const isNew = !policy.generator && !(await tree.read(policy.ledger));
  if (!isNew && !options.families) {
    const unfinished = !policy.generator && (await tree.list(policy.outputs.directory)).length === 0;
    const kept = gateReport("init", `kept the catalog in ${policy.catalog.directory}/`);
    return unfinished && (await tree.read(posix.join(policy.catalog.directory, "overlay.toml")))
      ? combineReports([kept, await generate({ ...options, repoRoot: root })])
      : kept;
  }
  requireOwned(policy, "init --family");

  const hasShards = (await tree.list(posix.join(policy.catalog.directory, "overlay"))).length > 0;
  const changes = new Map<string, string | Uint8Array | null>();
  for (const [name, text] of await shippedFiles(options.families ?? (hasShards ? [] : undefined))) {
    const path = posix.join(policy.catalog.directory, name);
    if (!(await tree.read(path))) changes.set(path, withSchemaLine(text, root, path));
  }
  if (!policy.path && !options.preset)
    changes.set(POLICY_PATH, withSchemaLine(`#:schema policy.schema.json\n${POLICY}`, root, POLICY_PATH));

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
  const notes = rows.length > 0 ? ["next, commit these files and run: intrinsic-ledger check-intrinsics"] : [];
  return combineReports([gateReport("init", summary, { notes }), await generate({ ...options, repoRoot: root })]);
}

/** The inputs that the package ships for these families, by their paths in a catalog's folder. */
async function shippedFiles(families: readonly string[] | undefined): Promise<Map<string, string>> {
  const shipped = workTree(packagePath("catalog"));
  const known = (await shipped.list("overlay")).map((path) => ({ name: posix.basename(path, ".toml") }));
  const chosen = families ?? [starterFamily()];
  requireFamilies(chosen, known);
  const names = ["upstream.lock", "imported.json", "overlay.toml"];
  for (const family of chosen) {
    const shard = `overlay/${family}.toml`;
    // A shard that only lists exclusions has nothing to prove.
    const hasForms = readFileSync(packagePath("catalog", shard), "utf8").includes("[[form]]");
    names.push(shard, ...(hasForms ? [`evidence/${family}.json`] : []));
  }
  const files = new Map<string, string>();
  for (const name of names) {
    const bytes = await shipped.read(name);
    if (!bytes)
      throw new CannotCheck({ message: `the package lacks catalog/${name}`, help: "install intrinsic-ledger again" });
    files.set(name, rawText(bytes));
  }
  return files;
}

/** The package names it, since no code names a family. */
function starterFamily(): string {
  return JSON.parse(readFileSync(packagePath("package.json"), "utf8")).config.starterFamily;
}

/** Points an editor at the installed schema, or drops the line if the package lies outside the repository. */
function withSchemaLine(text: string, root: string, path: string): string {
  return text.replace(/^#:schema \S*?([\w.-]+)\r?\n/, (_, name) => {
    const schema = join(root, "node_modules/intrinsic-ledger/schemas", name);
    if (!existsSync(schema)) return "";
    return `#:schema ${relative(join(root, posix.dirname(path)), schema).replaceAll("\\", "/")}\n`;
  });
}
