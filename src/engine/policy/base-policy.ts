import type { Policy } from "./policy.js";
import { termsOf } from "./waivers.js";

/** A branch's own layout under the base's verdicts, so that a change cannot excuse itself. */
export function heldTo(base: Policy, own: Policy): Policy {
  const granted = new Set(base.waivers.map(termsOf));
  return { ...own, severities: base.severities, waivers: own.waivers.filter((waiver) => granted.has(termsOf(waiver))) };
}

/** What the reader must know when a branch's policy is not its base's. */
export function policyNotes(base: Policy, own: Policy): string[] {
  const differ = (part: (policy: Policy) => unknown): boolean =>
    JSON.stringify(part(base)) !== JSON.stringify(part(own));
  const notes: string[] = [];
  if (differ(({ severities }) => severities) || heldTo(base, own).waivers.length < own.waivers.length) {
    notes.push("the policy's new severities and waivers do not count until they are on the published branch");
  }
  if (
    differ(({ catalog, outputs, emitters, generator, ruleModules }) => [
      catalog,
      outputs,
      emitters,
      generator,
      ruleModules,
    ])
  ) {
    notes.push(
      "the policy's inputs, outputs or generator differ from the base's; the outputs were checked by the new ones",
    );
  }
  return notes;
}
