import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import type { Log, Notification, ReportingDescriptor, Result } from "sarif";
import type { Finding, RuleInfo } from "../../core/finding.js";
import { digest } from "../../core/hash.js";
import { type Report, UNVERIFIED } from "../../core/report.js";
import { inertJson } from "./inert.js";
import { fromGitRoot } from "./paths.js";
import { detailsOf } from "./text.js";

export interface SarifOptions {
  rules: readonly RuleInfo[];
  /** The version of the tool. */
  version?: string;
  /** From Git's root to the repository root: empty, or ending in a slash. */
  prefix?: string;
}

/** SARIF 2.1.0. What could not be checked says nothing of the code, so it is a notification of a failed run. */
export function renderSarif(report: Report, { rules, version, prefix = "" }: SarifOptions): string {
  const results = report.findings.filter(({ rule }) => rule !== UNVERIFIED);
  const stops = report.findings.filter(({ rule }) => rule === UNVERIFIED);
  const descriptors = rules.map(descriptorOf);
  for (const { rule } of results) if (!descriptors.some(({ id }) => id === rule)) descriptors.push({ id: rule });
  const notifications: Notification[] = [
    ...stops.map((finding) => ({
      level: finding.severity,
      message: messageOf(detailsOf(finding)),
      ...locationsOf(finding, prefix),
    })),
    ...report.notes.map((note) => ({ level: "note" as const, message: messageOf(note) })),
  ];
  const log: Log = {
    $schema: "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "intrinsic-ledger", semanticVersion: version, rules: descriptors } },
        invocations: [{ executionSuccessful: stops.length === 0, toolExecutionNotifications: notifications }],
        results: results.map((finding) => resultOf(finding, descriptors, prefix)),
        properties: { outcome: report.outcome, checked: report.checked },
      },
    ],
  };
  return inertJson(log);
}

function descriptorOf({ id, severity, summary, why, fix }: RuleInfo): ReportingDescriptor {
  return {
    id,
    shortDescription: messageOf(summary),
    fullDescription: messageOf(why),
    help: messageOf(fix),
    defaultConfiguration: { level: severity },
  };
}

function resultOf(finding: Finding, descriptors: readonly ReportingDescriptor[], prefix: string): Result {
  const { rule, severity, path, message, abi_id, catalog_id, commit } = finding;
  return {
    ruleId: rule,
    ruleIndex: descriptors.findIndex(({ id }) => id === rule),
    level: severity,
    message: messageOf(detailsOf(finding)),
    // Code scanning refuses a whole file in which one result has no place.
    ...locationsOf({ ...finding, path: path || "." }, prefix),
    // A code host matches alerts by the newest version that both runs have, so the first one stays.
    partialFingerprints: { "finding/v1": digest([rule, path, message].join("\n")), "finding/v2": finding.key },
    properties: { abi_id, catalog_id, commit },
  };
}

function locationsOf({ path, line }: Finding, prefix: string): Pick<Result, "locations"> {
  if (!path) return {};
  const uri = uriOf(fromGitRoot(prefix, path));
  return { locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: line || 1 } } }] };
}

function uriOf(path: string): string {
  if (isAbsolute(path)) return pathToFileURL(path).href;
  // A lone surrogate cannot be encoded, and the way through bytes replaces it.
  return Buffer.from(path).toString().split("/").map(encodeURIComponent).join("/");
}

// In a SARIF message `{0}` is a placeholder (3.11.5), and `[text](target)` is a link (3.11.6).
function messageOf(text: string): { text: string } {
  return { text: text.replace(/[{}]/g, "$&$&").replaceAll("](", "] (") };
}
