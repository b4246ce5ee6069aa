import { gateReport } from "../../core/report.js";
import { withGeneratedFiles } from "../../engine/outputs/files.js";
import type { Policy } from "../../engine/policy/policy.js";
import type { IntrinsicSource } from "./source.js";

/** A catalog's source, which also guards and writes the outputs of the policy's list of generators. */
export function withGenerators(catalog: IntrinsicSource, policy: Policy): IntrinsicSource {
  if (policy.generators.length === 0) return catalog;
  const several = () => import("../../engine/outputs/generator/several.js");
  return {
    ...catalog,
    files: withGeneratedFiles(catalog.files, policy),
    hasCatalog: async () => true,
    review: async (request) => (await several()).reviewAll(request, catalog),
    checkWorkTree: async (project, request, options) =>
      (await several()).checkAllInWorkTree(project, request, options, catalog),
    build: async (project, request) => (await several()).buildAll(project, request, catalog),
    async probe(checkout, request) {
      const hasCatalog = await catalog.hasCatalog({
        policy,
        source: catalog,
        snapshot: checkout.tree,
        kind: "work tree",
      });
      return hasCatalog ? catalog.probe(checkout, request) : gateReport("probe", "there is nothing to prove");
    },
  };
}
