import * as z from "zod";
import type { Document } from "../../core/document.js";
import { once } from "../../core/memo.js";
import { TABLE_FORMATS } from "../ledger/table.js";
import { RULE_ID } from "./rule.js";

/** Any file in `policy/presets/` is a preset. These two are spelt out for an editor to offer. */
export type PresetName = "default" | "cuda-oxide" | (string & {});

/** Stays below the root, and out of Git's own folder, on every system. */
const REPOSITORY_PATH = /^(?![/\\]|[A-Za-z]:)(?!(?:.*[/\\])?(?:\.\.|\.[Gg][Ii][Tt])(?:[/\\]|$))[^\0\n\r]+$/;

/**
 * The keys of a policy. Building a schema takes milliseconds, so it waits until there is a file to check. Which presets
 * exist is a matter of the disk, so `extends` is narrowed in `load.ts`.
 */
export const policyKeys = once(() => {
  const path = z.string().regex(REPOSITORY_PATH, "expected a path inside the repository, with no `..` or `.git` in it");
  const paths = z.array(path);
  const text = z.string().regex(/\S/, "expected some text");
  const name = z.string().regex(/^[a-z][a-z0-9_-]*$/, "expected a lower-case name");
  const rule = z.string().regex(RULE_ID, "expected a rule, such as ledger/entry-changed");
  const commit = z.string().regex(/^[0-9a-fA-F]{7,64}$/, "expected a commit ID of 7 hexadecimal digits or more");
  const command = z.array(text).min(1);

  const texts = z.array(text);
  const oneOrMore = z.union([text, texts.min(1)]);

  const ledger = z.strictObject({
    path: path.describe("The file. For tables it may be a glob, among whose files a table may move."),
    released: z.boolean().optional().describe("false: its rows may still change. Default: true."),
    accepted_until: commit.optional().describe("The published commit up to which this file's faults are accepted."),
    format: z.enum(TABLE_FORMATS).optional().describe("How the tables are written. Default: by the file's extension."),
    rows: oneOrMore.optional().describe("In JSON, YAML or TOML: the path to the rows, such as kinds[name].values[]."),
    id: oneOrMore
      .optional()
      .describe("The field with a row's ID. Default: its value in a map, its position in a list."),
    name: oneOrMore.optional().describe("The field with a row's name. Default: its key in a map, its value in a list."),
    aliases: oneOrMore.optional().describe("The field with a row's other names."),
    pinned: texts.optional().describe("The fields that should not change once a row is published."),
    row: text.optional().describe("In any other text: the pattern of a row, with the groups name and id."),
    tables: texts.min(1).optional().describe("Globs of the tables that are guarded. Default: all."),
    ignore: texts
      .optional()
      .describe(
        "What stands in a table and is no row: globs of names, or FIELD = GLOB. !NAME is a row, whatever it seems.",
      ),
    placeholder: texts.optional().describe("The rows that keep an ID for a later row."),
    provisional: texts.optional().describe("The rows that may still change or go."),
    counters: texts.optional().describe("The numbers, in or beside a table, that follow its highest ID."),
    allocate: z.enum(["next", "any"]).optional().describe("A new ID is above the highest so far, or any free one."),
    removal: z.boolean().optional().describe("A row may be removed. Its ID stays taken."),
    shared_ids: z.boolean().optional().describe("Several rows may have one ID, as names for one thing."),
    start: commit.optional().describe("The commit from which this file's rows count as published."),
    regenerate: command.optional().describe("The program and arguments that rebuild what is derived from the file."),
  });

  const history = z.strictObject({
    published: z.array(text).optional().describe("The first of these refs that exists is the published branch."),
    releases: z.array(text).optional().describe("Globs of the tags and branches whose IDs count as published too."),
    start: commit.optional().describe("The commit at which auditing starts."),
    end_only: z.boolean().optional().describe("Judge a branch by its end alone, for teams that squash."),
  });

  const catalog = z.strictObject({
    directory: path.optional().describe("Holds the overlay, the imported facts, the lock and the evidence."),
    inputs: paths.optional().describe("More files and folders that the outputs depend on."),
    references: paths.optional().describe("Globs for the files in which reconcile rewrites the IDs that it moves."),
  });

  const outputs = z.strictObject({
    directory: path.optional().describe("Where emitters write. Default: generated/ in the catalog's directory."),
    emitters: z.array(name).optional().describe("The built-in emitters that run. Default: all."),
    directories: z.record(name, path).optional().describe("Another folder for an emitter, by its name."),
    regenerate_on_commit: z.boolean().optional().describe("The pre-commit hook regenerates and stages the outputs."),
  });

  const emitter = z.strictObject({
    name,
    module: path.describe("An ES module whose default export takes the catalog and returns files."),
    directory: path.optional().describe("Where it writes. Default: a folder of its name among the outputs."),
  });

  const generator = z.strictObject({
    name: text.optional().describe("What messages call it."),
    generate: command
      .optional()
      .describe("The program and arguments that write the outputs, in a copy of the inputs that {root} stands for."),
    inputs: paths.optional().describe("The files, folders and globs that the outputs depend on."),
    timeout: z.number().positive().optional().describe("How many seconds one run may take. Default: 1800."),
    probe: command.optional().describe("The program and arguments that prove the PTX."),
    marker: text.optional().describe("The text that an output's leading comment holds."),
    outputs: paths.optional().describe("The files, folders and globs in which outputs may lie."),
    unmarked: paths.optional().describe("Outputs that cannot carry the marker."),
    stamps: z.enum(["cuda-oxide", "none"]).optional().describe("How the outputs record the hashes of their inputs."),
  });

  const waiver = z.strictObject({
    rule,
    id: text.optional().describe("An ABI ID or a catalog ID."),
    table: z.string().optional().describe("The table that has the fault, in another project's file."),
    commit: commit.optional().describe("The commit that made the fault."),
    path: path.optional().describe("The file that has the fault."),
    before: z.string().optional().describe("The value that was published, as the finding's own waiver gives it."),
    after: z.string().optional().describe("The value that took its place."),
    key: text.optional().describe("The key of one finding."),
    reason: text,
  });

  return z.strictObject({
    schema: z.literal(1),
    extends: (text as z.ZodType<PresetName>).optional(),
    rule_modules: paths.optional().describe("ES modules whose default export is a list of rules."),
    ledger: z
      .array(ledger)
      .min(1)
      .optional()
      .describe("One per ABI version, of which the catalog is joined to the last; or one per file of tables."),
    history: history.optional(),
    catalog: catalog.optional(),
    outputs: outputs.optional(),
    emitter: z.array(emitter).optional().describe("The repository's own emitters."),
    generator: z
      .union([generator, z.array(generator)])
      .optional()
      .describe("A list of programs that write committed files; or one with no inputs, which builds the catalog."),
    rules: z
      .record(rule, z.enum(["error", "warning", "note", "off"]))
      .optional()
      .describe("The severity of a rule, by its ID."),
    waiver: z.array(waiver).optional().describe("Excuses one fault. A finding offers the one to write."),
  });
});

/** A policy or a preset as it is written. */
export type PolicyFile = Omit<z.infer<ReturnType<typeof policyKeys>>, "schema"> & { schema?: 1 };

/** One `[[ledger]]` of it. */
export type LedgerEntry = NonNullable<PolicyFile["ledger"]>[number];

/** One `[[waiver]]` of it. */
export type WaiverEntry = NonNullable<PolicyFile["waiver"]>[number];

/** A policy that a program gave as an object, which may leave out `schema`. */
export function policyDocument(policy: PolicyFile): Document {
  return { path: "the policy option", text: "", data: { schema: 1, ...policy }, lineOf: () => 1 };
}
