import { shellWord } from "../../core/shell.js";
import type { Base } from "../history/base.js";
import { givenAccounts } from "../history/drafts.js";
import { conductOf } from "../ledger/conduct.js";
import { syntaxOf } from "../ledger/formats/index.js";
import type { MergeOptions } from "../ledger/merge.js";
import type { Ledger } from "../ledger/model.js";
import type { Project } from "../outputs/project.js";
import type { LedgerPolicy } from "../policy/policy.js";
import type { Files } from "./stopped-merge.js";

export const RESHAPED_HELP =
  "if one side changed the file's shape, settle the conflict by hand, stage the file, and run: intrinsic-ledger reconcile";

/**
 * What a merge must know of history. Rows that are known by name may be removed and renamed, so the published
 * tip alone does not show which IDs are taken. `findForks` gives each side's files as it last met the published branch.
 */
export async function tablePast(
  project: Project,
  base: Base,
  ledger: LedgerPolicy,
  findForks: () => Promise<{ ours?: Files; theirs?: Files }>,
): Promise<Pick<MergeOptions, "given" | "inherited">> {
  if (conductOf(ledger).knownBy === "id" || base.source === "head") return {};
  const [{ policy }, forks] = [await project.checkout(), await findForks()];
  return {
    given: await givenAccounts(project, { policy, base }, ledger),
    inherited: { ours: await readableIn(forks.ours, ledger), theirs: await readableIn(forks.theirs, ledger) },
  };
}

export async function readableIn(files: Files | undefined, ledger: LedgerPolicy): Promise<Ledger | undefined> {
  const bytes = await files?.read(ledger.path);
  return bytes && syntaxOf(ledger).parse(bytes, ledger.path).ledger;
}

/** The command is named and not run: it may need the project's whole build, and only its owner knows what it writes. */
export function regenerationNote({ path, spec }: LedgerPolicy): string[] {
  if (!spec?.regenerate) return [];
  const command = spec.regenerate.map(shellWord).join(" ");
  return [`before you go on, rebuild and stage what is derived from ${path}: ${command}`];
}
