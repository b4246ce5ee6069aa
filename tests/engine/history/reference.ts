// The ledger rules over a graph that is held in memory, written to be plainly right: no Git, no parser, nothing reused.
import type { Row } from "../../../src/engine/ledger/model.js";

export interface Node {
  parents: Node[];
  /** Absent: the commit has no ledger. */
  rows?: Row[];
}

export interface Verdict {
  rule: string;
  id?: string;
  /** Absent: the work tree. */
  at?: Node;
}

export const RULES = ["deleted", "entry-removed", "entry-changed", "revived", "born-retired", "id-collision"];

type Fault = { rule: string; id?: string; value: string };
type Rows = Row[] | undefined;

const byId = (rows: Rows, { abiId }: Row) => rows?.find((row) => row.abiId === abiId);
const identity = (row?: Row) => `${row?.catalogId} ${row?.signature.result}`;
const key = (fault: Fault) => JSON.stringify(fault);

export function ancestors(node: Node): Set<Node> {
  const found = new Set([node]);
  for (const { parents } of found) for (const parent of parents) found.add(parent);
  return found;
}

export function mergeBases(a: Node, b: Node) {
  const common = [...ancestors(a)].filter((node) => ancestors(b).has(node));
  return common.filter((node) => !common.some((other) => other !== node && ancestors(other).has(node)));
}

/** A new row, unless it is a published one that lost its ID. */
function drafts(published: Rows, rows: Row[]) {
  const lost = published?.filter((row) => !byId(rows, row)) ?? [];
  return rows.filter((row) => !byId(published, row) && !lost.some(({ catalogId }) => catalogId === row.catalogId));
}

function faultsOf(published: Rows, rows: Rows, inParents: Fault[], isGiven = (_: Row) => false): Fault[] {
  // What a missing file would show is as it last was.
  if (!rows)
    return [
      ...inParents.filter(({ rule }) => rule !== "deleted"),
      ...(published ? [{ rule: "deleted", value: "" }] : []),
    ];
  const faults: Fault[] = [];
  for (const old of published ?? []) {
    const [id, now] = [old.abiId, byId(rows, old)];
    const moved = rows.find((row) => row.catalogId === old.catalogId && !byId(published, row));
    if (!now) faults.push({ rule: "entry-removed", id, value: `${old.catalogId} ${moved?.abiId}` });
    else if (identity(now) !== identity(old)) faults.push({ rule: "entry-changed", id, value: difference(old, now) });
    if (old.status === "tombstone" && now?.status === "active")
      faults.push({ rule: "revived", id, value: now.catalogId });
  }
  for (const row of drafts(published, rows)) {
    if (row.status === "tombstone" && !isGiven(row))
      faults.push({ rule: "born-retired", id: row.abiId, value: row.catalogId });
  }
  return faults;
}

function difference(old: Row, now: Row) {
  const [was, is] = [old.signature.result, now.signature.result];
  return `${old.catalogId} ${now.catalogId} ${was === is ? "" : `${was} ${is}`}`;
}

function made(faults: Fault[], inParents: Fault[], at: Node): Verdict[] {
  return faults.filter((fault) => !inParents.map(key).includes(key(fault))).map(({ rule, id }) => ({ rule, id, at }));
}

export function audit(node: Node | undefined): { verdicts: Verdict[]; published: Rows; standing: Fault[] } {
  if (!node) return { verdicts: [], published: undefined, standing: [] };
  const before = audit(node.parents[0]);
  if (JSON.stringify(node.rows) === JSON.stringify(node.parents[0]?.rows)) return before;
  const standing = faultsOf(before.published, node.rows, before.standing);
  const published = node.rows && [
    ...(before.published ?? []).map(
      (row): Row => (byId(node.rows, row)?.status === "tombstone" ? { ...row, status: "tombstone" } : row),
    ),
    ...drafts(before.published, node.rows),
  ];
  const verdicts = [...before.verdicts, ...made(standing, before.standing, node)];
  return { verdicts, published: published ?? before.published, standing };
}

export function checkBranch(base: Node, head: Node): Verdict[] {
  const given = audit(base).published;
  const isGiven = (row: Row) => identity(byId(given, row)) === identity(row);
  const line = (node?: Node): Node[] => (node ? [node, ...line(node.parents[0])] : []);
  const stood = (row: Row) => line(base).some(({ rows }) => byId(rows, row)?.catalogId === row.catalogId);
  const metAt = (node: Node) => mergeBases(node, base).flatMap((at) => at.rows ?? audit(at).published ?? []);
  const removals = audit(base).verdicts.filter(({ rule }) => rule === "entry-removed");
  // A merge base has also met the published rows that it lacks because they were removed.
  const lostAt = (fork: Node) =>
    (given ?? []).filter(
      (row) =>
        fork.rows &&
        !byId(fork.rows, row) &&
        removals.some(({ id, at }) => id === row.abiId && ancestors(fork).has(at as Node)),
    );
  const mustKeep = (node: Node): Rows => {
    const kept = given?.flatMap((row): Row[] => {
      const met = [...metAt(node), ...mergeBases(node, base).flatMap(lostAt)].filter(
        (old) => stood(old) && (old.abiId === row.abiId || old.catalogId === row.catalogId),
      );
      const status = met.some((old) => old.status === "tombstone") ? "tombstone" : "active";
      return met.length > 0 ? [{ ...row, status }] : [];
    });
    return kept?.length ? kept : undefined;
  };
  const range = [...ancestors(head)].filter((node) => !ancestors(base).has(node));
  const standing = (node: Node): Fault[] =>
    range.includes(node) || node.rows
      ? faultsOf(mustKeep(node), node.rows, range.includes(node) ? node.parents.flatMap(standing) : [], isGiven)
      : audit(node).standing;

  const inherited = (node: Node) => mergeBases(node, base).flatMap((at) => standing(at).filter(({ id }) => id));
  const own = (node: Node) => standing(node).filter((fault) => !inherited(node).map(key).includes(key(fault)));
  // What a parent only inherited is a merge's own, if the merge's bases no longer have it.
  const old = (node: Node) => [...node.parents.flatMap(node.rows ? own : standing), ...inherited(node)];
  const verdicts = range.flatMap((node) => made(standing(node), old(node), node));
  const deletion = audit(base).verdicts.findLast(({ rule }) => rule === "deleted");
  const isUnreadable = !base.rows && standing(head).some(({ rule }) => rule === "deleted");
  if (deletion && isUnreadable && !verdicts.some(({ rule }) => rule === "deleted")) verdicts.push(deletion);

  for (const draft of drafts(mustKeep(head), head.rows ?? [])) {
    const came = metAt(head).some((old) => old.abiId === draft.abiId && identity(old) === identity(draft));
    if (byId(given, draft) && !isGiven(draft) && !came) verdicts.push({ rule: "id-collision", id: draft.abiId });
  }
  return verdicts;
}
