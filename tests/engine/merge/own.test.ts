import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { deleteRow, retireRow } from "../../../src/engine/formats/abi-toml/edit.js";
import { storedLedger } from "../../../src/engine/formats/index.js";
import { mergeLedger } from "../../../src/engine/merge/index.js";
import { append, outline, PATH, version } from "../../support/ledger-text.js";

function merge(base: string | undefined, ours: string, theirs: string, published?: string, replay = false) {
  const stored = (text?: string) => text && storedLedger({ path: PATH }, Buffer.from(text));
  const versions = { base: stored(base), ours: stored(ours), theirs: stored(theirs) };
  const { merged, conflict } = mergeLedger(versions, { published: stored(published), replay });
  return { text: merged?.text, conflicts: conflict && [conflict] };
}

const base = append(undefined, "add", "mul");
const main = append(base, "div", "rem");

describe.each([
  ["into main", (branch: string, trunk = main, from = base) => merge(from, trunk, branch, trunk)],
  ["into the branch", (branch: string, trunk = main, from = base) => merge(from, branch, trunk, trunk)],
])("a merge %s", (_, land) => {
  test("keeps the published bytes, and moves the drafts after them in order", () => {
    const { text } = land(append(base, "sin", "cos", "tan"));
    expect(text).toBe(append(main, "sin", "cos", "tan"));
  });

  test("makes one row of an operation that both sides added", () => {
    expect(outline(land(append(base, "sin", "div", "cos")).text)).toBe("1:add 2:mul 3:div 4:rem 5:sin 6:cos");
  });

  test("keeps a retirement from either side", () => {
    const { text } = land(retireRow(append(base, "sin"), "i0001"), retireRow(main, "i0002"));
    expect(outline(text)).toBe("1:add† 2:mul† 3:div 4:rem 5:sin");
  });

  test("carries a draft's comment with it", () => {
    const branch = append(`${base}\n# Approximate.\n`, "sin").replace('"i0003"', "'i0003' # was free");
    expect(land(branch).text).toBe(append(`${main}\n# Approximate.\n`, "sin").replace('"i0005"', "'i0005' # was free"));
  });

  test("keeps a BOM and CRLF, and needs no final newline", () => {
    const saved = (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    const { text } = land(append(base, "sin"), saved(main).trimEnd(), saved(base));
    expect(text).toBe(saved(append(main, "sin")));
  });

  test("does not double a closing comment", () => {
    const closed = `${base}\n# New rows go here.\n`;
    const { text } = land(append(closed, "sin"), append(closed, "div"), closed);
    expect(text).toBe(append(closed, "div", "sin"));
  });

  test("counts past i9999", () => {
    const high = base.replace("i0002", "i9998");
    expect(outline(land(append(high, "sin"), append(high, "div"), high).text)).toBe(
      "1:add 9998:mul 9999:div 10000:sin",
    );
  });

  test.each([
    [
      "another signature for one operation",
      append(base, "div").replace(/"u32" }\n$/, '"f32" }\n'),
      "added on both sides, with different content",
    ],
    ["one name for two operations", append(base, "div").replace("test.div", "test.other"), "would share its name"],
    ["a published row removed", deleteRow(append(base, "sin"), "i0002"), "one side removed it"],
    ["a published row changed", append(base, "sin").replace('"u32"', '"u64"'), "another name or signature"],
  ])("leaves a conflict for %s", (_, branch, why) => {
    expect(land(branch).conflicts).toMatchObject([{ message: expect.stringContaining(why) }]);
  });
});

test.each([
  ["no published ledger", undefined],
  ["a published ledger that has neither side's rows", base],
])("with %s, colliding IDs are a conflict", (_, published) => {
  const { conflicts } = merge(base, main, append(base, "sin"), published);
  expect(conflicts).toMatchObject([{ abi_id: "i0003", help: expect.stringContaining("--base-ref") }]);
});

test("with no published ledger, what does not collide still merges", () => {
  expect(outline(merge(base, retireRow(base, "i0001"), main).text)).toBe("1:add† 2:mul 3:div 4:rem");
});

test("a stale published ref does not move the rows of the side that continues it", () => {
  const { text } = merge(base, append(base, "sin", "cos"), main, append(base, "div"));
  expect(outline(text)).toBe("1:add 2:mul 3:div 4:rem 5:sin 6:cos");
});

test("a later step of a rebase follows the earlier step's renumbering", () => {
  const first = append(base, "sin");
  const { text } = merge(first, append(main, "sin"), append(first, "cos"), main, true);
  expect(text).toBe(append(main, "sin", "cos"));
});

test("a backport brings its own row, under its published ID, and no other", () => {
  const { text } = merge(retireRow(append(base, "div"), "i0001"), base, retireRow(main, "i0001"), main, true);
  expect(outline(text)).toBe("1:add 2:mul 4:rem");
});

test("in random histories no published ID moves, no published byte changes and no row is lost", () => {
  const step = fc.record({
    action: fc.constantFrom("add", "add", "add", "share", "retire", "drop", "pull", "rebase", "land"),
    branch: fc.nat(2),
    pick: fc.nat(50),
  });
  const rowsOf = (text: string) => version(text).ledger.rows;
  let renumbered = 0;
  fc.assert(
    fc.property(fc.array(step, { minLength: 15, maxLength: 50 }), (steps) => {
      let trunk = base;
      let count = 0;
      const branches = [0, 1, 2].map(() => ({ fork: base, commits: [base] }));
      const checked = (from: string, ours: string, theirs: string, replay: boolean) => {
        const { text, conflicts } = merge(from, ours, theirs, trunk, replay);
        expect(conflicts).toBeUndefined();
        const [before, left, right, rows] = [from, ours, theirs, text as string].map(rowsOf);
        const has = (list: typeof rows, key: string) => list?.some((row) => row.operationKey === key);
        const due = [...(left ?? []), ...(right ?? [])].filter(
          ({ operationKey: key }) =>
            has(rowsOf(trunk), key) || !has(before, key) || (has(left, key) && has(right, key)),
        );
        expect(new Set(rows?.map((row) => row.operationKey))).toEqual(new Set(due.map((row) => row.operationKey)));
        const retired = (list: typeof rows) =>
          new Set(list?.filter((row) => row.status === "tombstone").map((row) => row.operationKey));
        expect(retired(rows)).toEqual(retired(due));
        const ids = rows?.map((row) => row.abiId) ?? [];
        expect(ids).toEqual([...new Set(ids)].sort());
        const active = (ledger = "") => ledger.replaceAll("tombstone", "active");
        expect(active(text).startsWith(active(trunk))).toBe(true);
        renumbered += due.filter(
          (row) => !rows?.some((now) => now.abiId === row.abiId && now.catalogId === row.catalogId),
        ).length;
        return text as string;
      };
      for (const { action, branch: index, pick } of steps) {
        const branch = branches[index] as (typeof branches)[number];
        const tip = branch.commits.at(-1) as string;
        const rows = rowsOf(tip);
        const inherited = rowsOf(branch.fork).length;
        const draft = rows.slice(inherited).filter((row) => row.catalogId.startsWith("own"))[pick % 3];
        if (action === "add") branch.commits.push(append(tip, `own${count++}`));
        else if (action === "share" && !tip.includes(`"shared${pick % 4}"`))
          branch.commits.push(append(tip, `shared${pick % 4}`));
        else if (action === "retire") branch.commits.push(retireRow(tip, rows[pick % inherited]?.abiId as string));
        else if (action === "drop" && draft) branch.commits.push(deleteRow(tip, draft.abiId));
        else if (action === "pull")
          Object.assign(branch, { commits: [trunk, checked(branch.fork, tip, trunk, false)], fork: trunk });
        else if (action === "rebase") {
          const commits = [trunk];
          for (const [n, commit] of branch.commits.slice(1).entries()) {
            commits.push(checked(branch.commits[n] as string, commits.at(-1) as string, commit, true));
          }
          Object.assign(branch, { commits, fork: trunk });
        } else if (action === "land") {
          trunk = checked(branch.fork, trunk, tip, false);
          Object.assign(branch, { commits: [trunk], fork: trunk });
        }
      }
    }),
    { seed: 4, numRuns: 150 },
  );
  expect(renumbered).toBeGreaterThan(100);
});
