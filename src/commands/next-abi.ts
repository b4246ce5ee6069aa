import { posix } from "node:path";
import { applyChanges } from "../core/apply.js";
import { readToml } from "../core/document.js";
import { CannotCheck } from "../core/errors.js";
import { sameText } from "../core/line-ends.js";
import { withLock } from "../core/lock.js";
import { combineReports, gateReport, type Report, runGate } from "../core/report.js";
import { withChanges } from "../core/snapshot.js";
import { plural, rawText } from "../core/text.js";
import { scanToml } from "../core/toml-layout.js";
import { appendRows, newLedger } from "../engine/formats/abi-toml/edit.js";
import { mustParseAbi, nextVersion } from "../engine/formats/abi-toml/parse.js";
import { isChosen } from "../engine/history/context.js";
import type { Checkout } from "../engine/outputs/project.js";
import { withUnreleasedLedger } from "../engine/policy/edit.js";
import { judge } from "../engine/policy/judge.js";
import { parsePolicy } from "../engine/policy/load.js";
import { currentLedger, POLICY_PATH } from "../engine/policy/policy.js";
import { loadShards } from "../intrinsics/catalog/shards.js";
import { openShards } from "../project/catalog.js";
import { type OpenProject, type ProjectOptions, underPolicy } from "../project/open.js";
import { generate } from "./generate.js";

export type NextAbiOptions = ProjectOptions;

/** Starts the next ABI version: an unreleased ledger in which every entry keeps its ID. */
export function nextAbi(project: OpenProject, _options: NextAbiOptions = {}): Promise<Report> {
  return runGate("next-abi", async () => {
    if (isChosen(project.choice)) {
      throw new CannotCheck({ message: `next-abi edits ${POLICY_PATH}`, help: "leave out --policy and --preset" });
    }
    const checkout = await openShards(project, "next-abi");
    return withLock(checkout.root, async () => {
      const report = await startLedger(checkout);
      if (report.outcome !== "pass") return report;
      // The project was opened under the old policy.
      return combineReports([report, await generate(underPolicy(project))]);
    });
  });
}

async function startLedger(checkout: Checkout): Promise<Report> {
  const { root, tree, policy } = checkout;
  const { path, abi, text, entries } = await nextLedger(checkout);
  const overlayPath = posix.join(policy.catalog.directory, "overlay.toml");
  const policyText = withUnreleasedLedger(
    rawText((await tree.read(POLICY_PATH)) ?? Buffer.from("schema = 1\n")),
    policy,
    path,
  );
  // The policy goes last: until it names the new ledger, a second run starts again.
  const changes = new Map([
    [path, text],
    [overlayPath, withAbi(await tree.read(overlayPath), overlayPath, abi)],
    [POLICY_PATH, policyText],
  ]);
  const { problems } = await loadShards(withChanges(tree, changes), parsePolicy(Buffer.from(policyText), POLICY_PATH));
  if (problems.length > 0) {
    const findings = judge(problems, { path: policy.path, severities: {}, waivers: [] });
    return gateReport("next-abi", "the shards and the ledger disagree, so nothing was written", { findings });
  }
  await applyChanges(root, changes);
  return gateReport("next-abi", `started ${path}, with the IDs of ${plural(entries, "entry")}`, {
    checked: { entries },
    notes: [`its signatures may be corrected until you remove \`released = false\` from ${POLICY_PATH}`],
  });
}

/** The tombstones come along, so that no ID ever names two operations. */
async function nextLedger({
  tree,
  policy,
}: Checkout): Promise<{ path: string; abi: number; text: string; entries: number }> {
  const current = currentLedger(policy);
  const refuse = (message: string, help: string): CannotCheck => new CannotCheck({ path: current.path, message, help });
  if (!current.released)
    throw refuse(
      "this ledger is not released yet",
      `go on with it, or remove \`released = false\` from ${POLICY_PATH}`,
    );
  const path = nextVersion(current.path);
  if (!path) throw refuse("this ledger's name holds no ABI version", "name it as in abi-v1.toml");
  const bytes = await tree.read(current.path);
  if (!bytes) throw refuse("there is no ledger to go on from", "run: intrinsic-ledger sync");

  const { intrinsicAbi, rows } = mustParseAbi(bytes, current.path);
  const text = appendRows(newLedger(intrinsicAbi + 1), rows);
  const existing = await tree.read(path);
  if (existing && !sameText(existing, text))
    throw refuse(`${path} already exists`, `delete it, or list it in ${POLICY_PATH} under [[ledger]]`);
  return { path, abi: intrinsicAbi + 1, text, entries: rows.filter(({ status }) => status === "active").length };
}

function withAbi(bytes: Uint8Array = new Uint8Array(), path: string, abi: number): string {
  readToml(bytes, path);
  const text = rawText(bytes);
  const field = scanToml(text).find((statement) => statement.path.join() === "intrinsic_abi");
  return field ? `${text.slice(0, field.valueStart)}${abi}${text.slice(field.end)}` : text;
}
