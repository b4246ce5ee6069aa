import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Report } from "../../../src/core/report.js";
import { openRepository } from "../../../src/engine/git/repository.js";
import { abiNumber, nextAbiNumber } from "../../../src/engine/ledger/abi-id.js";
import type { Row } from "../../../src/engine/ledger/model.js";
import { add, BACKENDS, mul, retired, Story } from "../../support/history.js";
import { ledgerText, row } from "../../support/ledger.js";
import { LEDGER } from "../../support/paths.js";
import { ancestors, audit, checkBranch, mergeBases, type Node, RULES, type Verdict } from "./reference.js";

/** For a longer search, set both. */
const [HISTORIES, SEED] = [Number(process.env.HISTORIES ?? 60), Number(process.env.SEED ?? 20)];

const EDITS = [
  "none",
  "append",
  "append",
  "append",
  "retire",
  "revive",
  "change",
  "remove",
  "revert",
  "delete",
] as const;
const JOINS = ["reconcile", "reconcile", "reconcile", "ours", "theirs", "criss-cross", "criss-cross", "root"] as const;

const move = fc.record({
  kind: fc.constantFrom(...EDITS, ...JOINS),
  branch: fc.nat(2),
  other: fc.nat(1),
  pick: fc.nat(99),
});
type Move = typeof move extends fc.Arbitrary<infer T> ? T : never;

/** Three branches grow from one commit. The first is the published one. */
function play(moves: readonly Move[]) {
  const nodes: Node[] = [{ parents: [], rows: [add, mul] }];
  const tips = [0, 1, 2].map(() => nodes[0] as Node);
  const commit = (branch: number, parents: Node[], rows?: Row[]) => {
    tips[branch] = { parents: [...new Set(parents)], rows: rows?.length ? rows : undefined };
    nodes.push(tips[branch]);
  };
  for (const { kind, branch, other, pick } of moves) {
    const otherBranch = (branch + 1 + other) % 3;
    const [ours, theirs] = [tips[branch], tips[otherBranch]] as [Node, Node];
    const rows = ours.rows ?? [];
    const edit = (change: (of: Row) => Row[]) =>
      rows.flatMap((old, n) => (n === pick % rows.length ? change(old) : old));
    const edits = {
      none: () => rows,
      append: () => [...rows, row(nextAbiNumber(rows), `op${nodes.length}`)],
      retire: () => edit((old) => [retired(old)]),
      revive: () => rows.map((old): Row => ({ ...old, status: "active" })),
      change: () => edit((old) => [{ ...old, signature: { ...old.signature, result: `u${pick % 2}` } }]),
      remove: () => edit(() => []),
      revert: () => ours.parents[0]?.rows,
      delete: () => (pick % 3 === 0 ? undefined : rows),
    };
    const merged = branch < otherBranch ? reconcile(ours, theirs) : reconcile(theirs, ours);
    if (kind in edits) commit(branch, [ours], edits[kind as keyof typeof edits]());
    else if (kind === "root") commit(branch || 1, [], pick % 2 ? [row(1, `op${nodes.length}`)] : undefined);
    else commit(branch, [ours, theirs], kind === "ours" ? ours.rows : kind === "theirs" ? theirs.rows : merged);
    if (kind === "criss-cross") commit(otherBranch, [theirs, ours], merged);
  }
  return { nodes, tips: tips as [Node, Node, Node] };
}

function reconcile({ rows: kept = [] }: Node, { rows: others = [] }: Node) {
  const drafts = others.filter(({ catalogId }) => !kept.some((old) => old.catalogId === catalogId));
  return [...kept, ...drafts.map((draft, n) => ({ ...draft, abiId: row(nextAbiNumber(kept) + n).abiId }))];
}

function store(repo: Story, nodes: readonly Node[]) {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const stream = nodes.map(({ parents, rows }, n) => {
    const links = parents.map((parent, nth) => `${nth ? "merge" : "from"} :${nodes.indexOf(parent) + 1}\n`).join("");
    const file = rows ? `M 100644 inline ${LEDGER}\n${data(ledgerText(rows))}` : "";
    const header = `mark :${n + 1}\ncommitter Test <test@example.com> ${1_700_000_000 + n} +0000\n${data(`Commit ${n}`)}`;
    return `reset refs/import\ncommit refs/import\n${header}${links}deleteall\n${file}\nget-mark :${n + 1}\n`;
  });
  const ids = execFileSync("git", ["fast-import", "--quiet", "--force"], {
    cwd: repo.root,
    input: stream.join(""),
    encoding: "utf8",
  });
  return (node: Node) => ids.split("\n")[nodes.indexOf(node)] as string;
}

test("on random histories, both back ends and a naive checker agree", async () => {
  const repo = new Story();
  repo.git("init", "--quiet", "--bare");
  // Warnings are listed row by row, as the naive checker lists them; errors that share a cause are not.
  repo.write({
    "policy.toml": 'schema = 1\nrules."ledger/entry-changed" = "warning"\nrules."ledger/entry-removed" = "warning"',
  });
  const seen = new Set<string>();

  const agree = async (moves: Move[]) => {
    const { nodes, tips } = play(moves);
    const [base, head] = tips;
    const idOf = store(repo, nodes);
    repo.write({ HEAD: `${idOf(head)}\n` });
    const compare = (reports: Report[], expected: Verdict[]) => {
      const [native, isomorphic] = reports.map((report) => ({
        ...report,
        findings: report.findings.map((found) => JSON.stringify(found)).sort(),
      }));
      expect(isomorphic).toEqual(native);
      // What a branch only inherits is a warning about a commit of the published branch.
      const own = (reports[0] as Report).findings.filter(({ help }) => !help.startsWith("this is already on"));
      const found = own.filter(({ rule }) => RULES.includes(rule.replace("ledger/", "")) || rule.startsWith("check/"));
      const said = found.map(
        ({ rule, abi_id, commit }) => `${rule} ${abi_id} ${rule.endsWith("collision") ? undefined : commit}`,
      );
      expect(said.sort()).toEqual(expected.map(({ rule, id, at }) => `ledger/${rule} ${id} ${at && idOf(at)}`).sort());
      for (const { rule } of expected) seen.add(rule);
    };
    const options = BACKENDS.map((backend) => ({ backend, policy: repo.path("policy.toml") }));

    compare(await Promise.all(options.map((each) => repo.audit({ ...each, range: idOf(base) }))), audit(base).verdicts);
    const range = [...ancestors(head)].filter((node) => !ancestors(base).has(node));
    if ([base, ...range].some(({ rows }) => rows)) {
      const checks = await Promise.all(options.map((each) => repo.check({ ...each, baseRef: idOf(base) })));
      compare(checks, checkBranch(base, head));
      expect(checks[0]?.checked.commits).toBe(range.length);
    }
    for (const backend of BACKENDS) {
      const repository = await openRepository({ repoRoot: repo.root, backend });
      expect(await repository.mergeBases(idOf(base), idOf(head))).toEqual(mergeBases(base, head).map(idOf).sort());
    }
    if (range.some((node) => mergeBases(base, node).length > 1)) seen.add("several merge bases");
    if (range.some(({ parents }) => parents.length === 0)) seen.add("several roots");
    if (base.rows?.some((old, n) => abiNumber(old.abiId) !== n + 1)) seen.add("a gap");
  };
  await fc.assert(fc.asyncProperty(fc.array(move, { minLength: 4, maxLength: 24, size: "max" }), agree), {
    seed: SEED,
    numRuns: HISTORIES,
  });

  expect([...seen].sort()).toEqual([...RULES, "several merge bases", "several roots", "a gap"].sort());
});
