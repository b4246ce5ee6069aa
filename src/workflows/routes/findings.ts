import type { Definition } from "../../catalog/model.js";
import type { RouteProof, RouteResult } from "../../catalog/route-evidence.js";
import { type RouteStage, routeOf, STAGE_TITLES } from "../../catalog/routes.js";
import type { Problem } from "../../core/finding.js";

/** A refusal is a problem until the evidence holds it: `coverage` and the manual then tell the entry's users. */
export function routeProblem(
  entry: Definition & { abiId?: string },
  stage: RouteStage,
  { target, refusal }: RouteProof,
  recorded: RouteResult,
): Problem | undefined {
  if (!refusal || (recorded.status === "refused" && recorded.refusal?.kind === refusal.kind)) return undefined;
  const { id, abiId, source, ptx } = entry;
  const mismatch = refusal.kind === "mismatch";
  const outcome = mismatch ? `gives other PTX than \`${ptx.join("; ")}\`` : `is refused by ${refusal.tool}`;
  return {
    rule: mismatch ? "probe/mismatch" : "probe/rejected",
    path: source.path,
    line: source.line(),
    catalog_id: id,
    ...(abiId && { abi_id: abiId }),
    message: `${id}, through the ${STAGE_TITLES[stage]} for ${target}, ${outcome}`,
    excerpt: refusal.words,
    help:
      `correct its \`ptx\` or \`asm\`, or set \`omit.${routeOf(stage)}\`; to accept the refusal, run: ` +
      `intrinsic-ledger probe --intrinsic ${id} --route ${stage} --record`,
  };
}
