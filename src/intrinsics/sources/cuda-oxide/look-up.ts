import { posix } from "node:path";
import * as z from "zod";
import { CannotCheck } from "../../../core/errors.js";
import { groupBy } from "../../../core/group.js";
import type { Snapshot } from "../../../core/snapshot.js";
import { compareText } from "../../../core/text.js";
import { mustParseAbi } from "../../../engine/formats/abi-toml/parse.js";
import { type AbiRow, describeRow } from "../../../engine/ledger/model.js";
import type { Project } from "../../../engine/outputs/project.js";
import type { Policy } from "../../../engine/policy/policy.js";
import { mustRead } from "../../catalog/must-read.js";
import { findRow, indexOf } from "../../manual/find-entry.js";
import { rowTopic } from "../../manual/readers/catalog.js";
import { readHistory } from "../../manual/readers/history.js";
import { shownFacts, shownRow } from "../../manual/shown-entry.js";
import { type Coverage, countRecords, isCovered, type LookUp, listEntries, type RouteCoverage } from "../look-up.js";
import { openCatalogJson } from "./catalog-json.js";
import { type Entries, type RecordedCatalog, type RecordedEntry, readEntries } from "./entries.js";
import { recordedManual } from "./manual.js";
import { entryTopic, evidenceOf, syntaxOf, variantOf } from "./pages.js";
import { readTheirs } from "./read.js";

interface Opened extends Pick<Entries, "llvm" | "excluded"> {
  catalog: RecordedCatalog;
  rows: readonly AbiRow[];
  notes: string[];
}

/** `catalog.json`, joined to the ledger. Throws `InvalidInput` if either cannot be read. */
export async function openRecordedCatalog(snapshot: Snapshot, policy: Policy): Promise<Opened> {
  const { document, notes } = await openCatalogJson(snapshot, policy);
  const { catalogVersion, intrinsicAbi, llvm, excluded, entries: all } = readEntries(document);
  const { rows } = mustParseAbi(await mustRead(snapshot, policy.ledger), policy.ledger);
  const tombstones = rows.filter(({ status }) => status === "tombstone");
  const entries = all.filter(({ key }) => !tombstones.some(({ operationKey }) => operationKey === key));
  const families = [...groupBy(entries, ({ family }) => family)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, own]) => ({ name, path: document.path, title: name, introduction: "", modifiers: {}, entries: own }));
  const catalog = {
    catalogVersion,
    intrinsicAbi,
    notice: "",
    paths: { overlay: posix.join(policy.catalog.directory, "overlay.toml"), ledger: policy.ledger },
    families,
    entries: families.flatMap((family) => family.entries),
    retired: tombstones.map((row) => ({ row })),
    excluded: [],
  };
  return { catalog, rows, notes, llvm, excluded };
}

export async function lookUpRecorded(project: Project): Promise<LookUp> {
  const { tree, policy } = await project.checkout();
  const { catalog, rows, notes, llvm, excluded } = await openRecordedCatalog(tree, policy);
  const coverage = async (only?: string): Promise<Coverage> => ({
    ...countRecords({ imported: await importedSymbols(tree, policy), families: catalog.families, excluded }, only),
    routes: routeCoverage(catalog.entries, only),
  });
  return {
    families: catalog.families,
    notes,
    entries: async () => listEntries(catalog.entries),
    find: (name) => findRow(name, rows, async () => indexOf(catalog, variantOf)),
    coverage,
    async page(row) {
      const entry = catalog.entries.find(({ key }) => key === row.operationKey);
      if (!entry && row.status === "active") {
        const message = `${describeRow(row)} is active, but catalog.json has no entry for it`;
        throw new CannotCheck({ message, help: "run: intrinsic-ledger generate" });
      }
      const history = await readHistory(project, policy);
      const shown = shownRow(row, history);
      if (!entry) return { entry: shown, topic: rowTopic(row, history) };
      const facts = shownFacts(entry, { syntax: syntaxOf(entry), evidence: evidenceOf(entry) });
      return { entry: { ...shown, ...facts, recorded: entry.recorded }, topic: entryTopic([entry], history) };
    },
    async manual() {
      return recordedManual(catalog, llvm, await coverage(), await readHistory(project, policy));
    },
  };
}

const importedSchema = z.object({ intrinsics: z.array(z.object({ llvm_name: z.string() })) });

async function importedSymbols(snapshot: Snapshot, policy: Policy): Promise<string[]> {
  const { intrinsics } = await readTheirs(
    snapshot,
    posix.join(policy.catalog.directory, "imported.json"),
    importedSchema,
  );
  return intrinsics.map(({ llvm_name: symbol }) => symbol);
}

function routeCoverage(all: readonly RecordedEntry[], only: string | undefined): RouteCoverage[] {
  const backendsOf = ({ recorded }: RecordedEntry): string[] => recorded.backends.map(({ name }) => name);
  const entries = all.filter(({ family }) => isCovered(family, only));
  return [...new Set(all.flatMap(backendsOf))].map((route) => {
    const passed = entries.filter((entry) => backendsOf(entry).includes(route)).length;
    return { route, passed, unrecorded: entries.length - passed, listed: [] };
  });
}
