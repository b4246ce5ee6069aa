import type { Audit } from "../../engine/history/audit.js";
import type { Visitor } from "../../engine/history/survey.js";
import { compareAbiIds } from "../../engine/ledger/abi-id.js";
import { involvedRows } from "../../engine/ledger/diff.js";
import { isHeld, type Row, tableOf } from "../../engine/ledger/model.js";
import { tablesOf } from "../../engine/ledger/row-index.js";
import type { IdUse } from "../../engine/report/timeline.js";

/** A commit gave an ID a name, or took it away. The row is a copy, since its own strings would keep its file in memory. */
type Turn = { path: string; row: Row } & Pick<IdUse, "since" | "until">;

/** Watches an audit, and then says what each ID has meant in each release. */
export class IdUses {
  private readonly turns: Turn[] = [];

  readonly visit: Visitor = ({ id }, before, after, { path }) => {
    const [olds, news] = involvedRows(before, after);
    const onlyIn = (these: readonly Row[], those: readonly Row[]): Row[] => {
      const others = new Set(those.map((row) => keyOf(row)));
      return structuredClone(these.filter((row) => !others.has(keyOf(row))));
    };
    for (const row of onlyIn(olds, news)) this.turns.push({ path, row, until: id });
    for (const row of onlyIn(news, olds)) this.turns.push({ path, row, since: id });
  };

  /** By ledger, and in each by ID. Tables have today's names. */
  of({ lines: [line], releases }: Audit): IdUse[] {
    return [...(line?.verdicts ?? [])].flatMap(([ledger, { tips }]) => {
      const [main, ...shipped] = tips.map(({ past }) => past);
      if (!main) return [];
      const tables = tablesOf(main.latest ?? []);
      const { uses, useOf } = register(ledger.path, (table) =>
        tables.has(table) ? table : (main.account.formerTables.get(table) ?? table),
      );
      for (const row of main.latest ?? []) useOf(row).today = row.status;
      for (const { row, since, until } of this.turns.filter(({ path }) => path === ledger.path)) {
        const use = useOf(row);
        Object.assign(use, { since: use.since ?? since, until });
      }
      for (const [n, { name }] of releases.entries()) {
        for (const row of shipped[n]?.account.rows ?? []) {
          const runs = useOf(row).releases;
          const run = runs.at(-1);
          if (run && (run[1] === releases[n - 1]?.name || run[1] === name)) run[1] = name;
          else runs.push([name, name]);
        }
      }
      const numbered = [...uses.values()].filter(({ abi_id }) => !isHeld({ abiId: abi_id }));
      return numbered.sort((a, b) => compareAbiIds(a.abi_id, b.abi_id));
    });
  }
}

function register(
  path: string,
  nameToday: (table: string) => string,
): { uses: Map<string, IdUse>; useOf(row: Row): IdUse } {
  const uses = new Map<string, IdUse>();
  // Most releases share most of their rows' objects.
  const known = new Map<Row, IdUse>();
  const enter = (met: Row): IdUse => {
    const row = { ...met, table: nameToday(met.table) };
    const { abiId: abi_id, written, catalogId: catalog_id } = row;
    const names = { ...tableOf(row), abi_id, ...(written && { written }), catalog_id };
    const use = uses.get(keyOf(row)) ?? { path, ...names, aliases: [], today: "gone", releases: [] };
    use.aliases = [...new Set([...use.aliases, ...row.aliases])];
    uses.set(keyOf(row), use);
    known.set(met, use);
    return use;
  };
  return { uses, useOf: (row) => known.get(row) ?? enter(row) };
}

function keyOf({ table, abiId, catalogId }: Row): string {
  return `${table} ${abiId} ${catalogId}`;
}
