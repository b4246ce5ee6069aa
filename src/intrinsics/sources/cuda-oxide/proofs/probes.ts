import { posix } from "node:path";
import * as z from "zod";
import type { Document } from "../../../../core/document.js";
import { InvalidInput } from "../../../../core/errors.js";
import type { Fault } from "../../../../core/finding.js";
import { memoize } from "../../../../core/memo.js";
import type { Snapshot } from "../../../../core/snapshot.js";
import { decodeText, splitList } from "../../../../core/text.js";
import { noSuchEntry, requireFamilies } from "../../../catalog/names.js";
import type { SelectionOptions } from "../../../proofs/selection.js";
import { type IrFile, readIrFile } from "../../../ptx/ir-file.js";
import type { Support } from "../../../ptx/targets.js";
import { entryFields, llvmFields, lowering, type Pattern, type Requirement, readFields } from "../format.js";
import { REGENERATE } from "../read.js";
import { type Demand, demandsOn } from "./demands.js";
import { checkablePattern } from "./pattern.js";

const probedEntry = entryFields
  .extend({
    rust: z.object({ abi_id: z.string() }),
    backend: z.object({
      gpu_target: z.string().regex(/^sm_\d+[a-z]?$/, "expected a target such as sm_80"),
      ptx_feature: z.string().regex(/^\+ptx\d{2,}$/, "expected a feature such as +ptx70"),
    }),
    backend_lowerings: z.array(lowering).default([]),
    llvm: llvmFields.extend({ properties: z.array(z.string()).default([]) }).nullish(),
    expected_ptx: checkablePattern,
  })
  .loose();

type ProbedEntry = z.infer<typeof probedEntry>;

export interface Declaration {
  symbol: string;
  /** As they were imported from TableGen, such as `IntrNoMem` and `ImmArg<arg1>`. */
  properties: readonly string[];
}

/** A probe that their generator wrote, and what its entry says of it. */
export interface Probe {
  id: string;
  abiId: string;
  /** Its file; none before the entry is generated. */
  path?: string;
  ir: IrFile;
  expected: Pattern;
  demands: readonly Demand[];
  /** The LLVM intrinsic that it calls, unless it is inline PTX. */
  declaration?: Declaration;
  /** Where the entry stands. */
  place(): Omit<Fault, "message" | "help">;
}

/** The probe file of an entry of `catalog.json`. */
export interface CatalogProbe extends Probe {
  /** Where their evidence was taken. */
  recordedOn: Support;
  /** What the entry claims of the instruction, and of the route through llc. */
  claims: { instruction: Requirement; llc: Requirement };
}

/** The probes of every entry, or of those that the options name. `intrinsic` may also be an LLVM name. */
export async function selectProbes(
  tree: Snapshot,
  catalog: Document,
  options: SelectionOptions,
): Promise<CatalogProbe[]> {
  const intrinsics = entriesOf(catalog);
  const chosen = choose(intrinsics, options);
  return Promise.all(
    chosen.map(async (entry): Promise<CatalogProbe> => {
      const { id, rust, backend, target, llvm } = entry;
      const route = entry.backend_lowerings.find((lowering) => lowering.backend === "llvm_nvptx");
      const isTyped = llvm && route?.mechanism !== "inline_ptx";
      const key = (): (string | number)[] => ["intrinsics", intrinsics.indexOf(entry), "id"];
      return {
        id,
        abiId: rust.abi_id,
        ...(await readProbeFile(tree, posix.join(posix.dirname(catalog.path), "probes"), id)),
        expected: entry.expected_ptx,
        demands: demandsOn(entry),
        recordedOn: { target: backend.gpu_target, ptx: backend.ptx_feature.replace(/^\+ptx(\d+)(\d)$/, "$1.$2") },
        ...(isTyped && { declaration: { symbol: llvm.resolved_symbol ?? llvm.symbol, properties: llvm.properties } }),
        claims: { instruction: target, llc: route?.target ?? target },
        place: () => ({ path: catalog.path, line: catalog.lineOf(key()), abi_id: rust.abi_id, catalog_id: id }),
      };
    }),
  );
}

/** Whether the catalog has an entry of that name. */
export function isGenerated(catalog: Document, name: string): boolean {
  return entriesOf(catalog).some((entry) => namesOf(entry).includes(name));
}

const entriesOf = memoize(
  (catalog: Document): ProbedEntry[] => readFields(catalog, z.object({ intrinsics: z.array(probedEntry) })).intrinsics,
);

function namesOf({ id, rust, llvm }: ProbedEntry): string[] {
  return [id, rust.abi_id, llvm?.symbol, llvm?.resolved_symbol].filter((name) => typeof name === "string");
}

function choose(entries: readonly ProbedEntry[], { intrinsic, family }: SelectionOptions): ProbedEntry[] {
  const families = family === undefined ? undefined : splitList(family);
  const known = [...new Set(entries.map((entry) => entry.family))].sort().map((name) => ({ name }));
  requireFamilies(families, known);
  const chosen = entries
    .filter((entry) => families?.includes(entry.family) ?? true)
    .filter((entry) => intrinsic === undefined || namesOf(entry).includes(intrinsic));
  if (chosen.length > 0 || intrinsic === undefined) return chosen;
  const otherwise = "run: intrinsic-ledger list; for an entry that is not generated yet, give --candidate";
  throw noSuchEntry(intrinsic, entries.flatMap(namesOf), otherwise);
}

/** An entry whose two back ends need different IR has a file for each. */
async function readProbeFile(tree: Snapshot, folder: string, id: string): Promise<Pick<Probe, "path" | "ir">> {
  for (const path of [`${folder}/${id}.llvm_nvptx.ll`, `${folder}/${id}.ll`]) {
    const bytes = await tree.read(path);
    if (bytes) return { path, ir: readIrFile(decodeText(bytes, path)) };
  }
  throw new InvalidInput({ path: `${folder}/${id}.ll`, message: `${id} has no probe file`, help: REGENERATE });
}

/** The probe with other values for its selectors; nothing if one of them is not a modifier, such as `kind::f16`. */
export function withSelectors(probe: Probe, selectors: Readonly<Record<string, string>>): Probe | undefined {
  let { text } = probe.ir;
  let { modifiers } = probe.expected;
  for (const [name, value] of Object.entries(selectors)) {
    const [old, wanted] = [modifiers.find((modifier) => modifier.startsWith(`${name}::`)), `${name}::${value}`];
    if (old === wanted) continue;
    if (old === undefined || !text.includes(`.${old}`)) return undefined;
    text = text.replaceAll(`.${old}`, () => `.${wanted}`);
    // The variants of one probe share a module.
    text = text.replaceAll("@probe_", `@probe_${value.replace(/\W/g, "_")}_`);
    modifiers = modifiers.with(modifiers.indexOf(old), wanted);
  }
  return text === probe.ir.text
    ? probe
    : { ...probe, ir: readIrFile(text), expected: { ...probe.expected, modifiers } };
}
