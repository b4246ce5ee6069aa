import { CannotCheck } from "../core/errors.js";
import { runCheck } from "../core/report.js";
import type { ProbeReport, ProbeRequest } from "../intrinsics/sources/probing.js";
import { openCheckout } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export type { ProbeReport };

export interface ProbeOptions extends ProjectOptions, ProbeRequest {
  /** Prove the generated bindings instead: `all`, or a list such as `llvm,clang,nvcc,nvrtc,rust`. */
  route?: string;
}

/** Proves that entries become the PTX that their catalog states. With no `intrinsic` or `family`, it takes them all. */
export function probe(project: OpenProject, options: ProbeOptions = {}): Promise<ProbeReport> {
  return runCheck("probe", async (): Promise<ProbeReport> => {
    refuseContradictions(options);
    const { route } = options;
    if (route !== undefined) return (await import("./probe-routes.js")).probeRoutes(project, { ...options, route });
    const checkout = await openCheckout(project);
    return checkout.source.probe(checkout, options);
  });
}

const CONTRADICTIONS = [
  ["all", "intrinsic"],
  ["all", "family"],
  ["recorded", "record"],
  ["recorded", "perTarget"],
  ["recorded", "measure"],
  ["measure", "record"],
  ["measure", "skipTerminal"],
  ["route", "recorded"],
  ["route", "perTarget"],
  ["route", "measure"],
] as const;

function refuseContradictions(options: ProbeOptions): void {
  const pair = CONTRADICTIONS.find(([one, other]) => options[one] && options[other]);
  if (!pair) return;
  const flags = pair.map((name) => `--${name.replace(/[A-Z]/, "-$&").toLowerCase()}`);
  throw new CannotCheck({ message: `${flags.join(" and ")} cannot be used together`, help: "leave one out" });
}
