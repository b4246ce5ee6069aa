import type { Finding } from "../../core/finding.js";
import { type Gate, type Report, UNVERIFIED } from "../../core/report.js";
import { inertMarkup } from "./inert.js";
import { describePlace, detailsOf } from "./text.js";

interface Case {
  classname: string;
  name: string;
  /** `failure`: the policy is broken. `error`: it could not be checked. */
  verdict: "failure" | "error" | "system-out";
  message: string;
  details: string;
}

/** One suite, with a test case for each finding and for each gate that passed. */
export function renderJunit(report: Report): string {
  const cases = [
    ...report.gates.filter(({ outcome }) => outcome === "pass").map(gateCase),
    ...report.findings.map(findingCase),
  ];
  const count = (verdict: string): number => cases.filter((test) => test.verdict === verdict).length;
  const totals = { name: "intrinsic-ledger", tests: cases.length, failures: count("failure"), errors: count("error") };
  const log = [...report.notes, ...report.gates.map(({ name, summary }) => `${name}: ${summary}`)];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes(totals)}>`,
    `  <testsuite${attributes({ ...totals, skipped: 0 })}>`,
    ...distinct(cases).map(element),
    `    <system-out>${inertMarkup(log.join("\n"))}</system-out>`,
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

function gateCase({ name, summary }: Gate): Case {
  return { classname: "intrinsic-ledger", name, verdict: "system-out", message: "", details: summary };
}

function findingCase(finding: Finding): Case {
  const { rule, severity, message } = finding;
  return {
    classname: rule,
    name: [finding.abi_id ?? finding.catalog_id, describePlace(finding)].filter(Boolean).join(" ") || rule,
    verdict: severity !== "error" ? "system-out" : rule === UNVERIFIED ? "error" : "failure",
    message,
    details: `${severity}: ${detailsOf(finding)}`,
  };
}

// GitLab keeps only the first of several cases with one name.
function distinct(cases: readonly Case[]): Case[] {
  const seen = new Map<string, number>();
  return cases.map((test) => {
    const key = `${test.classname} ${test.name}`;
    const count = (seen.get(key) ?? 0) + 1;
    seen.set(key, count);
    return count > 1 ? { ...test, name: `${test.name} (${count})` } : test;
  });
}

function element({ classname, name, verdict, message, details }: Case): string {
  const own = verdict === "system-out" ? "" : attributes({ type: classname, message });
  return `    <testcase${attributes({ classname, name })}>\n      <${verdict}${own}>${inertMarkup(details)}</${verdict}>\n    </testcase>`;
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${inertMarkup(String(value)).replaceAll("\n", "&#10;")}"`)
    .join("");
}
