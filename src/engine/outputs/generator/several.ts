// A catalog's outputs and those of any other generators, as one source.
import { CannotCheck } from "../../../core/errors.js";
import { combineReports, type Report, runGate, UNVERIFIED } from "../../../core/report.js";
import type { BaseOptions } from "../../history/base.js";
import type { HistoryProject } from "../../history/context.js";
import type { Generator } from "../../policy/policy.js";
import { CHECK } from "../review.js";
import type { Build, CatalogSource, CheckRequest, Review } from "../source.js";
import { buildGenerated } from "./build.js";
import { reviewGenerated } from "./review.js";
import { checkGeneratedWorkTree } from "./work-tree.js";

/** The request as the catalog's own source takes it; `undefined` if there is no catalog. */
async function ofCatalog<Request extends CheckRequest>(
  request: Request,
  source: CatalogSource,
): Promise<Request | undefined> {
  return (await source.hasCatalog(request)) ? { ...request, source } : undefined;
}

export async function reviewAll(request: CheckRequest, catalog: CatalogSource): Promise<Review> {
  const own = await ofCatalog(request, catalog);
  const reviews = own ? [await catalog.review(own)] : [];
  for (const generator of request.policy.generators) reviews.push(await reviewOne(request, generator));
  return {
    ...reviews[0],
    summary: reviews.map(({ summary }) => summary).join("; "),
    checked: countsIn(reviews),
    problems: reviews.flatMap(({ problems }) => problems),
    differences: reviews.flatMap(({ differences }) => differences),
    notes: reviews.flatMap(({ notes }) => notes),
  };
}

/** One that cannot run hides no verdict on the others. */
async function reviewOne(request: CheckRequest, generator: Generator): Promise<Review> {
  try {
    return await reviewGenerated(request, generator);
  } catch (error) {
    if (!(error instanceof CannotCheck)) throw error;
    const problems = [{ rule: UNVERIFIED, ...error.fault }];
    return { summary: `${generator.name} did not finish`, checked: {}, problems, differences: [], notes: [] };
  }
}

export async function checkAllInWorkTree(
  project: HistoryProject,
  request: CheckRequest,
  options: BaseOptions,
  catalog: CatalogSource,
): Promise<Report> {
  const own = await ofCatalog(request, catalog);
  const reports = own ? [await catalog.checkWorkTree(project, own, options)] : [];
  for (const generator of request.policy.generators) {
    const source = { ...catalog, review: (asked: CheckRequest) => reviewGenerated(asked, generator) };
    reports.push(
      await runGate(CHECK, () => checkGeneratedWorkTree(project, { ...request, source }, options, generator)),
    );
  }
  return { ...combineReports(reports), checked: countsIn(reports) };
}

export async function buildAll(
  project: HistoryProject,
  request: CheckRequest & { root: string },
  catalog: CatalogSource,
): Promise<Build> {
  const own = await ofCatalog(request, catalog);
  const first = own && (await catalog.build(project, own));
  if (first && !first.outputs) return first;
  const rest = await buildGenerated(project, request, request.policy.generators, first?.outputs);
  return {
    ...first,
    outputs: rest.outputs,
    skipped: rest.skipped,
    isPristine: (path, bytes) => (first && catalog.files.mayBeOutput(path) ? first : rest).isPristine(path, bytes),
    onWritten() {
      for (const build of [first, rest]) build?.onWritten?.();
    },
  };
}

function countsIn(parts: readonly Pick<Report, "checked">[]): Report["checked"] {
  const sums: Report["checked"] = {};
  for (const [name, count] of parts.flatMap(({ checked }) => Object.entries(checked)))
    sums[name] = (sums[name] ?? 0) + count;
  return sums;
}
