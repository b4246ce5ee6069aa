import type { Report } from "../core/report.js";
import type { Checkout } from "../engine/outputs/project.js";
import type { Authoring } from "../intrinsics/sources/authoring.js";
import type { LookUp } from "../intrinsics/sources/look-up.js";
import type { IntrinsicSource } from "../intrinsics/sources/source.js";
import type { OpenProject } from "./open.js";
import { projectsBelow } from "./root.js";
import { isVacant, requireCatalog } from "./sources.js";

/** The work tree of a command that needs a catalog, of any kind. */
export async function openCheckout(project: OpenProject): Promise<Checkout<IntrinsicSource>> {
  const checkout = await project.checkout();
  await requireCatalog(checkout);
  return checkout;
}

/** The work tree of a command that needs a catalog in our own formats. */
export async function openShards(project: OpenProject, command: string): Promise<Checkout> {
  const checkout = await project.checkout();
  checkout.source.requireShards(command);
  await requireCatalog(checkout);
  return checkout;
}

/** The work tree of a command that writes rows and evidence, with the way in which that is done there. */
export async function openAuthoring(project: OpenProject, command: string): Promise<[Checkout, Authoring]> {
  const checkout = await project.checkout();
  const authoring = await checkout.source.authoring?.();
  if (!authoring) checkout.source.requireShards(command);
  await requireCatalog(checkout);
  return [checkout, authoring as Authoring];
}

/** For a command that describes the catalog: a report if that cannot be read. Far from any, it is the package's. */
export async function openCatalog(project: OpenProject, command: string): Promise<LookUp | Report> {
  const checkout = await project.checkout();
  if (!project.wasNamed && (await isVacant(checkout)) && projectsBelow(checkout.root).length === 0) {
    return (await import("./shipped.js")).lookUpShipped(command);
  }
  return (await openCheckout(project)).source.lookUp(project, command);
}
