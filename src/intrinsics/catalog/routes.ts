import type { Definition, Route } from "./model.js";

/** What a route proof is of: a binding under one compiler. The header has three. */
export const ROUTE_STAGES = ["llvm", "clang", "nvcc", "nvrtc", "rust"] as const;

export type RouteStage = (typeof ROUTE_STAGES)[number];

export const STAGE_TITLES: Readonly<Record<RouteStage, string>> = {
  llvm: "IR library",
  clang: "header under clang",
  nvcc: "header under nvcc",
  nvrtc: "header under NVRTC",
  rust: "Rust crate",
};

export function routeOf(stage: RouteStage): Route {
  return stage === "llvm" || stage === "rust" ? stage : "cuda";
}

/** Why a route leaves an entry out, if it does. */
export function omission({ omit }: Definition, route: Route): string | undefined {
  // The crate is a front for the IR library.
  return omit[route] ?? (route === "rust" ? omit.llvm : undefined);
}
