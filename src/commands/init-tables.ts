import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import { groupBy } from "../core/group.js";
import { gateReport, type Report } from "../core/report.js";
import { listSome, plural } from "../core/text.js";
import { readRows } from "../engine/formats/index.js";
import { shortId } from "../engine/git/model.js";
import { mustResolve } from "../engine/git/repository.js";
import { runAudit } from "../engine/history/audit.js";
import { findBase } from "../engine/history/base.js";
import { isPromised, rowsOf, type Unguarded } from "../engine/ledger/model.js";
import { isAt } from "../engine/ledger/paths.js";
import { tablesOf } from "../engine/ledger/row-index.js";
import { policyWithLedgers, takesGenerators, unwrittenLedgers } from "../engine/policy/edit.js";
import { POLICY_PATH, type Policy, tableLedgers } from "../engine/policy/policy.js";
import type { LedgerEntry, PolicyFile } from "../engine/policy/schema.js";
import { type Adopted, withHabits } from "../engine/scan/adopt.js";
import { LACKING } from "../engine/scan/candidates.js";
import { releaseGlobs, unlistedDefaultBranch } from "../engine/scan/refs.js";
import { type OpenProject, type ProjectOptions, underPolicy } from "../project/open.js";
import { describeTableFiles, type TableOptions } from "../project/table-file.js";
import { type ScanOptions, scan } from "./scan.js";
import { describeUnguarded, unguardedIn } from "./unguarded.js";

export interface AdoptOptions extends ProjectOptions, TableOptions, Pick<ScanOptions, "onProgress"> {
  /** Whether to guard every file that `scan` recommends. */
  scan?: boolean;
}

export interface InitReport extends Report {
  /** With `ledger` or `scan`: what those files have that could hold an ID, and is not guarded. */
  unguarded?: Unguarded[];
}

/** What to add to a policy. */
export interface Adoption {
  ledgers: LedgerEntry[];
  generators: { inputs: string[]; outputs: string[] }[];
  /** What was left out, and why. */
  leftOut?: string[];
}

/** What `scan` recommends, and the generated files that it is sure of. Where the policy or a preset describes one, that stands. */
export async function scannedEntries(project: OpenProject, options: AdoptOptions): Promise<Adoption> {
  const { ledger, table, onProgress } = options;
  if (ledger !== undefined || table !== undefined)
    throw new CannotCheck({
      message: "--scan chooses the files, so it cannot be used with --ledger or --table",
      help: "leave one out",
    });
  const { candidates, generated, findings } = await scan(project, { onProgress });
  if (findings[0]) throw new CannotCheck(findings[0]);
  const checkout = await project.checkout();
  const recommended = candidates.flatMap(({ path, recommended }) => (recommended ? path : []));
  const leftOut = candidates
    .filter(({ recommended, why }) => !recommended && why.includes(LACKING))
    .map(({ path }) => `left out ${path}, since ${LACKING}`);
  const { files } = checkout.source;
  const unlisted = generated.filter(({ path, sure }) => sure && !files.mayBeOutput(path));
  const doubtful = generated.flatMap(({ path, sure }) => (sure || files.mayBeOutput(path) ? [] : path));
  if (doubtful.length > 0)
    leftOut.push(`left out ${listSome(doubtful, 5)}, since no input is sure; to block hand edits, add a [[generator]]`);
  const generators = [
    ...groupBy((await takesGenerators(checkout.tree)) ? unlisted : [], ({ inputs }) => `${inputs}`).values(),
  ].map((own) => ({
    inputs: own[0].inputs,
    outputs: own.map(({ path }) => path),
  }));
  if (recommended.length + generators.length + checkout.policy.generators.length === 0) {
    const likeliest =
      candidates.length > 0
        ? `; the likeliest are ${listSome(
            candidates.map(({ path }) => path),
            3,
          )}`
        : "";
    throw new CannotCheck({
      message: `scan recommends no file${likeliest}`,
      excerpt: leftOut,
      help: "name yours: intrinsic-ledger init --ledger FILE",
    });
  }
  const { ledgers } = checkout.policy;
  const listed = ledgers.filter(({ path }) => recommended.some((file) => isAt(file, path)));
  const others = recommended.filter((file) => !listed.some(({ path }) => isAt(file, path)));
  const unwritten = await unwrittenLedgers(checkout);
  const entries = [
    ...listed.map(({ path }) => unwritten.find((entry) => entry.path === path) ?? { path }),
    ...(others.length > 0 ? await describeTableFiles(project, { repoRoot: project.root, ledger: others }) : []),
  ];
  return { ledgers: entries, generators, leftOut };
}

/** Writes a policy for another project's files, or adds them to the policy that there is. */
export async function guardTableFiles(
  project: OpenProject,
  { ledgers: entries, generators, leftOut = [] }: Adoption,
  options: AdoptOptions,
): Promise<InitReport> {
  const { tree, policy } = await project.checkout();
  const isKnown = (entry: LedgerEntry): boolean => policy.ledgers.some(({ path }) => path === entry.path);
  const added = entries.filter((entry) => !policy.path || !isKnown(entry));
  const isChanged = added.length + generators.length > 0;
  const notes = isChanged ? await savePolicy(project, { ledgers: added, generators }, options) : [];
  if (added.some(isKnown) && !options.scan)
    notes.push(
      `this guess replaces what the preset ${policy.preset} knows of the file; to use the preset instead, delete ${POLICY_PATH}`,
    );

  const saved = (await underPolicy(project).checkout()).policy;
  const guarded: string[] = [];
  for (const file of tableLedgers(saved)) {
    const rows = rowsOf(await readRows(file, tree)).filter(isPromised);
    if (rows.length > 0)
      guarded.push(
        `guarded in ${file.path}: ${plural(rows.length, "row")} of ${listSome([...tablesOf(rows).keys()], 5)}`,
      );
  }
  const unguarded = await unguardedIn(tree, saved);
  const paths = (added.length > 0 ? added : entries)
    .map(({ path }) => path)
    .filter((path) => saved.ledgers.some((own) => own.path === path));
  const outputs = generators.length > 0 ? generators : isChanged ? [] : saved.generators;
  const all = [...new Set([...paths, ...outputs.flatMap((own) => own.outputs)])].join(", ");
  const summary = `${isChanged ? `${POLICY_PATH} now guards` : `kept ${POLICY_PATH}, which already guards`} ${all}`;
  const job = saved.generators.length > 0 ? "check-intrinsics" : "check-abi-history";
  const next = isChanged
    ? [`next, commit ${POLICY_PATH}; in CI, fetch the full history and run: intrinsic-ledger ${job}`]
    : [];
  return {
    ...gateReport("init", summary, {
      notes: [...leftOut, ...notes, ...guarded, ...describeUnguarded(unguarded), ...next],
    }),
    unguarded,
  };
}

const NO_COMMAND =
  "a hand edit to a generator's outputs is now blocked; to block a stale one too, give its [[generator]] the command, as `generate`";

/** Gives what it chose, as notes. */
async function savePolicy(
  project: OpenProject,
  { ledgers: added, generators }: Adoption,
  options: AdoptOptions,
): Promise<string[]> {
  const [repository, checkout] = [await project.repository(), await project.checkout()];
  const { history, note } = await historyKeys(project, checkout.policy);
  const start = options.start && (await mustResolve(repository, options.start));
  const { commit: tip, name } = await findBase(
    underPolicy(project, {
      extends: checkout.policy.preset,
      history: { published: history.published ?? [...checkout.policy.history.published] },
    }),
  );

  // A list takes the place of the preset's, so a policy that had none must now name those too.
  const implied = (await unwrittenLedgers(checkout)).filter((own) => !added.some(({ path }) => path === own.path));
  const wanted = [...implied, ...added.map((entry) => ({ ...entry, ...(start && { start }) }))];
  const all = await withHabits(repository, checkout.tree, wanted, tip);
  const adopted = all.filter(({ isEmpty }) => !isEmpty);
  if (all.some(({ isEmpty }) => isEmpty) && (!options.scan || adopted.length === 0)) {
    const excerpt = all.flatMap(({ notes, isEmpty }) => (isEmpty ? notes : []));
    throw new CannotCheck({
      message: "no table with stable IDs would be left in this file",
      excerpt,
      help: "to guard one all the same, name it with --table NAME",
    });
  }
  const releases = history.releases ?? [...checkout.policy.history.releases];
  const troubled = tip ? await withOldFaults(project, adopted, tip, releases) : [];
  const entries = adopted.map((own) => ({ ...own.entry, ...(troubled.includes(own) && { accepted_until: tip }) }));
  await applyChanges(
    project.root,
    new Map([[POLICY_PATH, await policyWithLedgers(checkout, entries, history, generators)]]),
  );
  const past = `the faults up to ${shortId(tip ?? "")} are accepted, and their IDs stay taken; to see them, run: intrinsic-ledger audit --ledger FILE`;
  const head = await repository.resolve("HEAD");
  const ahead = head && tip ? await repository.count({ include: [head], exclude: [tip] }) : 0;
  const unpublished = `${name} lacks ${plural(ahead, "commit")} of this branch, whose faults are not accepted`;
  return [
    ...all.flatMap(({ notes }) => notes),
    ...(troubled.length > 0 ? [past] : []),
    ...(ahead > 0 ? [unpublished] : []),
    ...(entries.length > 0 ? note : []),
    ...(generators.length > 0 ? [NO_COMMAND] : []),
  ];
}

/** The keys under `[history]` that a new policy needs, and what to say of its releases. */
async function historyKeys(
  project: OpenProject,
  policy: Policy,
): Promise<{ history: NonNullable<PolicyFile["history"]>; note: string[] }> {
  const repository = await project.repository();
  const branch = policy.path ? undefined : await unlistedDefaultBranch(repository, policy.history.published);
  const history = branch ? { published: [`upstream/${branch}`, `origin/${branch}`, branch] } : {};
  const refs = await repository.refNames();
  if (policy.history.releases.length > 0) return { history, note: [] };
  const found = policy.path ? [] : releaseGlobs(refs);
  if (found.length === 0)
    return {
      history,
      note: [
        "no tag counts as a release, so an ID that only a tag has is not guarded; to change that, set `releases` under [history]",
      ],
    };
  const releases = found.map(({ glob }) => glob);
  const tags = plural(
    found.reduce((sum, { count }) => sum + count, 0),
    "tag",
  );
  return {
    history: { ...history, releases },
    note: [`the IDs of releases are guarded too: ${releases.join(", ")} (${tags})`],
  };
}

/** The ledgers whose past an audit would fail. One with a long history is taken to be among them, unread. */
async function withOldFaults(
  project: OpenProject,
  adopted: readonly Adopted[],
  tip: string,
  releases: string[],
): Promise<Adopted[]> {
  const ledger = adopted.flatMap(({ entry, isShort }) => (isShort ? entry : []));
  const { problems } =
    ledger.length > 0
      ? await runAudit(underPolicy(project, { ledger, history: { releases } }), { range: tip })
      : { problems: [] };
  const homes = problems.map(({ path = "" }) => adopted.find(({ entry }) => isAt(path, entry.path)));
  // A fault under a former path may be any ledger's.
  return adopted.filter((own) => !own.isShort || homes.includes(own) || homes.includes(undefined));
}
