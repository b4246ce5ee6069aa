import type { Fault, Problem } from "../../core/finding.js";
import type { AbiRow } from "../../engine/ledger/model.js";
import { faultsFrom, type Rule } from "../../engine/policy/rule.js";
import type { LedgerStep } from "../../engine/policy/rules/ledger/step.js";
import type { Layout, UNSPECIFIED } from "../ptx/layout.js";
import type { Operation } from "../ptx/operation.js";
import type { Support, TargetTable } from "../ptx/targets.js";

/** An entry as its shard defines it, before it is joined to the ledger. */
export interface Definition extends Operation {
  /** What joins it to its ledger row. */
  key: string;
  family: string;
  /** The operation of which it is a variant, such as `dp4a`. Variants share a page of the manual. */
  operation: string;
  /** Prose is plain text in which `backticks` mark code and a blank line starts a paragraph. */
  summary: string;
  description: string;
  /** What a caller must ensure, or `null` if every call is safe. */
  safety: string | null;
  /** The title of its section in the PTX ISA. */
  isa: string;
  /** Clang's builtin for the LLVM record, if it has one. */
  builtin?: string;
  /** More names that the C header offers, where the compiler lacks them. */
  aliases: readonly string[];
  /** Uses of CUDA's own names that compile to its instruction, such as `__ballot_sync(unsigned, int)`. */
  cudaUses?: readonly string[];
  /** External symbols that the C header and the IR library define. */
  externs: readonly string[];
  /** The routes that leave it out, each with the reason. */
  omit: Readonly<Partial<Record<Route, string>>>;
  /** @internal Where its shard disagrees with its instructions. `effects` and the state spaces are already corrected. */
  slips?: readonly Slip[];
  /** @internal The value that its example passes for an immediate, by name, where the shard chooses one. */
  typical?: Readonly<Record<string, number>>;
  /** @internal How its fragments are spread over threads, by operand. */
  layouts?: Readonly<Record<string, Layout | typeof UNSPECIFIED>>;
  /** @internal Every note of its family. Only the manual works out which of them apply. */
  familyNotes?: readonly Note[];
  /** It still works, and its callers are warned. */
  deprecation?: Notice;
  /** Why it was retired. */
  retirement?: Notice;
  /** The name that the bindings prefer. `id` is then a deprecated alias. */
  betterName?: string;
  /** Where it is written. The line is looked up on demand. */
  source: { path: string; line(): number };
}

/** A paragraph for the manual, on the page of each entry that meets every condition. */
export interface Note {
  when: readonly { words: readonly string[]; present: boolean }[];
  text: string;
}

/** Something that a shard says, and that the entry's own instructions contradict or cannot confirm. */
export interface Slip {
  rule: `catalog/${"claims-too-little" | "operand-misused" | "carry-unpaired" | "unknown-opcode"}`;
  message: string;
  help: string;
}

/** What an entry's users are told when it is deprecated or retired. */
export interface Notice {
  reason?: string;
  /** The name of the entry to use instead. */
  use?: string;
}

export type Route = "llvm" | "cuda" | "rust";

export interface Entry extends Definition {
  abiId: string;
  /** Only in a catalog that another generator builds. */
  recorded?: RecordedFacts;
}

/** What cuda-oxide's catalog records of an entry, and our shards do not. `show` prints it as JSON. */
export interface RecordedFacts {
  rust: { path: string; canonical: string; compatibility: readonly string[]; safe_because: string | null };
  /** The instruction, with the kind of each operand. */
  pattern: string;
  /** The threads that take part, such as `warp`. */
  scope: string;
  claims: readonly SelectorClaim[];
  backends: readonly BackendRoute[];
  isa_url: string;
}

/** Where an entry works when its selectors, such as `kind`, have these values. Most entries have none. */
export interface SelectorClaim {
  selectors: Readonly<Record<string, string>>;
  support: readonly Support[];
}

/** How one compiler back end reaches an entry, and the evidence for that. */
export interface BackendRoute {
  name: string;
  mechanism: string;
  claims: readonly SelectorClaim[];
  status: string;
  profile: string;
  version: string;
  stages: readonly { stage: string; outcome: string; mechanism: string; targets: readonly string[]; detail: string }[];
}

/** What is held against the other families and the ledger. A `Definition` is one. */
export interface Outline
  extends Pick<Definition, "id" | "key" | "aliases" | "externs" | "source">,
    Pick<Definition, "betterName" | "deprecation" | "retirement"> {
  llvm: { symbol: string } | null;
  slips?: readonly Slip[];
}

export interface Family<Member = Entry> {
  name: string;
  /** Its shard. */
  path: string;
  title: string;
  introduction: string;
  /** More words by which the manual's search finds it. */
  keywords?: readonly string[];
  /** What each modifier means, sorted by modifier. */
  modifiers: Readonly<Record<string, string>>;
  /** A CUDA C kernel that uses the generated header, and the target to build it for. */
  example?: { code: string; target: string };
  /** The entries that are not retired: in the order of their forms, and within a form by ID. */
  entries: readonly Member[];
}

/** An LLVM record that is left out on purpose. */
export interface Exclusion {
  symbol: string;
  family: string;
  reason: "does-not-lower" | "ptxas-refuses" | "internal";
  note: string;
}

export interface Catalog {
  catalogVersion: string;
  intrinsicAbi: number;
  /** What every manual of this catalog must tell its readers, such as who wrote the descriptions. May be empty. */
  notice: string;
  /** The paths of the inputs that are not shards. */
  paths: { overlay: string; ledger: string };
  /** Sorted by name. */
  families: readonly Family[];
  /** The entries of every family. */
  entries: readonly Entry[];
  /** Each tombstone, with its entry while a shard still describes it. */
  retired: readonly { row: AbiRow; entry?: Entry }[];
  excluded: readonly Exclusion[];
  /** The targets and PTX versions of the pinned llc, where they are more than every catalog has. */
  targetTable?: TargetTable;
}

/** A catalog without its entries. A `Catalog` is one. */
export interface CatalogHead
  extends Pick<Catalog, "catalogVersion" | "intrinsicAbi" | "notice" | "paths" | "targetTable"> {
  families: readonly Pick<Family, "name" | "path" | "title">[];
  retired: readonly { row: AbiRow; entry?: Pick<Entry, "retirement"> }[];
}

/** A rule that a program or a repository adds. `check` sees each version of the ledger. */
export interface OwnRule extends Rule<LedgerStep> {
  checkCatalog?(catalog: Catalog): readonly Fault[];
}

export function runCatalogRules(rules: readonly OwnRule[], catalog: Catalog): Problem[] {
  return rules.flatMap((rule) => {
    const faults = rule.checkCatalog ? faultsFrom(rule.id, rule.checkCatalog(catalog)) : [];
    return faults.map((fault) => ({ ...fault, rule: rule.id }));
  });
}

/** A `Catalog`, of another kind of entries. */
export interface CatalogOf<Member> extends Omit<Catalog, "families" | "entries" | "retired"> {
  families: readonly Family<Member>[];
  entries: readonly Member[];
  retired: readonly { row: AbiRow; entry?: Member }[];
}
