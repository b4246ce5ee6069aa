import { CannotCheck } from "../core/errors.js";
import { packagePath } from "../core/package.js";
import type { Report } from "../core/report.js";
import { shippedLedger } from "../intrinsics/catalog/shipped-catalog.js";
import type { LookUp } from "../intrinsics/sources/look-up.js";
import { projectAt } from "./open.js";

/** The catalog that the package ships, to be described. */
export async function lookUpShipped(command: string): Promise<LookUp | Report> {
  const opened = projectAt({ repoRoot: packagePath(), policy: { schema: 1, ledger: [{ path: shippedLedger() }] } });
  // A repository around the package is its user's, and has none of this catalog's history.
  const noHistory = new CannotCheck({ message: "the package has no history", help: "run this in a clone" });
  const project = { ...opened, repository: () => Promise.reject(noHistory) };
  const found = await (await project.checkout()).source.lookUp(project, command);
  if ("findings" in found) return found;
  return {
    ...found,
    notes: ["there is no catalog here, so this is the one that ships with the package", ...found.notes],
  };
}
