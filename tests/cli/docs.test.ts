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
  const all = formats ? [...flags, { flags: "--format <format>", description: "also", choices: formats }] : flags;
  return [
    `## ${nameOf(command)}`,
    `\`${usage}\`: ${summary.replace(/\.?$/, ".")}`,
    ...(all.length > 0 ? [flagTable(all)] : []),
    `\`\`\`sh\n${command.example}\n\`\`\``,
  ];
}

test("docs/reference/rules.md is current", async () => {
  const introduction =
    "`intrinsic-ledger explain RULE` prints the same text. A [policy](policy.md) can change a rule's severity or waive a finding.";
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
    "Exit codes: **0** passed, **1** the policy is broken, **2** could not check. With both, 1. An ID is a catalog ID or an ABI ID. The [output formats](../guides/ci.md#formats) have their own page.",
    ["| Command | Job |", "|---|---|", ...index].join("\n"),
    "## Common flags",
    flagTable([{ flags: "--format <format>", description: "how to print", choices: FORMATS }, ...COMMON_FLAGS]),
    ...shown.flatMap(section),
  );
  await expect(text).toMatchFileSnapshot("../../docs/reference/commands.md");
});
