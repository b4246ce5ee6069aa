import { cached } from "../core/cache.js";
import { CannotCheck } from "../core/errors.js";
import { didYouMean } from "../core/near.js";
import type { Snapshot } from "../core/snapshot.js";
import { listSome } from "../core/text.js";
import { readRows, syntaxOf } from "../engine/formats/index.js";
import { detectTables } from "../engine/formats/tables/detect.js";
import { anyGlob } from "../engine/formats/tables/selectors.js";
import type { HistoryProject } from "../engine/history/context.js";
import { lineScanner } from "../engine/history/line.js";
import { conductOf } from "../engine/ledger/conduct.js";
import { readablePart } from "../engine/ledger/format.js";
import { type Ledger, rowsOf } from "../engine/ledger/model.js";
import { filesAt, isAt } from "../engine/ledger/paths.js";
import { tablesOf } from "../engine/ledger/row-index.js";
import type { LedgerFile } from "../engine/ledger/table.js";
import { POLICY_PATH } from "../engine/policy/policy.js";
import type { LedgerEntry } from "../engine/policy/schema.js";
import { ledgerFileOf } from "../engine/policy/table-spec.js";
import { countersIn, spread } from "../engine/scan/growth.js";

/** The `[[ledger]]` for each path, from the files in its snapshot and from their history. `wanted` chooses among the tables. */
export async function guessLedgers(
  project: HistoryProject,
  paths: ReadonlyMap<string, Snapshot>,
  wanted: readonly string[] = [],
): Promise<LedgerEntry[]> {
  const entries: LedgerEntry[] = [];
  const found = new Set<string>();
  for (const [path, files] of paths) {
    const described = await describe(path, files, wanted);
    const whole = ledgerFileOf(described);
    if (conductOf(whole).hasEntries) {
      entries.push(described);
      continue;
    }
    const names = await tablesIn(whole, files);
    // A table may go by a longer name, which the reader gives only if it is asked for.
    const asked =
      wanted.length > 0 ? await readRows(ledgerFileOf({ ...described, tables: [...wanted] }), files) : undefined;
    for (const name of [...names, ...tablesOf(asked?.rows ?? []).keys()]) found.add(name);
    const own = wanted.filter((glob) => asked?.rows.some(({ table }) => anyGlob([glob])(table)));
    const entry = own.length > 0 ? { ...described, tables: own } : described;
    const counters = await countersByHistory(project, ledgerFileOf(entry));
    entries.push(counters.length > 0 ? { ...entry, counters } : entry);
  }
  const missing = wanted.find((glob) => ![...found].some(anyGlob([glob])));
  if (missing === undefined) return entries;
  throw new CannotCheck({
    path: paths.size === 1 ? entries[0]?.path : undefined,
    message: `there is no table named ${missing}`,
    help: didYouMean(missing, found, `the tables are: ${listSome([...found], 40)}`),
  });
}

/** The files of a glob are taken to be alike, so the first that has a table speaks for all. */
async function describe(path: string, files: Snapshot, wanted: readonly string[]): Promise<LedgerEntry> {
  let refusal: unknown;
  for (const file of await filesAt(files, path)) {
    const bytes = (await files.read(file)) ?? new Uint8Array();
    // A ledger in our own format needs no more than its path.
    if (file === path && Buffer.from(bytes).includes("intrinsic_abi") && syntaxOf({}).parse(bytes, path).ledger)
      return { path };
    try {
      return detectTables(bytes, file, wanted, path);
    } catch (error) {
      refusal ??= error;
    }
  }
  throw refusal;
}

/** It throws for files that a gate could not guard, so that no such policy is written. */
async function tablesIn(file: LedgerFile, files: Snapshot): Promise<string[]> {
  const parsed = await syntaxOf(file).read(files, file.path);
  const { rows = [] } = readablePart(parsed) ?? {};
  if (rows.length > 0) return [...tablesOf(rows).keys()];
  const [fault] = parsed?.isEmpty ? [] : (parsed?.faults ?? []);
  const excerpt = parsed?.ledger?.unguarded?.().map(({ names, why }) => `${listSome(names, 5)}: ${why}`);
  const help = "if its IDs are written in a way of its own, describe a row in the policy with a pattern, as `row`";
  throw new CannotCheck(fault ?? { path: file.path, message: "found no table of IDs in the file", excerpt, help });
}

async function countersByHistory(project: HistoryProject, file: LedgerFile): Promise<string[]> {
  const [repository, cache] = [await project.repository(), await project.cache()];
  const head = await repository.resolve("HEAD");
  if (!head) return [];
  // The audit that follows watches the same two paths, and so finds this scan in the cache.
  const [policy, path] = [repository.prefix + POLICY_PATH, repository.prefix + file.path];
  const changesTo = await lineScanner(repository.at(""), cache, head, [policy, path]);
  const commits = (await changesTo([policy, path])).filter(({ edits }) => edits.some(([name]) => isAt(name, path)));
  const sample = commits.length < 3 ? [] : spread(commits).map(({ id }) => id);
  return cached(cache, { subject: `counters in ${file.path}`, inputs: [file.spec, sample] }, async () => {
    const versions: (Ledger | undefined)[] = [];
    for (const id of sample) versions.push(await readRows(file, repository.snapshot(id), versions.at(-1)));
    return countersIn(versions.map(rowsOf));
  });
}
