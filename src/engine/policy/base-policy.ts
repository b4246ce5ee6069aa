import { isDeepStrictEqual } from "node:util";
import { conductOf } from "../ledger/conduct.js";
import { type Policy, tableLedgers } from "./policy.js";
import { termsOf } from "./waivers.js";

/** A branch's own layout under the base's verdicts, so that a change cannot excuse itself. */
export function heldTo(base: Policy, own: Policy): Policy {
  const granted = new Set(base.waivers.map(termsOf));
  return { ...own, severities: base.severities, waivers: own.waivers.filter((waiver) => granted.has(termsOf(waiver))) };
}

/** The parts of a policy that say how the outputs are built and checked. Guarding one more table is not among them. */
function buildOf({ catalog, ledgers, outputs, emitters, generator, generators, ruleModules }: Policy): unknown {
  const tables = new Set(tableLedgers({ ledgers }).map(({ path }) => path));
  const inputs = catalog.inputs.filter((input) => !tables.has(input));
  return { catalog: { ...catalog, inputs }, outputs, emitters, generator, generators, ruleModules };
}

/** What the reader must know when a branch's policy is not its base's. The answer to a question counts at once. */
export function policyNotes(base: Policy, own: Policy): string[] {
  const granted = new Set(heldTo(base, own).waivers);
  const answerable = own.ledgers.map(conductOf).flatMap(({ questions, rules }) => questions.map((kind) => rules[kind]));
  const hasNewWaivers = own.waivers.some((waiver) => !granted.has(waiver) && !answerable.includes(waiver.rule));
  const notes: string[] = [];
  if (!isDeepStrictEqual(base.severities, own.severities) || hasNewWaivers) {
    notes.push("the policy's new severities and waivers do not count until they are on the published branch");
  }
  if (!isDeepStrictEqual(buildOf(base), buildOf(own))) {
    notes.push(
      "the policy's inputs, outputs or generator differ from the base's; the outputs were checked by the new ones",
    );
  }
  return notes;
}
