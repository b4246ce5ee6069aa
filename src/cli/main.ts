#!/usr/bin/env node
import { Option, Command as Program } from "commander";
import { runGate } from "../core/report.js";
import type { Result } from "./command.js";
import { catalogCommands } from "./commands/catalog.js";
import { gatesCommands } from "./commands/gates.js";
import { historyCommands } from "./commands/history.js";
import { hooksCommands } from "./commands/hooks.js";
import { manualCommands } from "./commands/manual.js";
import { proofsCommands } from "./commands/proofs.js";

const program = new Program("intrinsic-ledger");
for (const command of [
  gatesCommands,
  historyCommands,
  proofsCommands,
  catalogCommands,
  hooksCommands,
  manualCommands,
].flat()) {
  const words = command.usage.split(" ");
  const [first = "", second] = words.filter((word) => /^\w/.test(word));
  const group = program.commands.find((known) => known.name() === first) ?? program.command(first);
  const leaf = second ? group.command(second) : group;
  for (const word of words.filter((word) => !/^\w/.test(word))) leaf.argument(word);
  for (const flag of command.flags ?? []) leaf.addOption(new Option(flag.flags, flag.description));
  leaf
    .option("--repo-root <dir>")
    .option("--format <format>")
    .option("--policy <file>")
    .option("--preset <name>")
    .option("--backend <name>");
  leaf.action(async () => {
    const { format = "text", ...flags } = leaf.opts();
    let result: Result | undefined;
    const report = await runGate(first, async () => {
      result = await command.run(flags as never, leaf.processedArgs, format);
      return result.report;
    });
    console.log(format === "json" ? JSON.stringify(report) : (result?.text ?? JSON.stringify(report, null, 2)));
    process.exitCode = { pass: 0, fail: 1, unverified: 2 }[report.outcome];
  });
}
await program.parseAsync();
