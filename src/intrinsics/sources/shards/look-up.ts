import { CannotCheck } from "../../../core/errors.js";
import type { Report } from "../../../core/report.js";
import { type AbiRow, describeRow } from "../../../engine/ledger/model.js";
import type { Project } from "../../../engine/outputs/project.js";
import type { LoadedCatalog } from "../../catalog/load.js";
import type { Entry } from "../../catalog/model.js";
import { ROUTE_STAGES, type RouteStage } from "../../catalog/routes.js";
import { outOfStepNotes, readShards } from "../../catalog/shards.js";
import { describedEntries, findRow } from "../../manual/find-entry.js";
import { proseBlocks } from "../../manual/prose.js";
import { catalogManual, operationTopic, rowTopic, variantOf } from "../../manual/readers/catalog.js";
import { readRecords } from "../../manual/records.js";
import { shownEntry } from "../../manual/shown-entry.js";
import { type RouteEvidence, readRouteEvidence } from "../../proofs/routes/evidence.js";
import { countRecords, type LookUp, type RouteCoverage } from "../look-up.js";

/** A report if the shards cannot be read. They may be out of step with their ledger. */
export async function lookUpShards(project: Project, command: string): Promise<LookUp | Report> {
  const { tree, policy } = await project.checkout();
  const loaded = await readShards({ tree, policy }, command);
  if ("outcome" in loaded) return loaded;
  const { catalog, overlay } = loaded;
  return {
    catalog,
    families: overlay.families,
    notes: outOfStepNotes(loaded),
    find: (name) => rowNamed(name, loaded),
    page: (row) => pageOf(row, loaded, project),
    async coverage(isWanted) {
      const families = overlay.families.filter(({ name }) => isWanted(name));
      const evidence = await readRouteEvidence(tree, policy.catalog.directory, families);
      const active = catalog.entries.filter(({ family }) => isWanted(family));
      return {
        ...countRecords({ ...overlay, imported: [...overlay.imported.records.keys()] }, isWanted),
        routes: ROUTE_STAGES.map((route) => routeCoverage(route, active, evidence)),
      };
    },
    manual: async () => catalogManual(catalog, overlay.imported, await readRecords(project, overlay.families)),
  };
}

function rowNamed(name: string, { catalog, ledger, overlay, unassigned }: LoadedCatalog): AbiRow {
  if (unassigned.some(({ id }) => id === name.trim().toLowerCase())) {
    throw new CannotCheck({ message: `${name} has no ABI ID yet`, help: "run: intrinsic-ledger sync" });
  }
  const uncatalogued = overlay.imported.records.has(name)
    ? { message: `no entry calls ${name}`, help: `to write one, run: intrinsic-ledger add ${name}` }
    : undefined;
  return findRow(name, { catalog, rows: ledger?.rows ?? [], variantOf }, uncatalogued);
}

async function pageOf(row: AbiRow, { catalog, overlay }: LoadedCatalog, project: Project): ReturnType<LookUp["page"]> {
  const entry = describedEntries(catalog).find(({ abiId }) => abiId === row.abiId);
  const retired = catalog.retired.some((gone) => gone.row === row);
  if (!entry && !retired) {
    throw new CannotCheck({
      message: `${describeRow(row)} is active, but no shard has an entry for it`,
      help: "run: intrinsic-ledger check",
    });
  }
  const families = overlay.families.filter(({ name }) => name === entry?.family);
  const records = await readRecords(project, families);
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
