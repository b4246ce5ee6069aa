import { posix } from "node:path";
import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import { compareAbiIds } from "../engine/ledger/abi-id.js";
import { type Dumps, dumpLlvm, readDump } from "../intrinsics/catalog/llvm/dump.js";
import { formatImported, type Imported } from "../intrinsics/catalog/llvm/imported.js";
import {
  type ChangeGroup,
  groupChanges,
  type RecordChange,
  recordChanges,
} from "../intrinsics/catalog/llvm/record-changes.js";
import { recordsOf } from "../intrinsics/catalog/llvm/tablegen.js";
import type { Entry } from "../intrinsics/catalog/model.js";
import { loadShards, unreadable } from "../intrinsics/catalog/shards.js";
import { findTool, requireTool } from "../intrinsics/toolchain/find.js";
import { Llc } from "../intrinsics/toolchain/llc.js";
import { lockPath, type Pins, readPins, satisfiesPin } from "../intrinsics/toolchain/pins.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface ExtractOptions extends ProjectOptions {
  intrinsicsJson?: string;
  nvptxJson?: string;
  llvmSrc?: string;
  llvmTblgen?: string;
  /** Report the changes, and write nothing. */
  dryRun?: boolean;
}

export interface ExtractReport extends Report {
  /** The entries whose LLVM record differs from the one that was imported before. */
  changed?: { abi_id: string; id: string; changes: RecordChange[] }[];
  /** The same changes, with equal ones together and those that matter first. */
  groups?: ChangeGroup[];
}

/** Writes `imported.json`, and says which entries that affects. */
export function extract(project: OpenProject, options: ExtractOptions = {}): Promise<ExtractReport> {
  return runGate("extract", async () => {
    const { root, policy, tree, source } = await project.checkout();
    source.requireShards("extract");
    const { directory } = policy.catalog;
    const pins = await readPins(tree, directory);
    const { dumps, version } = await readSource(options, pins);
    const records = new Map(recordsOf(dumps.intrinsics, dumps.nvptx).map((record) => [record.symbol, record]));
    if (records.size === 0) {
      throw new CannotCheck({ message: "the dump holds no NVVM intrinsic", help: "dump llvm/IR/Intrinsics.td" });
    }

    const loaded = await loadShards(tree, policy);
    const before = loaded.overlay.imported;
    const after: Imported = { records, llvmVersion: version ?? versionOfDump(records, before) };
    const changed = changedEntries(loaded.catalog.entries, before, after);

    const path = posix.join(directory, "imported.json");
    if (!options.dryRun) await applyChanges(root, new Map([[path, formatImported(after)]]));
    const notes: string[] = [];
    if (version && !satisfiesPin(pins.llvm, version)) {
      notes.push(`this is LLVM ${version}, and ${lockPath(directory)} pins ${pins.llvm}`);
    }
    notes.push(...(await unlistedTargetNotes(pins, directory)));
    if (before.records.size > 0 && unreadable(loaded).length > 0) {
      notes.push("entries in files that could not be read were not compared; run: intrinsic-ledger check");
    }
    const read = `${plural(records.size, "record")} of LLVM ${after.llvmVersion}`;
    const written = `${options.dryRun ? "not written" : "written"} to ${path}`;
    const summary = `${read}, ${written}; ${plural(changed.length, "entry")} changed`;
    const checked = { records: records.size, entries: loaded.catalog.entries.length };
    return { ...gateReport("extract", summary, { checked, notes }), changed, groups: groupChanges(changed) };
  });
}

/** A dump does not name its LLVM, but one with the same facts as before is as good as the same version. */
function versionOfDump(records: Imported["records"], before: Imported): string {
  const dumped: Imported = { llvmVersion: "unknown", records };
  const isKept = (symbol: string): boolean => records.has(symbol) && recordChanges(symbol, before, dumped).length === 0;
  const isSame = records.size === before.records.size && [...before.records.keys()].every(isKept);
  return isSame ? before.llvmVersion : dumped.llvmVersion;
}

function changedEntries(
  entries: readonly Entry[],
  before: Imported,
  after: Imported,
): NonNullable<ExtractReport["changed"]> {
  return entries
    .flatMap(({ abiId, id, llvm }) => {
      const changes = llvm ? recordChanges(llvm.symbol, before, after) : [];
      return changes.length > 0 ? { abi_id: abiId, id, changes } : [];
    })
    .sort((a, b) => compareAbiIds(a.abi_id, b.abi_id));
}

/** The lines that the lock needs for whatever the pinned llc can emit and the catalog does not know. */
async function unlistedTargetNotes(pins: Pins, directory: string): Promise<string[]> {
  const llc = await findTool("llc", { pins });
  if (!llc?.pinned) return [];
  const { ptx = [], targets = {} } = await new Llc(llc).additionsTo(pins.targetTable);
  const named = Object.entries(targets).map(([name, first]) => `targets.${name} = "${first}"`);
  const lines = [...(ptx.length > 0 ? [`ptx = ${JSON.stringify(ptx)}`] : []), ...named];
  return lines.map(
    (line) => `llc ${llc.version} can emit more; to use it, add under [llvm] in ${lockPath(directory)}: ${line}`,
  );
}

async function readSource(
  { intrinsicsJson, nvptxJson, llvmSrc, llvmTblgen }: ExtractOptions,
  pins: Pins,
): Promise<{ dumps: Dumps; version?: string }> {
  const named = llvmSrc !== undefined || llvmTblgen !== undefined;
  const nvptx = nvptxJson === undefined ? undefined : readDump(nvptxJson);
  if (intrinsicsJson !== undefined) {
    if (!named) return { dumps: { intrinsics: readDump(intrinsicsJson), nvptx } };
    throw new CannotCheck({
      message: "two sources were given",
      help: "give either --intrinsics-json, or --llvm-src and --llvm-tblgen",
    });
  }
  const tblgen = await requireTool("llvm-tblgen", { path: llvmTblgen, pins });
  if (!tblgen.pinned && !named) {
    throw new CannotCheck({
      message: `the lock pins LLVM ${pins.llvm}, and the llvm-tblgen that was found is ${tblgen.version}`,
      help: `run: intrinsic-ledger toolchain install; or, to import that version, add --llvm-tblgen ${tblgen.path}`,
    });
  }
  const dumps = await dumpLlvm(tblgen, llvmSrc);
  // Patch releases have the same intrinsics, so they give the same file.
  return { dumps: { ...dumps, nvptx: nvptx ?? dumps.nvptx }, version: tblgen.version.split(".").slice(0, 2).join(".") };
}
