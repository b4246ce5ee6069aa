import { gateReport, type Report } from "../../core/report.js";
import { plural } from "../../core/text.js";
import type { Row } from "../ledger/model.js";
import { placeKey, promisedRows } from "../ledger/table.js";
import type { Policy } from "../policy/policy.js";
import type { Branch } from "./branch-graph.js";
import { HISTORY_GATE, reportBranch } from "./branch-report.js";
import { type Context, findingsIn } from "./context.js";
import { forgottenRows } from "./forgotten.js";
import type { RefDemand } from "./policy-check.js";
import { Published } from "./published.js";
import { type Release, shortName } from "./published-ref.js";
import { releaseTest } from "./releases.js";
import type { TrackedLedger } from "./version.js";

export interface ReleasePush {
  /** In full. */
  ref: string;
  /** `undefined` for a new release. */
  before: string | undefined;
  after: string;
  /** The tip of the published branch. */
  base: string | undefined;
  releases: readonly Release[];
}

/** Whether a ref publishes IDs: `history.releases` names it, or it is among the `others` of the published branch. */
export async function isReleaseRef(ref: string, policy: Policy, others: readonly Release[]): Promise<boolean> {
  const isOther = ref.startsWith("refs/heads/") && others.some(({ name }) => name === shortName(ref));
  return isOther || (await releaseTest(policy))(ref);
}

/** Judges a release's new tip as a branch that must also keep all that its old tip published. */
export async function reportReleasePush(context: Context, push: ReleasePush, refs: RefDemand): Promise<Report> {
  const { ref, before, after, base } = push;
  const name = shortName(ref);
  const release = { name, commit: after, moving: true };
  const earlier = before ? [{ name: `${name} before this push`, commit: before }] : [];
  const others = push.releases.filter((other) => other.name !== name);
  const branch: Branch = {
    base,
    releases: [...earlier, ...others, release],
    heads: [after],
    commits: context.policy.history.endOnly ? "end" : "each",
    pushed: { release, before },
  };
  const report = await reportBranch(context, branch, refs);
  if (!before || !context.policy.ledgers.some(({ spec }) => spec?.removal)) return report;

  const old = { name, commit: before, moving: true };
  const alone = await rowsAloneIn(context, base, [...others, { name, commit: after }], old);
  const problems = alone
    .filter(({ ledger }) => ledger.spec?.removal)
    .flatMap(({ ledger, rows }) => forgottenRows(ledger.path, promisedRows(rows), `only ${name} has it`, KEEP_HELP));
  const findings = [...report.findings, ...findingsIn(context, problems)];
  return gateReport(HISTORY_GATE, report.gates[0]?.summary ?? name, { ...report, findings });
}

/** A release may be deleted, unless it is the only ref that has one of its IDs. */
export async function reportWithdrawal(
  context: Context,
  base: string | undefined,
  others: readonly Release[],
  release: Release,
): Promise<Report> {
  const problems = (await rowsAloneIn(context, base, others, release)).flatMap(({ ledger, rows: [first, ...more] }) => {
    if (!first) return [];
    const rest = more.length > 0 ? ` and ${plural(more.length, "other ID")}` : "";
    return {
      rule: "ledger/deleted",
      path: ledger.path,
      facts: [release.name],
      message: `${release.name} is the only release that has ${placeKey(first)}${rest}`,
      help: KEEP_HELP,
    };
  });
  return gateReport(HISTORY_GATE, `${release.name} is deleted`, { findings: findingsIn(context, problems) });
}

const KEEP_HELP = "keep it, or first push a tag on it that `history.releases` names";

/** For each ledger, the rows that one release has given out, and neither the published branch nor the others. */
async function rowsAloneIn(
  context: Context,
  base: string | undefined,
  others: readonly Release[],
  release: Release,
): Promise<{ ledger: TrackedLedger; rows: Row[] }[]> {
  const published = await (await Published.open(context, { tip: base, releases: [...others, release] })).walk();
  const found: { ledger: TrackedLedger; rows: Row[] }[] = [];
  for (const { ledger } of published.all()) {
    const grants = await published.grantsOf(ledger);
    const version = grants.releases.find((other) => other.release === release)?.version;
    const rows = grants.ledger?.rows.filter((row) => version && grants.releasedIn.get(placeKey(row)) === version);
    found.push({ ledger, rows: rows ?? [] });
  }
  return found;
}
