import { UNNAMED_TABLE } from "../../ledger/model.js";
import type { DataNode } from "./node.js";
import { type Step, stepsOf } from "./path.js";

/** What a path to rows leads to. */
export interface DataTable {
  name: string;
  /** The list or map of rows. */
  node: DataNode;
  /** The map that holds it. */
  parent?: DataNode;
  /** Why `node` cannot be read as the path says. */
  flaw?: string;
}

interface Branch extends Omit<DataTable, "name"> {
  /** What `*` and `[field]` have named on the way. */
  names: readonly string[];
}

/** A branch that lacks one of the path's keys holds no table. One that has the wrong shape is flawed. */
export function tablesAt(documents: readonly DataNode[], path: string): DataTable[] {
  const steps = stepsOf(path);
  const keys = steps.flatMap((step) => (step.kind === "key" ? step.key : []));
  let branches = documents.map((node): Branch => ({ node, names: [] }));
  for (const step of steps.slice(0, -1)) branches = branches.flatMap((branch) => follow(branch, step));
  return branches.map(({ names, ...table }) => ({
    ...table,
    name: (names.length > 0 ? names : keys).join(".") || UNNAMED_TABLE,
    flaw: table.flaw ?? wrongShape(table.node, steps.at(-1) as Step),
  }));
}

function follow(branch: Branch, step: Step): Branch[] {
  const { node, names } = branch;
  if (branch.flaw) return [branch];
  if (step.kind === "key") return node.get(step.key).map((member) => ({ node: member, parent: node, names }));
  // A YAML file is a list of documents, so `[field]` also names a document.
  const isDocument = !branch.parent && names.length === 0 && node.kind === "map";
  if (step.kind === "items" && isDocument) return [named(node, step.namedBy, names)];
  const flaw = wrongShape(node, step);
  if (flaw) return [{ ...branch, flaw }];
  if (step.kind === "items") return node.nodes.map((item) => named(item, step.namedBy, names));
  return node.nodes.map((member) => ({ node: member, parent: node, names: [...names, member.key ?? ""] }));
}

function named(node: DataNode, field: string | undefined, names: readonly string[]): Branch {
  if (field === undefined) return { node, names };
  return { node, names: [...names, node.get(field)[0]?.text || UNNAMED_TABLE] };
}

function wrongShape(node: DataNode, step: Step): string | undefined {
  const expected = step.kind === "items" ? "list" : "map";
  const isEmpty = node.isNull || (node.kind === "scalar" && node.text === "");
  return node.kind === expected || isEmpty ? undefined : `is not a ${expected}`;
}
