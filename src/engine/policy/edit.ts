import { stringify } from "smol-toml";
import { CannotCheck } from "../../core/errors.js";
import { groupBy } from "../../core/group.js";
import { withLineEndsOf } from "../../core/line-ends.js";
import { appendToList } from "../../core/merge/toml-list.js";
import type { Snapshot } from "../../core/snapshot.js";
import { rawText } from "../../core/text.js";
import { type Statement, scanToml } from "../../core/toml-layout.js";
import { existsIn } from "../ledger/paths.js";
import { parsePolicy } from "./load.js";
import { POLICY_PATH, type Policy, type Waiver } from "./policy.js";
import { readPreset } from "./presets.js";
import type { LedgerEntry, PolicyFile } from "./schema.js";

/** A policy's text, as it was saved, with an unreleased ledger after its others. */
export function withUnreleasedLedger(text: string, policy: Policy, path: string): string {
  // A list takes the place of the preset's, so a policy that had none must now name the implied ledgers too.
  const implied = statementsOf(text, "ledger").length > 0 ? [] : impliedLedgers(policy);
  return withItems(text, "ledger", [...implied, { path, released: false }]);
}

/** The ledgers that the work tree's policy has without listing them, and whose files exist. */
export async function unwrittenLedgers({ tree, policy }: { tree: Snapshot; policy: Policy }): Promise<LedgerEntry[]> {
  const saved = await tree.read(POLICY_PATH);
  const inUse: LedgerEntry[] = [];
  for (const implied of saved && statementsOf(rawText(saved), "ledger").length > 0 ? [] : impliedLedgers(policy))
    if (await existsIn(tree, implied.path)) inUse.push(implied);
  return inUse;
}

/** The text of the work tree's policy with more ledgers and generators. If there is none yet, it starts with `history`. */
export async function policyWithLedgers(
  { tree, policy }: { tree: Snapshot; policy: Policy },
  entries: readonly LedgerEntry[],
  history: PolicyFile["history"],
  generators: readonly object[] = [],
): Promise<string> {
  const saved = await tree.read(POLICY_PATH);
  const start = saved ? rawText(saved) : newPolicy(policy.preset, history);
  const text = withItems(withItems(start, "generator", generators), "ledger", entries);
  // This throws rather than let a policy be saved that could not be read again.
  parsePolicy(Buffer.from(text), POLICY_PATH);
  return text;
}

/** Whether a `[[generator]]` may be added. TOML allows none beside a `[generator]`. */
export async function takesGenerators(tree: Snapshot): Promise<boolean> {
  const saved = await tree.read(POLICY_PATH);
  return !saved || statementsOf(rawText(saved), "generator").every(({ path }) => typeof path[1] === "number");
}

export function newPolicy(preset: string, history: PolicyFile["history"] = {}): string {
  return stringify({
    schema: 1,
    ...(preset !== "default" && { extends: preset }),
    ...(Object.keys(history).length > 0 && { history }),
  });
}

/** The ledgers that a policy has if it lists none. */
function impliedLedgers({ preset, ledger }: Policy): readonly LedgerEntry[] {
  return readPreset(preset).ledger ?? [{ path: ledger }];
}

/** A policy's text without the waivers at some places in its list, and with others after the rest. */
export function withWaivers(text: string, added: readonly Waiver[], removed: readonly number[]): string {
  const byPlace = groupBy(statementsOf(text, "waiver"), ({ path }) => path[1]);
  let [edited, at] = ["", 0];
  for (const place of removed.toSorted((a, b) => a - b)) {
    const own = byPlace.get(place);
    if (!own) {
      const message = "a waiver that must be rewritten stands in an inline list";
      throw new CannotCheck({ path: POLICY_PATH, message, help: "write each waiver as a [[waiver]] table" });
    }
    edited += text.slice(at, own[0].start);
    const lineEnd = text.indexOf("\n", own.at(-1)?.end) + 1 || text.length;
    at = lineEnd + (/^\r?\n/.exec(text.slice(lineEnd))?.[0].length ?? 0);
  }
  return withItems(
    edited + text.slice(at),
    "waiver",
    added.map(({ line: _line, ...waiver }) => waiver),
  );
}

function statementsOf(text: string, list: string): Statement[] {
  return scanToml(text).filter(({ path }) => path[0] === list);
}

function withItems(text: string, list: string, items: readonly object[]): string {
  if (items.length === 0) return text;
  // TOML forbids `[[ledger]]` after `ledger = [ … ]`, so there the items join that list.
  const inline = statementsOf(text, list).find(({ path }) => path.length === 1);
  if (inline) return appendToList(text, inline, items.map(inlineTable));
  return text.trimEnd() + withLineEndsOf(text, `\n\n${stringify({ [list]: items })}`);
}

function inlineTable(entry: object): string {
  const pairs = Object.entries(entry).map(([key, value]) => stringify({ [key]: value }).trim());
  return `{ ${pairs.filter(Boolean).join(", ")} }`;
}
