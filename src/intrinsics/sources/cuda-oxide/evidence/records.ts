// The record that an entry needs in each profile.
import { isDeepStrictEqual } from "node:util";
import { ptxFeature, type Support } from "../../../ptx/targets.js";
import { floorsOf, type Lowering, llcRoute, mechanismOf, type SpelledEntry } from "../overlay.js";
import type { EvidenceFiles, EvidenceRecord } from "./files.js";

/** With no route, it is the record in the overlay's main profile, which their generator asks of every entry. */
export interface Need {
  profile: string;
  route?: Lowering;
}

/** The records that an entry lacks, or that are about an earlier form of it. */
export function unmetNeeds(
  entry: SpelledEntry,
  mainProfile: string,
  files: EvidenceFiles,
  skipTerminal = false,
): Need[] {
  const { id, backend_lowerings: routes } = entry.fields;
  const needs: Need[] = [
    ...routes.map((route) => ({ profile: route.evidence_profile, route })),
    { profile: mainProfile },
  ];
  return needs.filter(({ profile, route }) => {
    const record = files.recordIn(profile, id);
    if (!record) return !files.hasMatrixFor(profile, id);
    const isUnfinished = !skipTerminal && record.stages?.some(({ detail }) => String(detail).endsWith(NO_TERMINAL));
    return isUnfinished || !describes(record, entry) || !covers(record, entry, route ?? llcRoute(entry));
  });
}

/** How a stage ends after `--skip-terminal`. A later `sync` finishes such a record, and leaves those that people wrote. */
export const NO_TERMINAL = "No later stage was run.";

/** What a record repeats of its entry. */
export function factsOf({ fields }: SpelledEntry): EvidenceRecord {
  const { id, source, source_record, llvm_symbol, llvm_arguments, llvm_results } = fields;
  return { id, source, source_record, ...(llvm_symbol && { llvm_symbol, llvm_arguments, llvm_results }) };
}

function describes(record: EvidenceRecord, { fields }: SpelledEntry): boolean {
  const { llvm_symbol, llvm_arguments = [], llvm_results = [], expected_ptx } = record;
  return isDeepStrictEqual(
    [llvm_symbol ?? undefined, llvm_arguments, llvm_results, expected_ptx],
    [fields.llvm_symbol, fields.llvm_arguments, fields.llvm_results, fields.expected_ptx],
  );
}

/** libNVVM chooses its own PTX version, so only llc's must be the floor. Their oldest records have no stages. */
function covers({ stages = [] }: EvidenceRecord, entry: SpelledEntry, route?: Lowering): boolean {
  if (stages.length === 0) return true;
  const tried = stages
    .filter(({ stage, mechanism }) => stage === "backend_codegen" && mechanism === mechanismOf(route))
    .map(({ targets }) => targets.map((word) => word.replace("compute_", "sm_")));
  return floorsOf(entry, route).some((on) => {
    const wanted = route === llcRoute(entry) ? stageTargets(on) : [on.target];
    return tried.some((targets) => wanted.every((word) => targets.includes(word)));
  });
}

/** Such as `["sm_80", "ptx70"]`. */
export function stageTargets({ target, ptx }: Support): string[] {
  return [target, ptxFeature(ptx).slice(1)];
}

const POINTERS = new Map([
  ["global_ptr", "ptr addrspace(1)"],
  ["shared_ptr", "ptr addrspace(3)"],
  ["shared_cluster_ptr", "ptr addrspace(7)"],
  ["generic_ptr", "ptr"],
]);

/** What a record adds once a call of the intrinsic has compiled, and its declaration was found to be as imported. */
export function typedFacts({ fields }: SpelledEntry): object {
  const concrete = (type: string): string =>
    POINTERS.get(type === "anyptr" ? `${fields.selected_address_space}_ptr` : type) ?? type;
  return {
    resolved_llvm_symbol: fields.resolved_llvm_symbol,
    concrete_llvm_arguments: fields.llvm_arguments.map(concrete),
    concrete_llvm_results: fields.llvm_results,
    declaration_attributes_canonicalized: true,
  };
}
