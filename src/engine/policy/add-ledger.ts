import { stringify } from "smol-toml";
import { withLineEndsOf } from "../../core/line-ends.js";
import { appendToList } from "../../core/merge/toml-list.js";
import type { Snapshot } from "../../core/snapshot.js";
import { rawText } from "../../core/text.js";
import { scanToml } from "../../core/toml-layout.js";
import { parsePolicy } from "./load.js";
import { POLICY_PATH, type Policy } from "./policy.js";
import { readPreset } from "./presets.js";
import type { LedgerEntry } from "./schema.js";

/** A policy's text, as it was saved, with an unreleased ledger after its others. */
export function withUnreleasedLedger(text: string, policy: Policy, path: string): string {
  return withLedger(text, { path, released: false }, impliedLedgers(policy));
}

/** The text of the work tree's policy with one more ledger. `branch` is the default one, if the preset would miss it. */
export async function policyWithLedger(
  { tree, policy }: { tree: Snapshot; policy: Policy },
  entry: LedgerEntry,
  branch: string | undefined,
): Promise<string> {
  const inUse: LedgerEntry[] = [];
  for (const implied of impliedLedgers(policy)) {
    if (implied.path !== entry.path && (await tree.read(implied.path))) inUse.push(implied);
  }
  const saved = await tree.read(POLICY_PATH);
  const text = withLedger(saved ? rawText(saved) : newPolicy(policy.preset, branch), entry, inUse);
  // This throws rather than let a policy be saved that could not be read again.
  parsePolicy(Buffer.from(text), POLICY_PATH);
  return text;
}

function newPolicy(preset: string, branch: string | undefined): string {
  return stringify({
    schema: 1,
    ...(preset !== "default" && { extends: preset }),
    ...(branch && { history: { published: [`upstream/${branch}`, `origin/${branch}`, branch] } }),
  });
}

/** The ledgers that a policy has if it lists none. */
function impliedLedgers({ preset, ledger }: Policy): readonly LedgerEntry[] {
  return readPreset(preset).ledger ?? [{ path: ledger }];
}

/** A list takes the place of the preset's, so a policy that had none must now name the `implied` ledgers too. */
function withLedger(text: string, entry: LedgerEntry, implied: readonly LedgerEntry[]): string {
  const listed = scanToml(text).filter(({ path }) => path[0] === "ledger");
  // TOML forbids `[[ledger]]` after `ledger = [ … ]`, so there the entry joins that list.
  const inline = listed.find(({ path }) => path.length === 1);
  if (inline) return appendToList(text, inline, [inlineTable(entry)]);
  const tables = stringify({ ledger: listed.length > 0 ? [entry] : [...implied, entry] });
  return text.trimEnd() + withLineEndsOf(text, `\n\n${tables}`);
}

function inlineTable(entry: LedgerEntry): string {
  const pairs = Object.entries(entry).map(([key, value]) => stringify({ [key]: value }).trim());
  return `{ ${pairs.filter(Boolean).join(", ")} }`;
}
