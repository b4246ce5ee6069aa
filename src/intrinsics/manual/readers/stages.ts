import type { Entry } from "../../catalog/model.js";
import { ROUTE_STAGES, STAGE_TITLES } from "../../catalog/routes.js";
import { type EvidenceRecord, provenOn } from "../../proofs/evidence.js";
import type { RouteEvidence, RouteResult } from "../../proofs/routes/evidence.js";
import { claimedTargets } from "../../ptx/claim.js";
import { describeSupport } from "../../ptx/targets.js";
import { type Block, factTable } from "../model.js";

/** An entry's record, or why it has none that counts. */
export type RecordedProof = EvidenceRecord | "missing" | "stale";

/** One stage of an entry's evidence, in the reader's words. */
export interface EvidenceStage {
  stage: string;
  result: string;
}

const NOT_RECORDED = "Not recorded.";

export function stageTable(stages: readonly EvidenceStage[]): Block[] {
  return [factTable(stages.map(({ stage, result }) => [[stage], [result]]))];
}

export function stagesOf(entry: Entry, proof: RecordedProof, routes: RouteEvidence): EvidenceStage[] {
  const { lowers, assembles }: Partial<EvidenceRecord> = typeof proof === "string" ? {} : proof;
  const absent = proof === "stale" ? "Stale: the entry has changed since it was probed." : NOT_RECORDED;
  const outside = assembles?.refused
    ? ` Refused outside the claim: ${assembles.refused.replaceAll("@", " at PTX ").replace(/ (?=sm_)/g, ", ")}.`
    : "";
  const bindings = ROUTE_STAGES.map((stage) => ({
    stage: STAGE_TITLES[stage].replace(/^./, (first) => first.toUpperCase()),
    result: routeInWords(routes.resultOf(entry, stage)),
  }));
  return [
    {
      stage: "Declared",
      result: entry.llvm ? "By LLVM's TableGen records." : "As plain PTX, which calls no intrinsic.",
    },
    { stage: "Lowers", result: lowers ? `With llc ${lowers.llc}, on ${lowers.on}.${untested(entry, lowers)}` : absent },
    {
      stage: "Assembles",
      result: assembles
        ? `With ptxas ${assembles.ptxas}, on ${assembles.on || "no target"}.${untested(entry, assembles)}${outside}`
        : absent,
    },
    ...(bindings.every(({ result }) => result === NOT_RECORDED)
      ? [{ stage: "Bindings", result: NOT_RECORDED }]
      : bindings),
    { stage: "Executed", result: "No. Nothing here was run on a GPU." },
  ];
}

function untested(entry: Entry, stage: { on: string }): string {
  if (stage.on === claimedTargets(entry)) return "";
  const proven = provenOn(entry, stage);
  const left = entry.support.filter((claim) => !proven.includes(claim));
  return left.length > 0 ? ` Not tested on ${describeSupport(left, entry.targetTable)}.` : "";
}

function routeInWords(result: RouteResult): string {
  if (result.status === "unrecorded") return NOT_RECORDED;
  if (result.status === "omitted") return `Not offered: ${result.reason}`;
  const { tools, target, refusal } = result;
  const versions = Object.entries(tools)
    .map(([name, version]) => `${name} ${version}`)
    .sort()
    .join(", ");
  if (!refusal) return `Gives the instruction on ${target}, with ${versions}.`;
  const outcome = refusal.kind === "mismatch" ? "Gives other PTX" : `Refused by ${refusal.tool}`;
  return `${outcome} on ${target}: ${refusal.words.join(" ")}`;
}
