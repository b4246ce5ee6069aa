import type { Severity } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { memoize } from "../../core/memo.js";
import { conductOf } from "../ledger/conduct.js";
import { isAt } from "../ledger/paths.js";
import type { LedgerFile } from "../ledger/table.js";
import { entriesOver } from "./path-index.js";
import type { PolicyFile, WaiverEntry } from "./schema.js";

/** A policy with its preset applied. Every path is relative to the repository root, with forward slashes. */
export interface Policy {
  /** The file that it was read from. Absent when a preset stands alone. */
  path?: string;
  /** The preset that it extends, or is. */
  preset: string;
  /** One per ABI version, oldest first. */
  ledgers: readonly LedgerPolicy[];
  /** The path of the last ledger that has entries, to which the catalog is joined; or else of the last. */
  ledger: string;
  history: HistoryPolicy;
  catalog: CatalogPolicy;
  outputs: OutputPolicy;
  /** The repository's own emitters. */
  emitters: readonly { name: string; module: string; directory: string }[];
  /** Present in a guarded repository, where it takes the place of our generator. */
  generator?: Generator;
  /** Those that build no catalog, each after the ones whose outputs it reads. */
  generators: readonly Generator[];
  /** Severities that differ from the rules' own. */
  severities: Readonly<Record<string, Severity | "off">>;
  /** Modules that export the repository's own rules. */
  ruleModules: readonly string[];
  waivers: readonly Waiver[];
}

export interface LedgerPolicy extends LedgerFile {
  /** An unreleased ledger must be well formed, but its rows may still change. */
  released: boolean;
  /** The commit up to which its faults are accepted. The IDs that were given out before it stay taken. */
  acceptedUntil?: string;
}

export interface HistoryPolicy {
  /** The first that exists is the published branch. */
  published: readonly string[];
  /** Globs of the tags and branches whose IDs count as published too. */
  releases: readonly string[];
  /** The commit at which auditing starts. */
  start?: string;
  /** Judge a branch by its end alone, for teams that squash. */
  endOnly: boolean;
}

export interface CatalogPolicy {
  /** Holds `overlay.toml`, `overlay/`, `imported.json`, `upstream.lock` and `evidence/`. */
  directory: string;
  /** The files and folders that the outputs depend on, with the ledgers and the modules that the policy names. */
  inputs: readonly string[];
  /** Globs for the files in which `reconcile` rewrites the IDs that it moves. */
  references: readonly string[];
}

export interface OutputPolicy {
  /** Emitters write below it, unless `directories` sends them elsewhere. */
  directory: string;
  /** The built-in emitters that run. Absent: all. */
  emitters?: readonly string[];
  /** Emitter name to folder. */
  directories: Readonly<Record<string, string>>;
  regenerateOnCommit: boolean;
}

/** A program that writes committed files. Each command is a program and its arguments, run with no shell. */
export interface Generator {
  name: string;
  /** With `{root}`, it starts in the work tree and works in that copy of the inputs. Without, it starts in the copy. */
  generate?: readonly string[];
  probe?: readonly string[];
  /** The files, folders and globs that the outputs depend on. */
  inputs: readonly string[];
  /** Those in which outputs may lie. */
  outputs: readonly string[];
  /** If there is one, a file there is an output only if its leading comment holds this text. */
  marker?: string;
  /** How many seconds one run may take. */
  timeout: number;
  /** For the one that builds a catalog: that catalog's folder. */
  catalog?: string;
  /** Outputs that cannot carry the marker. */
  unmarked: readonly string[];
  /** How the outputs record the hashes of their inputs, if they do. */
  stamps?: "cuda-oxide";
}

export interface Waiver extends WaiverEntry {
  /** Where it stands in the policy file. */
  line: number;
}

/** How a caller chooses the policy. */
export interface PolicyOptions {
  /** A policy file on disk, relative to the current folder; or the policy itself, with the keys that a file has. */
  policy?: string | PolicyFile;
  preset?: string;
}

export const POLICY_PATH = "policy/policy.toml";

/** The ledgers of the presets that hold a catalog. */
export const CATALOG_LEDGERS = ["catalog/abi-v1.toml", "intrinsics/abi-v1.toml"];

/** The ledger that the catalog is joined to. */
export function currentLedger(policy: Policy): LedgerPolicy {
  return ledgerAt(policy, policy.ledger);
}

/** The first ledger that has a file. */
export function ledgerOf({ ledgers }: Policy, file: string): LedgerPolicy | undefined {
  const { paths, byPath } = indexOf(ledgers);
  return entriesOver(file, paths).flatMap((path) => (isAt(file, path) ? (byPath.get(path) ?? []) : []))[0];
}

const indexOf = memoize((ledgers: Policy["ledgers"]) => ({
  paths: ledgers.map(({ path }) => path),
  byPath: groupBy(ledgers, ({ path }) => path),
}));

/** What the policy says of one file, or else a released one in the usual format. */
export function ledgerAt(policy: Policy, path: string): LedgerPolicy {
  return { released: true, ...ledgerOf(policy, path), path };
}

/** The part of a policy that decides what a fault counts for. */
export type Verdicts = Pick<Policy, "path" | "severities" | "waivers">;

/** The ledgers whose rows are joined to no catalog. */
export function tableLedgers({ ledgers }: Pick<Policy, "ledgers">): LedgerPolicy[] {
  return ledgers.filter((ledger) => !conductOf(ledger).hasEntries);
}

/** Whether there is no catalog of ours. */
export function hasOnlyTables(policy: Policy): boolean {
  return tableLedgers(policy).length === policy.ledgers.length;
}

/** A policy may be there for its generators alone. */
export function listsOnlyGenerators(policy: Policy): boolean {
  return policy.generators.length > 0 && tableLedgers(policy).length === 0;
}
