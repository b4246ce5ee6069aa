import { cached, cacheOf } from "../../../core/cache.js";
import { CannotCheck } from "../../../core/errors.js";
import type { Problem } from "../../../core/finding.js";
import { sha256 } from "../../../core/hash.js";
import { once } from "../../../core/memo.js";
import type { Report } from "../../../core/report.js";
import { readOnce } from "../../../core/snapshot.js";
import { type AbiRow, describeRow } from "../../../engine/ledger/model.js";
import type { Project } from "../../../engine/outputs/project.js";
import { joinLedger, type LoadedCatalog, readLedger } from "../../catalog/load.js";
import type { Entry } from "../../catalog/model.js";
import { loadOverlay } from "../../catalog/overlay.js";
import { ROUTE_STAGES, type RouteStage } from "../../catalog/routes.js";
import { catalogPathsOf, loadShards, outOfStepNotes, reportUnreadable, unreadable } from "../../catalog/shards.js";
import { describedEntries, findRow, indexOf, soleNames } from "../../manual/find-entry.js";
import { proseBlocks } from "../../manual/prose.js";
import { catalogManual, operationTopic, rowTopic, variantOf } from "../../manual/readers/catalog.js";
import { readRecords } from "../../manual/records.js";
import { shownEntry } from "../../manual/shown-entry.js";
import { type RouteEvidence, readRouteEvidence, routeEvidencePath } from "../../proofs/routes/evidence.js";
import { type Coverage, countRecords, isCovered, type LookUp, listEntries, type RouteCoverage } from "../look-up.js";
import { keysOf } from "./compile/keys.js";

/** What every look-up needs of the whole catalog, as plain data. */
interface Contents extends Pick<LookUp, "notes" | "targetTable"> {
  /** Those of files that cannot be read. */
  problems: Problem[];
  families: { name: string; path: string; keys: string[] }[];
  unassigned: string[];
  imported: string[];
}

/**
 * A report if the shards cannot be read. They may be out of step with their ledger. What takes all of them is cached by their
 * content, so that a page reads only its own shard.
 */
export async function lookUpShards(project: Project, command: string): Promise<LookUp | Report> {
  const { root, tree: onDisk, policy } = await project.checkout();
  const [tree, paths, cache] = [readOnce(onDisk), catalogPathsOf(policy), cacheOf(root)];
  const keys = await keysOf(tree, paths, []);
  const load = once(() => loadShards(tree, policy));
  const kept = <Result>(subject: string, work: (loaded: LoadedCatalog) => Result | Promise<Result>, more?: unknown) =>
    cached(cache, keys.whole(subject, more), async () => work(await load()));
  const { problems, families, notes, targetTable, unassigned, imported } = await kept("contents", contentsOf);
  const refusal = reportUnreadable({ problems }, policy, command);
  if (refusal) return refusal;
  const ledger = once(() => readLedger(tree, paths));

  return {
    families,
    notes,
    targetTable,
    entries: () => kept("list", ({ catalog }) => listEntries(catalog.entries)),
    async find(name) {
      if (unassigned.includes(name.trim().toLowerCase()))
        throw new CannotCheck({ message: `${name} has no ABI ID yet`, help: "run: intrinsic-ledger sync" });
      const ifAbsent = imported.includes(name)
        ? { message: `no entry calls ${name}`, help: `to write one, run: intrinsic-ledger add ${name}` }
        : undefined;
      const index = once(() => kept("search index", ({ catalog }) => indexOf(catalog, variantOf)));
      const names = () => cached(cache, keys.whole("sole names"), async () => soleNames(await index()));
      return findRow(name, (await ledger()).ledger?.rows ?? [], index, { ifAbsent, names });
    },
    async page(row) {
      const own = families.filter(({ keys }) => keys.includes(row.operationKey)).map(({ path }) => path);
      const overlay = await loadOverlay(tree, paths.directory, own);
      return pageOf(row, { catalog: joinLedger(overlay, await ledger()), overlay }, project);
    },
    async coverage(only) {
      const wanted = families.filter(({ name }) => isCovered(name, only));
      const files = await Promise.all(wanted.map(({ name }) => tree.read(routeEvidencePath(paths.directory, name))));
      const work = async ({ catalog, overlay }: LoadedCatalog): Promise<Coverage> => {
        const evidence = await readRouteEvidence(tree, paths.directory, wanted);
        const active = catalog.entries.filter(({ family }) => isCovered(family, only));
        const routes = ROUTE_STAGES.map((route) => routeCoverage(route, active, evidence));
        return { ...countRecords({ ...overlay, imported }, only), routes };
      };
      return kept("coverage", work, [only, files.map((bytes) => bytes && sha256(bytes))]);
    },
    async manual() {
      const { catalog, overlay } = await load();
      return catalogManual(catalog, overlay.imported, await readRecords(project, overlay.families));
    },
  };
}

function contentsOf(loaded: LoadedCatalog): Contents {
  const { families, imported } = loaded.overlay;
  return {
    problems: unreadable(loaded),
    families: families.map(({ name, path, entries }) => ({ name, path, keys: entries.map(({ key }) => key) })),
    notes: outOfStepNotes(loaded),
    targetTable: imported.targetTable,
    unassigned: loaded.unassigned.map(({ id }) => id),
    imported: [...imported.records.keys()],
  };
}

async function pageOf(
  row: AbiRow,
  { catalog, overlay }: Pick<LoadedCatalog, "catalog" | "overlay">,
  project: Project,
): ReturnType<LookUp["page"]> {
  const entry = describedEntries(catalog).find(({ abiId }) => abiId === row.abiId);
  const retired = catalog.retired.some((gone) => gone.row === row);
  if (!entry && !retired) {
    throw new CannotCheck({
      message: `${describeRow(row)} is active, but no shard has an entry for it`,
      help: "run: intrinsic-ledger check",
    });
  }
  const records = await readRecords(project, overlay.families);
  const topic = entry ? operationTopic([entry], () => retired, records) : rowTopic(row, records);
  const remarks = entry && catalog.notice ? [{ title: "About the text", blocks: proseBlocks(catalog.notice) }] : [];
  return { entry: shownEntry(row, entry, records), topic: { ...topic, sections: [...topic.sections, ...remarks] } };
}

function routeCoverage(route: RouteStage, entries: readonly Entry[], evidence: RouteEvidence): RouteCoverage {
  const found: RouteCoverage = { route, passed: 0, unrecorded: 0, listed: [] };
  for (const entry of entries) {
    const result = evidence.resultOf(entry, route);
    const names = { abi_id: entry.abiId, id: entry.id };
    if (result.status === "omitted") {
      found.listed.push({ ...names, status: "omitted", reason: result.reason });
    } else if (result.status === "unrecorded" || !result.refusal) {
      found[result.status === "unrecorded" ? "unrecorded" : "passed"]++;
    } else {
      const { tool, kind, words } = result.refusal;
      const reason = `${tool}${kind === "mismatch" ? " gave other PTX" : ""}: ${words.join(" ")}`;
      found.listed.push({ ...names, status: "refused", reason });
    }
  }
  return found;
}
