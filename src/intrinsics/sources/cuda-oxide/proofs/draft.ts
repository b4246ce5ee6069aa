// An entry that is not generated has no probe file. Their `probe --candidate` writes one, and needs only the entry's row.
import { posix } from "node:path";
import * as z from "zod";
import { applyChanges } from "../../../../core/apply.js";
import { readJson } from "../../../../core/document.js";
import { CannotCheck, InvalidInput } from "../../../../core/errors.js";
import { withScratchFolder } from "../../../../core/scratch.js";
import { withChanges } from "../../../../core/snapshot.js";
import { decodeText } from "../../../../core/text.js";
import { mustValidate } from "../../../../core/validate.js";
import { workTree } from "../../../../core/work-tree.js";
import { runCommand } from "../../../../engine/outputs/generator/command.js";
import type { Checkout } from "../../../../engine/outputs/project.js";
import type { Generator } from "../../../../engine/policy/policy.js";
import { mustRead } from "../../../catalog/must-read.js";
import { readIrFile } from "../../../ptx/ir-file.js";
import { ptxFeature, type Support } from "../../../ptx/targets.js";
import type { Prover } from "../../../toolchain/prover.js";
import { floorsOf, llcRoute, placeOf, readOverlay, type SpelledEntry } from "../overlay.js";
import { readTheirs } from "../read.js";
import { planOverlayRows } from "../rows.js";
import { demandsOn } from "./demands.js";
import { checkablePattern } from "./pattern.js";
import type { Probe } from "./probes.js";

export interface Drafting extends Checkout {
  generator: Generator;
  prover: Prover;
}

const WRITTEN = "target/intrinsics/probes";

const manifestSchema = z.object({
  intrinsic_id: z.string(),
  mechanism: z.string(),
  source: z.object({ source_record: z.string().optional() }),
  expected_ptx: checkablePattern,
});

const importedSchema = z.object({
  intrinsics: z.array(z.object({ source_record: z.string(), llvm_name: z.string(), properties: z.array(z.string()) })),
});

type Imported = z.infer<typeof importedSchema>["intrinsics"];

/** The rows that `assign` would write are given to the generator, and not written. */
export async function draftProbeNamed(drafting: Drafting, name: string, on: Support): Promise<Probe> {
  const { tree, policy } = drafting;
  const { changes, problems } = await planOverlayRows(drafting);
  if (problems[0]) throw new InvalidInput(problems[0]);
  const entry = (await readOverlay(tree, policy)).entries.find(({ fields }) =>
    [fields.id, fields.abi_id, fields.llvm_symbol, fields.resolved_llvm_symbol].includes(name),
  );
  return withDrafts({ ...drafting, tree: withChanges(tree, changes) }, (draft) => draft(entry ?? { name, on }));
}

/** An entry that only their Rust source knows has no floor that we can read, so it needs a target. */
type Wanted = SpelledEntry | { name: string; on: Support };

/** Lends a function that has their generator write a probe, in a copy of the catalog's inputs. */
export function withDrafts<T>(
  drafting: Drafting,
  use: (draft: (wanted: Wanted) => Promise<Probe>) => Promise<T>,
): Promise<T> {
  const { tree, policy, source } = drafting;
  const { directory } = policy.catalog;
  return withScratchFolder(async (copy) => {
    const paths = (await tree.list(directory)).filter((path) => !source.files.mayBeOutput(path));
    await applyChanges(
      copy,
      new Map(await Promise.all(paths.map(async (path) => [path, await mustRead(tree, path)] as const))),
    );
    const imported = (await readTheirs(tree, posix.join(directory, "imported.json"), importedSchema)).intrinsics;
    return use((wanted) => draftIn(copy, drafting, wanted, imported));
  });
}

async function draftIn(copy: string, drafting: Drafting, wanted: Wanted, imported: Imported): Promise<Probe> {
  const entry = "fields" in wanted ? wanted : undefined;
  // Theirs refuses a target below the entry's floor. The IR is the same for every target.
  const { name, on } =
    "fields" in wanted ? { name: wanted.fields.id, on: floorsOf(wanted, llcRoute(wanted))[0] } : wanted;
  const written = { ...workTree(copy), label: "the generator's copy" };
  const stem = `${WRITTEN}/${name}.candidate`;
  await runCommand(candidateCommand(drafting, name, on), drafting.generator, drafting.root, copy).catch(
    async (error) => {
      // It goes on to run llc. If it got that far, our own run says what is wrong.
      if (!/^\w+$/.test(name) || !(await written.read(`${stem}.json`))) throw error;
    },
  );

  const help = "upgrade intrinsic-ledger, since the generator's `probe --candidate` writes other files than it knows";
  const readWritten = (extension: string) => mustRead(written, stem + extension, help);
  const manifest = mustValidate(readJson(await readWritten(".json"), `${stem}.json`), manifestSchema, Infinity);
  const record = imported.find(({ source_record }) => source_record === manifest.source.source_record);
  const ir = readIrFile(decodeText(await readWritten(".ll"), `${stem}.ll`));
  // An overloaded intrinsic is declared under a longer name.
  const symbol = ir.text
    .match(/(?<=^declare .*@)[\w.]+/gm)
    ?.find((own) => `${own}.`.startsWith(`${record?.llvm_name}.`));
  const declaration = record && { symbol: symbol ?? record.llvm_name, properties: record.properties };
  return {
    id: manifest.intrinsic_id,
    abiId: entry?.fields.abi_id ?? "",
    ir,
    expected: manifest.expected_ptx,
    demands: demandsOn(entry?.fields ?? {}),
    ...(manifest.mechanism === "typed_nvvm" && { declaration }),
    place: () => (entry ? placeOf(entry) : { catalog_id: manifest.intrinsic_id }),
  };
}

function candidateCommand({ generator, prover }: Drafting, name: string, { target, ptx }: Support): string[] {
  const { generate = [] } = generator;
  const at = generate.lastIndexOf("generate");
  if (at === -1 || !generate.some((word) => word.includes("{root}"))) {
    throw new CannotCheck({
      message: `${generator.name} cannot be asked for the probe of ${name}`,
      help: "in the policy, give `generate` as a command with the word generate and with {root}, as the preset does",
    });
  }
  const options = ["--llc", prover.llc.tool.path, "--gpu-target", target, "--ptx-feature", ptxFeature(ptx)];
  return generate.toSpliced(at, 1, "probe", "--candidate", "--intrinsic", name, ...options, "--skip-terminal");
}
