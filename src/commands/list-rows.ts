import { CannotCheck } from "../core/errors.js";
import { underRule } from "../core/finding.js";
import { once } from "../core/memo.js";
import { gateReport, type Report } from "../core/report.js";
import { plural } from "../core/text.js";
import { syntaxOf } from "../engine/formats/index.js";
import { givenLines } from "../engine/history/drafts.js";
import { findJudge } from "../engine/history/pending.js";
import { snapshotAt } from "../engine/history/revision.js";
import { type Account, highestOf } from "../engine/ledger/account.js";
import { readablePart } from "../engine/ledger/format.js";
import { isHeld, isPromised, type Row, type Unguarded } from "../engine/ledger/model.js";
import { tablesOf } from "../engine/ledger/row-index.js";
import { judge } from "../engine/policy/judge.js";
import { type Policy, tableLedgers } from "../engine/policy/policy.js";
import type { OpenProject } from "../project/open.js";
import { describeUnguarded } from "./unguarded.js";

export interface ListedRow {
  path: string;
  line: number;
  table: string;
  /** In decimal. */
  abi_id: string;
  /** The ID as its file writes it, if that is in hex. */
  written?: string;
  catalog_id: string;
  aliases: readonly string[];
  status: Row["status"];
  fields: Row["fields"];
}

export interface RowsReport extends Report {
  /** In the order of their files. */
  rows: ListedRow[];
  /** By table: the ID after the highest that it has, or that any published commit gave out. */
  next: Record<string, string>;
  unguarded: Unguarded[];
}

/** The rows of a policy's tables in the work tree, or in a bare repository at `HEAD`. */
export async function listRows(project: OpenProject, policy: Policy): Promise<RowsReport> {
  const { snapshot } = await snapshotAt(await project.repository());
  const judging = await findJudge(project, "work tree", {});
  const found: Pick<RowsReport, "rows" | "next" | "unguarded" | "findings"> = {
    rows: [],
    next: {},
    unguarded: [],
    findings: [],
  };
  const linesOf = once(() => givenLines(project, judging));
  for (const file of tableLedgers(policy)) {
    const parsed = await syntaxOf(file).read(snapshot, file.path);
    found.findings.push(...judge(underRule("ledger/invalid", parsed?.faults ?? []), policy));
    const ledger = readablePart(parsed);
    if (!ledger) continue;
    for (const [n, row] of ledger.rows.entries()) {
      const { table, abiId: abi_id, written, catalogId: catalog_id, aliases, status, fields } = row;
      const place = { path: ledger.pathOf?.(n) ?? file.path, line: ledger.lineOf(n) };
      if (!isHeld(row)) found.rows.push({ ...place, table, abi_id, written, catalog_id, aliases, status, fields });
    }
    const given = (await linesOf())(file).map(({ account }) => account.facing(ledger.rows));
    found.next = { ...found.next, ...nextIds(ledger.rows, given) };
    found.unguarded.push(...(ledger.unguarded?.() ?? []));
  }
  const { findings, ...listed } = found;
  if (listed.rows.length + listed.unguarded.length + findings.length === 0) {
    const message = `${snapshot.label} has none of ${policy.ledgers.map(({ path }) => path).join(", ")}`;
    throw new CannotCheck({ message, help: "correct `path` in the policy, or name the file with --ledger FILE" });
  }
  const [checked, notes] = [{ entries: listed.rows.length }, describeUnguarded(listed.unguarded)];
  return { ...gateReport("list", plural(checked.entries, "row"), { checked, findings, notes }), ...listed };
}

function nextIds(rows: readonly Row[], given: readonly Account[]): Record<string, string> {
  const taken = tablesOf(
    [rows, ...given.map((account) => account.all())].flat().filter((row) => isPromised(row) && !isHeld(row)),
  );
  return Object.fromEntries(
    [...tablesOf(rows).keys()].flatMap((table) => {
      const highest = highestOf(taken.get(table) ?? []);
      return highest ? [[table, String(BigInt(highest.abiId) + 1n)]] : [];
    }),
  );
}
