import type { Problem } from "../../core/finding.js";
import { plural } from "../../core/text.js";
import type { Ledger } from "../ledger/model.js";
import { type TableRow, tablesOf } from "../ledger/table.js";
import { compareTables, findRenamedTables } from "../ledger/table-changes.js";
import { tablesGone } from "../ledger/table-names.js";
import { describeTableRow, summaryOf } from "../policy/rules/table/step.js";
import { bytesAt, parseVersion } from "./descriptions.js";
import type { Landing } from "./landing.js";
import type { TrackedLedger, Version } from "./version.js";

// Where the policy allows `removal`, only the file's own history keeps a removed ID taken. These removals leave none.

/** The problem for rows whose IDs would be free again. */
export function forgottenRows(path: string, rows: readonly TableRow[], why: string, help: string): Problem[] {
  const [first, ...more] = rows;
  if (!first) return [];
  const before = summaryOf(rows.map(({ catalogId, abiId }) => `${catalogId} = ${abiId}`));
  const others = more.length > 0 ? ` and ${plural(more.length, "other row")}` : "";
  return [
    {
      rule: "ledger/entry-removed",
      path,
      table: first.table,
      abi_id: first.abiId,
      catalog_id: first.catalogId,
      facts: [first.table, before, "forgotten"],
      values: { before, after: "forgotten" },
      message: `${describeTableRow(first)}${others} would be forgotten, since ${why}`,
      help,
    },
  ];
}

/** The rows of one version of a file that another lacks. */
export function removedBetween(before: Ledger | undefined, after: Ledger | undefined): TableRow[] {
  return compareTables(before?.rows ?? [], after?.rows ?? []).removed;
}

/** The tables that leave one guarded file for another. */
export async function emigratedTables({ end, earlier: [base], ledgers }: Landing): Promise<Problem[]> {
  const files = ledgers.filter(({ spec }) => spec);
  if (!base || files.length < 2) return [];
  const problems: Problem[] = [];
  for (const ledger of files) {
    if (!ledger.spec?.removal || base.find(ledger).file?.id === end.find(ledger).file?.id) continue;
    const [before, after] = [await rowsIn(base, ledger), await rowsIn(end, ledger)];
    if (!before || !after) continue;
    const gone = tablesGone(before, after);
    for (const other of gone.size > 0 ? files.filter((file) => file !== ledger) : []) {
      const theirs = tablesOf((await rowsIn(end, other))?.rows ?? []);
      const renamed = findRenamedTables(gone, theirs);
      const why = `history does not follow a table into ${end.find(other).path}`;
      for (const [table, rows] of gone) {
        if (theirs.has(table) || renamed.has(table))
          problems.push(...forgottenRows(end.find(ledger).path, rows, why, EMIGRATION_HELP));
      }
    }
  }
  return problems;
}

const EMIGRATION_HELP =
  "leave the table in its file; or keep every ID, give each removed one a placeholder, and land this finding's waiver first";

export async function rowsIn(version: Version, ledger: TrackedLedger): Promise<Ledger | undefined> {
  const file = await bytesAt(version.snapshot, version.find(ledger).path);
  return file && parseVersion(ledger, file).ledger;
}
