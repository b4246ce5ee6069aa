import { defineRule, type Rule } from "../rule.js";

/** How one file differs from what the inputs give. */
export interface OutputDifference {
  path: string;
  /** Nothing produces an orphan or a stray. An orphan says that it is generated, and a stray only lies among the outputs. */
  kind: "edited" | "deleted" | "stale" | "unwritten" | "orphan" | "stray";
  /** The input that a person edits to change it. */
  source: string;
  /** Each input that it has fallen behind, where those are known. */
  behind?: readonly string[];
  /** What to do, where `generate` would not mend it. */
  help?: string;
  line?: number;
  excerpt?: string[];
}

export interface OutputReview {
  differences: readonly OutputDifference[];
  /** Whether the files are those of the index. */
  staged: boolean;
}

function generateCommand(staged: boolean): string {
  return `intrinsic-ledger generate${staged ? " --staged" : ""}`;
}

/** A file that spans families names the overlay's own file in its banner, but most of it comes from the shards. */
function withShards(source: string, joiner: string): string {
  return /(^|\/)overlay\.toml$/.test(source) ? `${source} ${joiner} ${source.replace(/\.toml$/, "/")}` : source;
}

/** `a.toml now gives`, or `a.toml, b.toml and c.toml now give`. */
function whatInputsGive({ source, behind }: OutputDifference): string {
  const named = withShards(source, "and the shards in");
  if (!behind) return `${named} now ${named === source ? "gives" : "give"}`;
  if (behind.length === 1) return `${behind[0]} now gives`;
  return `${behind.slice(0, -1).join(", ")} and ${behind.at(-1)} now give`;
}

function staleMessage(difference: OutputDifference, staged: boolean): string {
  const { kind, source } = difference;
  if (kind === "unwritten") return `${source} gives this file, and it is not ${staged ? "staged" : "there"}.`;
  return `${staged ? "The staged copy" : "This file"} is not what ${whatInputsGive(difference)}.`;
}

const handEdit = defineRule<OutputReview>({
  id: "generated/hand-edit",
  severity: "error",
  summary: "A generated file was edited or deleted.",
  why: "The next run of the generator undoes the edit, and until then the file disagrees with the catalog.",
  fix: "Make the change in the input that the finding names, then run `intrinsic-ledger generate`. It saves the edited file first.",
  check: ({ differences, staged }) =>
    differences
      .filter(({ kind }) => kind === "edited" || kind === "deleted")
      .map(({ kind, source, help, ...place }) => ({
        ...place,
        message: `This file is generated, and ${staged ? "the staged copy" : "it"} was ${kind}.`,
        help: help ?? `edit ${withShards(source, "or a shard in")}, then run: ${generateCommand(staged)}`,
      })),
});

const stale = defineRule<OutputReview>({
  id: "generated/stale",
  severity: "error",
  summary: "A generated file is older than its inputs, or has not been written yet.",
  why: "Users compile against the outputs, so a change to the catalog is not made until they follow it.",
  fix: "Run `intrinsic-ledger generate`. With `--staged` it reads the staged inputs and stages the result.",
  check: ({ differences, staged }) =>
    differences
      .filter(({ kind }) => kind === "stale" || kind === "unwritten")
      .map((difference) => {
        const { kind: _kind, source: _source, behind: _behind, ...place } = difference;
        return { ...place, message: staleMessage(difference, staged), help: `run: ${generateCommand(staged)}` };
      }),
});

const orphan = defineRule<OutputReview>({
  id: "generated/orphan",
  severity: "error",
  summary: "A file has the generator's banner, and nothing produces it.",
  why: "It looks maintained and is not, so it keeps offering what the catalog no longer has.",
  fix: "Run `intrinsic-ledger generate`, which removes it. To keep the file as your own, remove its banner.",
  check: ({ differences, staged }) =>
    differences
      .filter(({ kind }) => kind === "orphan" || kind === "stray")
      .map(({ kind, path, help }) => {
        const [sign, remedy] =
          kind === "orphan"
            ? ["is marked as generated", `to keep it, remove its banner; to remove it, run: ${generateCommand(staged)}`]
            : ["lies among the outputs", "move it elsewhere, or narrow the generator's `outputs`"];
        return { path, message: `This file ${sign}, and nothing produces it.`, help: help ?? remedy };
      }),
});

export const generatedRules: readonly Rule<OutputReview>[] = [handEdit, stale, orphan];
