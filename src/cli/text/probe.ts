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
    const lines = [...claimLines(claim)];
    const others = new Set(differing);
    const agreeing = entries.filter((id) => !others.has(id));
    if (agreeing.length > 0) lines.push(`# already claimed by ${agreeing.length}, such as ${agreeing[0]}`);
    if (differing.length > 0) lines.push(`# not what ${differing.length} claim: ${differing.join(" ")}`);
    return lines.join("\n");
  });
  return blocks.join("\n\n");
}
