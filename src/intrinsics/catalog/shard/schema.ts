import * as z from "zod";

/** Rows, exclusions and overrides are each held against every value, so these lists multiply. */
const list = <T extends z.ZodType>(item: T): z.ZodArray<T> =>
  z.array(item).max(1000, "expected a list of up to 1,000 items");

const atom = z.union([z.string(), z.int()], "expected a string or an integer");
const atoms = z.union([atom, list(atom)], "expected a string, an integer or a list of up to 1,000 of them");
const strings = z.union([z.string(), z.array(z.string())], "expected a string or a list of strings");
const valueTable = z.record(z.string(), z.record(z.string(), atom));
const axes = z.record(
  z.string().regex(/^[a-z]\w*$/),
  z.union(
    [atom, list(atom), valueTable],
    "expected one value, a list of up to 1,000 values, or a table of values with their attributes",
  ),
);
const condition = z.record(z.string(), atoms);

const fields = {
  operation: z.string().describe("The manual page that the entry is on. Default: its ID."),
  id: z.string().describe("The catalog ID. It is lower-cased, and `.` and `::` become `_`."),
  key: z.string().describe("What joins the entry to its ledger row. Default: `ptx.` and the ID."),
  llvm: z.string().describe("The LLVM intrinsic, without overload suffixes. Absent or empty for plain PTX."),
  overload: z.string().describe("LLVM's suffix for each overloaded type, such as `i32 p3`."),
  args: strings.describe("The arguments in LLVM's order: `[const] name[: type] [in LOW..HIGH] [= FIXED]`."),
  result: strings.describe("The results, written like the arguments."),
  ptx: strings.describe("The instructions that must come out, with `$name` for each operand."),
  asm: z.string().describe("Whole inline assembly, where `ptx` is not usable as it stands."),
  targets: strings.describe("Such as `sm_80+`, `sm_30..sm_62` or `sm_90a sm_100f+@8.8`."),
  minimum_ptx: z.string().describe("The oldest PTX version. Default: the oldest that the targets allow."),
  maximum_ptx: z.string().describe("The last PTX version, for a form that was removed."),
  target_option: z.string().describe("An option that `.target` must carry."),
  effects: strings.describe("`pure`, or any of `reads writes volatile convergent noreturn`. Default: LLVM's."),
  summary: z.string().describe("One sentence on what this variant does."),
  description: z.string().describe("What the operation does, in full."),
  safety: z.string().describe("`safe`, or what a caller must ensure."),
  isa: z.string().describe("The title of its section in the PTX ISA."),
  aliases: strings.describe("More names that the C header offers."),
  externs: strings.describe("External symbols that the C header and the IR library define."),
  operands: z.record(z.string(), z.string()).describe("What each argument and result is, by name."),
  layouts: z
    .record(z.string(), z.string())
    .describe("By operand: the name of its `[layout.NAME]` table, or `unspecified`."),
  typical: z.record(z.string(), atom).describe("By immediate: the value that the manual's example passes."),
  vars: z.record(z.string(), atom).describe("Named templates, used like an axis."),
  omit: z
    .strictObject({ llvm: z.string(), cuda: z.string(), rust: z.string() })
    .partial()
    .describe("The routes that leave the entry out, each with the reason."),
};
const entryFields = z.strictObject(fields).partial();

const form = entryFields.extend({
  count: z.int().positive().optional().describe("How many entries the form gives. Another number is an error."),
  axes: axes.optional().describe("The form gives an entry for each combination of these values."),
  rows: list(axes)
    .min(1)
    .optional()
    .describe("More axes for shapes that are no product: each row is combined with `axes`."),
  exclude: list(condition).optional().describe("Combinations that do not exist."),
  override: list(entryFields.extend({ when: condition }))
    .optional()
    .describe("Other fields for some combinations."),
});

const layout = z.strictObject({
  matrix: z.string().min(1).describe("What the matrix is, such as `A`."),
  rows: atom,
  columns: atom,
  copies: atom.optional().describe("How many such matrices the threads hold. Default: 1."),
  row: z.string().describe("The digits of a row's number, most significant first, such as `half group:8`."),
  column: z.string().describe("The digits of a column's number."),
  copy: z.string().optional().describe("The digits of a copy's number."),
  thread: z.string().describe("Which of those digits make a thread's number."),
  element: z.string().describe("Which of them number a thread's elements, in register order."),
  note: z.string().optional(),
});

const note = z.strictObject({
  when: z.string().optional().describe("Parts of the instruction, or operands, such as `f16|bf16 !sat $mask`."),
  text: z.string().min(1),
});

const entryName = z.string().regex(/^[a-z][a-z0-9]*(?:_[a-z0-9]+)*$/, "expected an entry's name, such as add_rn_f32");
const notice = z.strictObject({
  reason: z.string().regex(/\S/, "expected some text").describe("What the entry's users are told."),
  use: entryName.optional().describe("The entry to use instead."),
});

export const shardSchema = z.strictObject({
  schema: z.literal(1).optional(),
  family: z.string().optional().describe("The file's name without `.toml`."),
  title: z.string().optional(),
  introduction: z.string().optional(),
  keywords: z.array(z.string()).optional().describe("More words by which the manual's search finds the family."),
  cuda_names: z
    .record(
      z.string().regex(/^[\w.:]+(\([\w *,]*\))?$/, "expected a name, or a call such as f(int, float *)"),
      z.union([z.string(), z.array(z.string())]),
    )
    .optional()
    .describe("CUDA's own names, each with the types of its arguments, and the ID of each entry that it may become."),
  withdrawn: z.array(z.string()).optional().describe("The IDs of drafts that `retire` took out of their forms."),
  deprecated: z.record(z.string(), notice).optional().describe("By ID: entries that still work, with a warning."),
  retired: z.record(z.string(), notice.partial()).optional().describe("By ID: why an entry was retired."),
  renamed: z
    .record(z.string(), entryName)
    .optional()
    .describe("By ID: a better name. The ID stays as a deprecated alias."),
  example: z
    .strictObject({ target: z.string(), code: z.string() })
    .optional()
    .describe("A CUDA C kernel that uses the generated header."),
  modifiers: z.record(z.string(), z.string()).optional().describe("What each modifier means."),
  axes: z
    .record(z.string(), valueTable)
    .optional()
    .describe("Tables of values with their attributes, for every form to use."),
  layout: z.record(z.string(), layout).optional().describe("Which thread holds which element of a fragment."),
  note: list(note).optional().describe("Paragraphs for the manual's page of each entry that they are true of."),
  defaults: entryFields.optional().describe("The fields of every form that does not give its own."),
  form: z.array(form).optional(),
  excluded: z
    .array(
      z.strictObject({
        llvm: strings,
        reason: z.enum(["does-not-lower", "ptxas-refuses", "internal"]),
        note: z.string().min(1),
      }),
    )
    .optional()
    .describe("LLVM records that are left out on purpose. `*` in a name stands for any text."),
});

export type Shard = z.infer<typeof shardSchema>;
export type Form = z.infer<typeof form>;
export type Fields = z.infer<typeof entryFields>;
export type LayoutSpec = z.infer<typeof layout>;
export type Axes = z.infer<typeof axes>;
export type Condition = z.infer<typeof condition>;
