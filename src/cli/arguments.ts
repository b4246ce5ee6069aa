import { CommanderError, Option, Command as Program } from "commander";
import { CannotCheck } from "../core/errors.js";
import { packageVersion } from "../core/package.js";
import { COMMON_FLAGS, type Command, type CommonFlags, type Flag, splitUsage } from "./command.js";
import { FORMATS } from "./print.js";

export interface Invocation {
  command: Command;
  flags: CommonFlags & { format: string; verbose?: boolean };
  args: (string | undefined)[];
}

const FORMAT_FLAG: Flag = { flags: "--format <format>", description: "how to print" };

const FOOTER = `
Example:
  intrinsic-ledger audit --ledger include/opcodes.h

Exit codes: 0 passed, 1 the policy is broken, 2 could not check.`;

/** What to run; `undefined` if help or the version was asked for, and has been printed. Bad usage throws. */
export function parseArguments(argv: readonly string[], commands: readonly Command[]): Invocation | undefined {
  const words = commandFirst(argv);
  const program = new Program("intrinsic-ledger")
    .description("Keeps tables of stable IDs append-only, and generated files true to their inputs.")
    .exitOverride()
    .helpOption("-h, --help", "show this help")
    .commandsGroup("Help:")
    .helpCommand("help [command]", "Show a command's flags and an example")
    .configureOutput({ writeErr: () => {} })
    .addHelpText("after", FOOTER);
  // Git hooks run on every commit, so they do not pay to define the other commands.
  const named = commands.filter((command) => splitUsage(command).names[0] === words[0]);
  const defined = named.length > 0 ? named : commands;
  if (named.length === 0) program.version(packageVersion(), "-V, --version", "show the version");

  let invocation: Invocation | undefined;
  let usage = "intrinsic-ledger";
  for (const command of defined) {
    const leaf = define(program, command, commands);
    leaf.action(() => {
      invocation = { command, flags: leaf.opts(), args: leaf.processedArgs.flat() };
    });
    const { names } = splitUsage(command);
    if (names.every((name, at) => name === words[at])) usage = `intrinsic-ledger ${names.join(" ")}`;
  }
  try {
    program.parse(words, { from: "user" });
    return invocation;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    throw error.code === "commander.help" ? noCommand(defined) : badUsage(error, usage);
  }
}

function noCommand(commands: readonly Command[]): CannotCheck {
  const choices = commands.filter(({ hidden }) => !hidden).map((command) => splitUsage(command).names.join(" "));
  return new CannotCheck({
    message: "no command was given; these are the choices",
    excerpt: [choices.join(", ")],
    help: "run: intrinsic-ledger --help",
  });
}

/** Commander puts its suggestion in brackets, on a line of its own. */
function badUsage(error: CommanderError, usage: string): CannotCheck {
  const [message = "", suggestion] = error.message.replace(/^error: /, "").split("\n(Did you mean ");
  const help = suggestion ? `did you mean ${suggestion.slice(0, -1)}` : `run: ${usage} --help`;
  return new CannotCheck({ message, help });
}

/** The `--format` of a command line that may not parse, so that a program also gets its usage errors as data. */
export function formatIn(argv: readonly string[]): string {
  const flags = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const words = flags.flatMap((word) => (word.startsWith("--format=") ? word.split("=") : word));
  const at = words.lastIndexOf("--format");
  return at === -1 ? "text" : words[at + 1] || "text";
}

function define(program: Program, command: Command, commands: readonly Command[]): Program {
  const { names, args } = splitUsage(command);
  let leaf = program;
  for (const name of names) {
    const { hidden } = command;
    leaf =
      leaf.commands.find((known) => known.name() === name) ??
      leaf.command(name, { hidden }).addHelpText("after", `\nExample:\n  ${command.example}`);
    if (command.group && name === names[0]) leaf.helpGroup(`${command.group}:`);
    if (name === names.at(-1)) break;
    const members = commands.filter((other) => !other.hidden && splitUsage(other).names[0] === name);
    leaf.description(`Subcommands: ${members.map((member) => splitUsage(member).names[1]).join(", ")}`);
  }
  leaf.description(command.summary);
  for (const arg of args) leaf.argument(arg);
  for (const flag of command.flags ?? []) leaf.addOption(optionOf(flag));
  const format = optionOf({ ...FORMAT_FLAG, choices: [...FORMATS, ...(command.formats ?? [])] }).default("text");
  leaf.addHelpOption(new Option("-h, --help", "show this help").helpGroup("Common options:"));
  for (const option of [format, ...COMMON_FLAGS.map(optionOf)]) leaf.addOption(option.helpGroup("Common options:"));
  return leaf;
}

function optionOf({ flags, description, choices, parse }: Flag): Option {
  const option = new Option(flags, description);
  if (parse) option.argParser((text, earlier) => parse(text, earlier as never));
  return choices ? option.choices(choices) : option;
}

/** Common flags may also stand before the command, as Git's do. */
function commandFirst(argv: readonly string[]): string[] {
  let at = 0;
  while (wordsOfCommonFlag(argv[at]) > 0) at += wordsOfCommonFlag(argv[at]);
  const end = argv.includes("--", at) ? argv.indexOf("--", at) : argv.length;
  return at >= end ? [] : [...argv.slice(at, end), ...argv.slice(0, at), ...argv.slice(end)];
}

/** How many words a common flag takes up, with its value; 0 if this word is no such flag. */
function wordsOfCommonFlag(word = ""): number {
  for (const { flags } of [FORMAT_FLAG, ...COMMON_FLAGS]) {
    const [name, value] = flags.split(" ");
    if (word === name) return value ? 2 : 1;
    if (value && word.startsWith(`${name}=`)) return 1;
  }
  return 0;
}
