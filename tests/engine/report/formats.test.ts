import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { gateReport } from "../../../src/core/report.js";
import { allRules } from "../../../src/engine/policy/rules/index.js";
import { renderGithub } from "../../../src/engine/report/github.js";
import { inertJson } from "../../../src/engine/report/inert.js";
import { renderJunit } from "../../../src/engine/report/junit.js";
import { renderSarif } from "../../../src/engine/report/sarif.js";
import { renderText } from "../../../src/engine/report/text.js";
import { lacks } from "../../support/sandbox.js";
import { finding, sample } from "./sample.js";

const sarif = renderSarif(sample, { rules: allRules, version: "1.2.3", prefix: "gpu/" });

test.each([
  ["text", renderText(sample), 0],
  ["verbose text", renderText(sample, { verbose: true }), 0],
  ["json", inertJson(sample), 0],
  ["sarif", sarif, 0],
  ["junit", renderJunit(sample), 0],
  ["github", renderGithub(sample), sample.findings.length],
])("quoted text starts no CI command and moves no cursor: %s", (_, output, ownCommands) => {
  expect(output.split(/\r|\n/).filter((line) => line.trimStart().startsWith("::"))).toHaveLength(ownCommands);
  expect(output).not.toMatch(/##(vso)?\[|[^\P{Cc}\n\t]|\u202e/u);
});

test("JSON gives back exactly the text that went in", () => {
  expect(JSON.parse(inertJson(sample))).toEqual(sample);
});

describe("text", () => {
  test("a finding says where, what, and what to do", () => {
    expect(renderText(gateReport("history", "857 rows", { findings: [finding()], notes: ["base: main"] }))).toBe(
      `error[ledger/entry-changed] catalog/abi-v1.toml:218, in commit 1a2b3c4
  i0030 changed
  - old
  + new
  help: restore it

note: base: main
failed history: 857 rows
`,
    );
  });

  test("success is one line", () => {
    expect(renderText(gateReport("check", "12 entries"))).toBe("ok check: 12 entries\n");
  });

  test("many findings of one kind are counted, unless all are asked for", () => {
    const findings = Array.from({ length: 1200 }, (_, n) => finding({ message: `row ${n} changed` }));
    const report = gateReport("history", "rows", { findings: [...findings, finding({ rule: "ledger/revived" })] });
    const text = renderText(report);
    expect(text.split("\n").length).toBeLessThan(30);
    expect(text).toMatch(/1,199 more findings.*1,189 others.*ledger\/revived.*1,201 errors/s);
    expect(renderText(report, { verbose: true })).toContain("row 1199 changed");
  });
});

test("a GitHub annotation decodes, as the runner does it, to its file, line and text", () => {
  const odd = finding({ path: "a,b:c%2C.toml", message: "50%0A\nmore", excerpt: [], commit: undefined });
  const [line = ""] = renderGithub(gateReport("history", "rows", { findings: [odd] }), "gpu/").split("\n");
  const [, command, properties = "", data = ""] = /^::(\w+) (.*?)::(.*)$/.exec(line) ?? [];
  const decode = (text: string) => text.replace(/%(0D|0A|3A|2C|25)/g, decodeURIComponent);
  expect([command, properties.split(",").map(decode), decode(data)]).toEqual([
    "error",
    ["file=gpu/a,b:c%2C.toml", "line=218", "title=ledger/entry-changed"],
    "50%0A\nmore\nhelp: restore it",
  ]);
  expect(renderGithub(sample).match(/^::\w+/gm)).toEqual([
    "::error",
    "::error",
    "::warning",
    "::notice",
    "::error",
    "::error",
  ]);
});

test("SARIF keeps the constraints of version 2.1.0", () => {
  const { version, runs } = JSON.parse(sarif);
  const [{ tool, results, invocations }] = runs;
  const ids = tool.driver.rules.map(({ id }) => id);
  expect([version, tool.driver.name, new Set(ids).size]).toEqual(["2.1.0", "intrinsic-ledger", ids.length]);
  expect(results.map(({ level }) => level)).toEqual(["error", "error", "warning", "note", "error"]);
  for (const { ruleId, ruleIndex, message, locations } of results) {
    expect(locations).toHaveLength(1);
    expect(ids[ruleIndex]).toBe(ruleId);
    expect(message.text.replace(/\{\{|\}\}/g, "")).not.toMatch(/[{}]|\]\(/);
    for (const { physicalLocation } of locations) {
      expect(physicalLocation.artifactLocation.uri).toMatch(/^gpu(\/([\w./()-]|%[0-9A-F]{2})+)?$/);
      expect(physicalLocation.region.startLine).toBeGreaterThan(0);
    }
  }
  expect(invocations).toMatchObject([
    { executionSuccessful: false, toolExecutionNotifications: [{ level: "error" }, { level: "note" }] },
  ]);
});

test.skipIf(lacks(!spawnSync("xmllint", ["--version"]).error))("JUnit is well formed, and its counts are true", () => {
  const input = renderJunit(sample);
  const ask = (xpath: string) =>
    spawnSync("xmllint", ["--xpath", xpath, "-"], { input, encoding: "utf8" }).stdout.trim();
  expect(["//testcase", "//testcase/failure", "//testcase/error"].map((path) => ask(`count(${path})`))).toEqual([
    "7",
    "3",
    "1",
  ]);
  expect(["tests", "failures", "errors"].map((name) => ask(`string(/testsuites/testsuite/@${name})`))).toEqual([
    "7",
    "3",
    "1",
  ]);
  const names = input.match(/<testcase .*>/g) ?? [];
  expect(new Set(names).size).toBe(names.length);
});

test.each([1, 11])("the log names the place of each of %i findings", (length) => {
  const [first] = sample.findings;
  const findings = Array.from({ length }, (_, n) => ({ ...first, path: `file${n}.rs`, line: 3 }));
  const logged = renderGithub({ ...sample, findings }, "gpu/").replace(/^::.*$/gm, "");
  for (const { path } of findings) expect(logged).toContain(`gpu/${path}:3`);
});

test("a file outside the project, and a finding with no file, each get a place that is right in a monorepo", () => {
  const findings = [finding({ path: "/etc/our policy.toml" }), finding({ path: undefined })];
  const report = gateReport("history", "rows", { findings });
  const [{ results }] = JSON.parse(renderSarif(report, { rules: allRules, prefix: "gpu/" })).runs;
  const uris = results.map(({ locations }) => locations[0].physicalLocation.artifactLocation.uri);
  expect(uris).toEqual(["file:///etc/our%20policy.toml", "gpu"]);
  expect(renderGithub(report, "gpu/")).toContain("file=/etc/our policy.toml,");
});
