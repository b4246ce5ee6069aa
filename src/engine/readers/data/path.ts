import { byText } from "../../../core/memo.js";
import type { DataNode } from "./node.js";

/** `key`; `*`, for each member of a map; or `[]`, for each item of a list, which `[field]` also names. */
export type Step = { kind: "key"; key: string } | { kind: "members" } | { kind: "items"; namedBy?: string };

const STEP = /(?:^|\.)(?:(\*)|"([^"]*)"|([^.[\]"*]+))|\[([^[\]]*)\]/y;

/** The steps of a path such as `operand_kinds[kind].enumerants[]`; none, if it is no path. */
export const stepsOf = byText((path: string): readonly Step[] => {
  const steps: Step[] = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < path.length; ) {
    const match = STEP.exec(path);
    if (!match) return [];
    const [, star, quoted, bare, namedBy] = match;
    const key = quoted ?? bare;
    if (key !== undefined) steps.push({ kind: "key", key });
    else steps.push(star ? { kind: "members" } : { kind: "items", namedBy: namedBy || undefined });
  }
  return steps;
});

export function keyStep(key: string): string {
  return /^[^.[\]"*]+$/.test(key) ? key : `"${key}"`;
}

/** The values at a path below a node. */
export function nodesAt(node: DataNode, path: string): readonly DataNode[] {
  const steps = stepsOf(path);
  if (steps.length === 1 && steps[0]?.kind === "key") return node.get(steps[0].key);
  const found: DataNode[] = [];
  collect(node, steps, 0, found);
  return found;
}

function collect(node: DataNode, steps: readonly Step[], at: number, found: DataNode[]): void {
  const step = steps[at];
  if (!step) found.push(node);
  else for (const next of step.kind === "key" ? node.get(step.key) : node.nodes) collect(next, steps, at + 1, found);
}
