// These two pages are built from the code. To write them again: npm run docs
import { expect, test } from "vitest";
import { COMMON_FLAGS, type Command, type Flag, splitUsage } from "../../src/cli/command.js";
import { commands } from "../../src/cli/commands/index.js";
import { FORMATS } from "../../src/cli/print.js";
import { rulesAsMarkdown } from "../../src/engine/report/rules.js";
import { explain } from "../../src/index.js";

const page = (title: string, ...blocks: string[]) =>
  `${[`# ${title}`, "<!-- Built from the code by `npm run docs`. -->", ...blocks].join("\n\n")}\n`;
const cell = (text: string) => text.replaceAll("|", "\\|");
const listed = (words: readonly string[]) => words.map((word) => `\`${word}\``).join(", ");
const nameOf = (command: Command) => splitUsage(command).names.join(" ");

function flagTable(flags: readonly Flag[]) {
  const rows = flags.map(
    ({ flags, description, choices }) =>
      `| \`${cell(flags)}\` | ${cell(description)}${choices ? `: ${listed(choices)}` : ""} |`,
  );
  return ["| Flag | Meaning |", "|---|---|", ...rows].join("\n");
}

function section(command: Command) {
  const { usage, summary, flags = [], formats } = command;
  const all = formats
    ? [...flags, { flags: "--format <format>", description: "besides the common formats", choices: formats }]
    : flags;
  return [
    `## ${nameOf(command)}`,
    `\`${usage}\`: ${summary.replace(/\.?$/, ".")}`,
    ...(all.length > 0 ? [flagTable(all)] : []),
    `\`\`\`sh\n${command.example}\n\`\`\``,
  ];
}

test("docs/reference/rules.md is current", async () => {
  const introduction =
    "Every finding names the rule that it breaks, and `intrinsic-ledger explain RULE` prints that rule's part of this page. Only an error fails a command. The [glossary](../glossary.md) explains the terms. A [policy](policy.md) can change a rule's severity or waive a finding.";
  await expect(page("Rules", introduction, rulesAsMarkdown((await explain()).rules))).toMatchFileSnapshot(
    "../../docs/reference/rules.md",
  );
});

test("docs/reference/commands.md is current", async () => {
  const shown = commands.filter(({ hidden }) => !hidden);
  const index = shown.map(
    (command) => `| [\`${nameOf(command)}\`](#${nameOf(command).replace(" ", "-")}) | ${cell(command.summary)} |`,
  );
  const text = page(
    "Commands",
    "Every command exits with **0** if it passed, **1** if a rule is broken, and **2** if it could not check. If a rule is broken and something could not be checked as well, the code is 1.",
    "Where a command takes an ID, give either a catalog ID, such as `dp4a_s32`, or an ABI ID, such as `i0030`. The [glossary](../glossary.md) explains the other terms, and the page on CI describes the [output formats](../guides/ci.md#formats).",
    ["| Command | Job |", "|---|---|", ...index].join("\n"),
    "## Common flags",
    flagTable([{ flags: "--format <format>", description: "how to print", choices: FORMATS }, ...COMMON_FLAGS]),
    ...shown.flatMap(section),
  );
  await expect(text).toMatchFileSnapshot("../../docs/reference/commands.md");
});
