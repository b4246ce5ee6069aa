import { type Finding, toFinding } from "../../../src/core/finding.js";
import { combineReports, gateReport, unverified } from "../../../src/core/report.js";

export const finding = (rest: Partial<Finding> = {}): Finding =>
  toFinding(
    {
      rule: "ledger/entry-changed",
      path: "catalog/abi-v1.toml",
      line: 218,
      abi_id: "i0030",
      commit: "1a2b3c4d".repeat(5),
      message: "i0030 changed",
      excerpt: ["- old", "+ new"],
      help: "restore it",
      ...rest,
    },
    rest.severity ?? "error",
  );

const awkward =
  'a,b: 100% <&"]]> {0} [x](1)\n::error::no\r::stop-commands::x\n\u00a0::warning::y ##[error]z ##vso[task.x]\x1b[2J\x9b\0\u202e';

/** Every kind of finding, and text that is special in each format. */
export const sample = combineReports([
  gateReport("check", "12 entries", { checked: { entries: 12 } }),
  gateReport("history", awkward, {
    findings: [
      finding(),
      finding({ message: "i0030 changed again" }),
      finding({ rule: "ledger/draft-changed", severity: "warning", line: undefined }),
      finding({ rule: "team/own", severity: "note", path: undefined, line: undefined }),
      finding({ path: `::${awkward}`, message: awkward, help: awkward, excerpt: ["::error::first", awkward] }),
    ],
    notes: [awkward],
  }),
  gateReport("probe", "did not finish", { findings: [unverified({ message: "no llc", help: "install it" })] }),
]);
