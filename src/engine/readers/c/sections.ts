// A file may define one macro anew for each of its sections, and the calls in each are then a list of their own.
import { memoize } from "../../../core/memo.js";
import type { Builds } from "./builds.js";
import { type Branch, conditionsOf, type Definition, isWithin } from "./directives.js";
import type { Chunk } from "./outline.js";

/** The calls of one macro under one definition. */
export interface List {
  callee: string;
  /** `P (UseProposal)` for a `P` that is defined under `#ifdef UseProposal`, whatever other sections there are. */
  name: string;
  definition?: Definition;
}

/** Gives the same object for all the calls of a list. */
export function listFinder({ directives, effort }: Builds): (callee: string, chunk: Chunk) => List {
  const lists = new Map<Definition | string, List>();
  return (callee, { branch, segments: [{ order }] }) => {
    const all = directives.definitions.get(callee) ?? [];
    effort.spend(all.length / 10);
    let definition: Definition | undefined;
    for (const next of all) {
      if (next.order > order || !isWithin(branch, sectionOf(next))) continue;
      if (!next.isDefault || !definition) definition = next.text ? next : undefined;
    }
    const list = lists.get(definition ?? callee) ?? { callee, name: nameOf(callee, definition), definition };
    lists.set(definition ?? callee, list);
    return list;
  };
}

/** A default holds beyond its own `#ifndef`. */
const sectionOf = memoize(({ branch }: Definition): Branch => {
  let section = branch;
  while (section.conditional?.isGuard) section = section.conditional.parent;
  return section;
});

function nameOf(callee: string, definition: Definition | undefined): string {
  const conditions = definition ? conditionsOf(definition.branch) : [];
  const labels = conditions.map((text) => text.replace(/^(!?)defined /, "$1").replace(/\s/g, ""));
  return labels.length > 0 ? `${callee} (${labels.join(", ")})` : callee;
}
