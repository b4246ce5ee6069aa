import { expect, test } from "vitest";
import { COMMON_FLAGS, type Flag, splitUsage } from "../../src/cli/command.js";
import { commands } from "../../src/cli/commands/index.js";
import { FORMATS } from "../../src/cli/print.js";
import { explain } from "../../src/index.js";
import { lacks, type Sandbox } from "../support/sandbox.js";
import { llc, ptxas } from "../support/tools.js";
import { expectAllPromised, expectShownPromised } from "./promise.js";
import { sampleRepository } from "./sample.js";

/** What a value is called in the help is no promise; whether there is one is. */
const unnamed = (usage: string) => usage.replace(/([<[])[\w-]+/g, "$1_");
const flagFacts = (name: string, { flags, choices = [] }: Flag) => [
  `${name} ${unnamed(flags)}`,
  ...choices.map((choice) => `${name} ${flags.split(" ")[0]} ${choice}`),
];

// The hidden commands count: hooks that an older version installed call them.
test("the commands keep their arguments and flags", async () => {
  const facts = commands.flatMap((command) => {
    const { names, args } = splitUsage(command);
    const name = names.join(" ");
    return [
      name,
      ...args.map((arg, at) => `${name}: argument ${at + 1} is ${arg.startsWith("<") ? "required" : "optional"}`),
      ...(command.flags ?? []).flatMap((flag) => flagFacts(name, flag)),
      ...(command.formats ?? []).map((format) => `${name} --format ${format}`),
    ];
  });
  const common = [...COMMON_FLAGS, { flags: "--format <format>", description: "", choices: FORMATS }];
  await expectAllPromised(
    "commands",
    [...facts, ...common.flatMap((flag) => flagFacts("*", flag))],
    (fact, promised) => fact.endsWith(" is required") && promised.includes(fact.split(":")[0] as string),
  );
});

test("the rules keep their IDs and their default severities", async () => {
  await expectAllPromised(
    "rules",
    (await explain()).rules.map(({ id, severity }) => `${id} ${severity}`),
  );
});

function shapeOf(path: string, value: unknown): string[] {
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((item) => shapeOf(`${path}[]`, item))];
  if (value === null || typeof value !== "object") return [`${path}: ${value === null ? "null" : typeof value}`];
  return Object.entries(value).flatMap(([key, member]) => shapeOf(`${path}.${key}`, member));
}

/** Runs commands for their JSON keys. Those that all reports share stand once, under `*`. */
function jsonKeys(repo: Sandbox) {
  const facts: string[] = [];
  const run = (line: string, expected = 0) => {
    const { status, checked, ...report } = repo.json(...line.split(" "));
    expect(status, `${line}: ${JSON.stringify(report.findings)}`).toBe(expected);
    const { schema, outcome, findings, gates, notes, ...own } = report;
    facts.push(...shapeOf("* ", { schema, outcome, findings, gates, notes }));
    facts.push(...shapeOf(`${line.match(/^(hooks |toolchain )?\S+/)?.[0]} `, { checked, ...own }));
  };
  return { facts, run };
}

test("--format json keeps its keys", () => {
  const repo = sampleRepository("0.1");
  const { facts, run } = jsonKeys(repo);
  run("generate");
  repo.commit();
  const lookups = ["list", "coverage", "show wait_group", "show load_shared", "log i0001", "explain"];
  for (const line of [...lookups, "check", "check-intrinsics --recorded", "probe --all --recorded"]) run(line);
  for (const line of ["assign", "reconcile", "manual --out site --to md"]) run(line);

  repo.git("checkout", "--quiet", "-b", "change");
  run("retire i0003");
  repo.replace("catalog/overlay/sample.toml", "ld.shared.u32", "ld.shared.b32");
  run("diff main");
  repo.replace("catalog/generated/probes/sample.ll", "define", "; define");
  run("generate");
  repo.replace("catalog/abi-v1.toml", "safe = true", "safe = false").commit();
  run("check-abi-history", 1);
  run("audit main..HEAD", 1);
  run("show nothing", 2);
  for (const line of ["init", "hooks status", "hooks uninstall", "hooks install"]) run(line);
  expectShownPromised("json", facts);
});

test.skipIf(lacks(llc && ptxas))("the commands that run compilers keep their JSON keys", () => {
  const { facts, run } = jsonKeys(sampleRepository("0.1"));
  run("sync");
  run("probe --intrinsic wait_group --record");
  run("probe --intrinsic wait_group --measure");
  expectShownPromised("json-with-compilers", facts);
});
