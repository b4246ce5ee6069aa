import type { ProbeReport } from "../../commands/probe.js";
import { claimLines } from "../../intrinsics/ptx/claim.js";
import type { CandidateReport } from "../../intrinsics/sources/probing.js";

export function candidateText({ gates, lowered = [] }: CandidateReport): string {
  const lines = lowered.flatMap(({ emitted, ptx }) => [
    ...emitted.map((line) => `  ${line};`),
    ...(ptx ? [`  ptx = ${JSON.stringify(ptx.length === 1 ? ptx[0] : ptx)}`] : []),
  ]);
  return [`accepted: ${gates[0]?.summary}`, ...lines].join("\n");
}

export function claimsText({ claims = [] }: ProbeReport): string {
  const blocks = claims.map(({ entries, differing, ...claim }) => {
    const agreeing = entries.length - differing.length;
    return [
      ...claimLines(claim),
      ...(agreeing > 0
        ? [`# already claimed by ${agreeing}, such as ${entries.find((id) => !differing.includes(id))}`]
        : []),
      ...(differing.length > 0 ? [`# not what ${differing.length} claim: ${differing.join(" ")}`] : []),
    ].join("\n");
  });
  return blocks.join("\n\n");
}
