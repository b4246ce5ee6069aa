import { CannotCheck } from "../core/errors.js";
import { runCheck } from "../core/report.js";
import type { ProbeReport, ProbeRequest } from "../intrinsics/sources/probing.js";
import { openCheckout } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export type { ProbeReport };

export interface ProbeOptions extends ProjectOptions, ProbeRequest {
  /** Prove the generated bindings instead: `all`, or any of `llvm`, `clang`, `nvcc` and `rust`, separated by commas. */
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

function refuseContradictions(options: ProbeOptions): void {
  const pairs = [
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
  const flags = pairs
    .find((pair) => pair.every((name) => options[name]))
    ?.map((name) => `--${name.replace(/[A-Z]/, "-$&").toLowerCase()}`);
  if (flags)
    throw new CannotCheck({ message: `${flags.join(" and ")} cannot be used together`, help: "leave one out" });
}
