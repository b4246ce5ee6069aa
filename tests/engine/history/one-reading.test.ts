import { describe, expect, test } from "vitest";
import { auditHistory, defineRule, diff, logId } from "../../../src/index.js";
import { compareLedgers, parseLedger } from "../../../src/ledger.js";
import { POLICY } from "../../support/paths.js";
import { enumOf, HEADER, header, policy, ROWS, Team, verdicts } from "../../support/team.js";

test.each(["check", "check-intrinsics"])("%s judges the tables in the work tree", (command) => {
  const team = Team.publish(header("PING, PONG"));
  expect(team.write(header("PING, PONG, DATA")).json(command)).toMatchObject({ status: 0, findings: [] });
  const report = team.write(header("DATA, PING, PONG")).json(command);
  expect([report.status, ...new Set(report.findings.map(({ rule }) => rule))]).toEqual([1, "ledger/renumbered"]);
});

describe("a file with no table in it", () => {
  const bare = { [HEADER]: "#pragma once\nvoid send(int kind);\n" };
  async function auditOf(first: Record<string, string>, ...later: Record<string, string>[]) {
    const team = Team.publish({ ...first, [POLICY]: null });
    for (const files of later) team.commit(files);
    return verdicts(await team.audit({ ledger: HEADER }));
  }

  test("is no fault before its first table", async () => {
    expect(await auditOf(bare, header(ROWS))).toEqual([]);
  });

  test("is one after it", async () => {
    expect(await auditOf(header(ROWS), bare, header(ROWS))).toEqual([expect.stringMatching(/^error ledger\//)]);
  });
});

describe("a published row whose value cannot be worked out", () => {
  const WIDE = "WIDE = sizeof(long) * 100";
  function guarded() {
    const team = Team.publish({ ...header(`PING = 1, PONG = 2, ${WIDE}`), [POLICY]: null }).served();
    expect(team.cli("init", "--ledger", HEADER).status).toBe(0);
    expect(team.refusalsOfCommit()).toEqual([]);
    expect(team.refusalsOfPush()).toEqual([]);
    return team;
  }

  test("blocks neither the policy nor a new row, and hides no renumbering", async () => {
    const team = guarded();
    expect(team.refusalsOfCommit(header(`PING = 1, PONG = 2, ${WIDE}, DATA = 3`))).toEqual([]);
    expect(team.refusalsOfPush()).toEqual([]);
    expect(team.refusalsOfCommit(header(`PING = 7, PONG = 2, ${WIDE}, DATA = 3`))).toEqual(["ledger/renumbered"]);
  });

  test.each([
    ["its text changes", "PING = 1, PONG = 2, WIDE = sizeof(int) * 100"],
    ["it gets a plain value", "PING = 1, PONG = 2, WIDE = 7"],
    ["it is removed", "PING = 1, PONG = 2"],
  ])("blocks a change in which %s", async (_, rows) => {
    expect((await guarded().write(header(rows)).check()).outcome).not.toBe("pass");
  });

  test("does not block a new row just above it", async () => {
    expect(await guarded().verdictsOn(header(`PING = 1, PONG = 2, DATA = 3, ${WIDE}`))).toEqual([]);
  });

  test("holds the places of the rows that count on from it", async () => {
    const team = Team.publish(header(`PING = 1, ${WIDE}, WIDER, WIDEST`)).on("work", "main");
    const outcomeOf = async (rows: string) => (await team.write(header(rows)).check()).outcome;
    expect(await outcomeOf(`PING = 1, ${WIDE}, WIDER, WIDEST, PONG = 2`)).toBe("pass");
    expect(await outcomeOf(`PING = 1, ${WIDE}, WIDEST, WIDER`)).not.toBe("pass");
    expect(await outcomeOf(`PING = 1, ${WIDE}, WEDGE, WIDER, WIDEST`)).not.toBe("pass");
    expect(await outcomeOf(`PING = 1, ${WIDE}, WEDGE = 5, WIDER, WIDEST`)).not.toBe("pass");
  });
});

describe("a file whose two tables have the same numbers", () => {
  const both = (messages: string, flags: string) => enumOf(messages) + enumOf(flags, "Flag");
  const BEFORE = both("PING, PONG, DATA", "URGENT, SIGNED");
  const spelt = (row) => `${row.table} ${row.abiId} ${row.catalogId}`;
  const parsed = (text: string) => parseLedger(text, { path: HEADER, table: { format: "enum" } });

  function changedTo(text: string) {
    const team = Team.publish({ [HEADER]: BEFORE }).on("work", "main");
    team.commit({ [HEADER]: text });
    return team;
  }

  test("shows a team's own rule the new row of either, in every gate", async () => {
    const rule = defineRule({
      id: "team/no-temporary",
      severity: "error",
      summary: "A new name starts with TMP.",
      why: "It would stay for ever.",
      fix: "Choose a lasting name.",
      check: ({ change, at }) =>
        change.added
          .filter(({ catalogId }) => catalogId.startsWith("TMP"))
          .map((row) => ({ ...at(row), message: "it is temporary", help: "choose a lasting name" })),
    });
    const team = changedTo(both("PING, PONG, DATA, QUIT", "URGENT, SIGNED, TMP_FLAG"));
    const rules = [rule];
    for (const report of [await team.check({ rules }), await auditHistory({ repoRoot: team.root, rules })]) {
      expect(report.findings).toMatchObject([{ rule: rule.id, table: "Flag", abi_id: "2", line: 10 }]);
    }
  });

  test("has one new row for diff, log and compareLedgers", async () => {
    const after = both("PING, PONG, DATA", "URGENT, SIGNED, SEALED");
    const team = changedTo(after);
    const repoRoot = team.root;
    expect(await team.verdictsOn()).toEqual([]);
    expect((await diff({ repoRoot, from: "main" })).changes).toMatchObject([
      { kind: "added", table: "Flag", abi_id: "2", breaking: false },
    ]);
    expect((await logId({ repoRoot, id: "SEALED" })).events).toMatchObject([{ event: "added", table: "Flag" }]);
    const { added, ...others } = compareLedgers(parsed(BEFORE), parsed(after));
    expect([added.map(spelt), Object.values(others).flat()]).toEqual([["Flag 2 SEALED"], []]);
  });

  test.each([
    ["ledger/renamed", both("PING, PONG, DATA", "URGENT, SEALED")],
    ["ledger/renumbered", both("PING, PONG, DATA", "URGENT, SIGNED = 5")],
    ["ledger/entry-removed", both("PING, PONG, DATA", "URGENT")],
  ])("is told of by diff as breaking where the gate says %s", async (rule, text) => {
    const team = changedTo(text);
    expect((await team.check()).findings).toMatchObject([{ rule, table: "Flag" }]);
    const { changes } = await diff({ repoRoot: team.root, from: "main" });
    expect(changes).toMatchObject([{ rule, table: "Flag", breaking: true }]);
    const { events } = await logId({ repoRoot: team.root, id: "SIGNED" });
    expect(events.map(({ table }) => table)).toEqual(["Flag", "Flag"]);
    const { added, removed, changed } = compareLedgers(parsed(BEFORE), parsed(text));
    expect([...added, ...removed, ...changed.map(({ before }) => before)].map(spelt)).toEqual(["Flag 1 SIGNED"]);
  });

  test("loses no row to a table's new name, for any of them", async () => {
    const after = BEFORE.replace("Flag", "Option");
    const team = changedTo(after);
    expect(await team.verdictsOn()).toEqual([]);
    expect((await diff({ repoRoot: team.root, from: "main" })).changes.filter(({ breaking }) => breaking)).toEqual([]);
    const { events } = await logId({ repoRoot: team.root, id: "SIGNED" });
    expect(events.filter(({ event }) => event !== "changed")).toMatchObject([{ event: "added" }]);
    expect(compareLedgers(parsed(BEFORE), parsed(after))).toMatchObject({ added: [], removed: [] });
  });
});

test("diff shows a row that a new policy takes out of the guard, as the gate does", async () => {
  const team = Team.publish().on("work", "main");
  team.commit(policy('ignore = ["PONG"]'));
  expect((await diff({ repoRoot: team.root, from: "main" })).changes).toMatchObject([
    { catalog_id: "PONG", rule: "ledger/unguarded", breaking: true },
  ]);
});
