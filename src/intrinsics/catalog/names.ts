import { CannotCheck } from "../../core/errors.js";
import { didYouMean } from "../../core/near.js";
import { BASE_TABLE, findTarget } from "../ptx/targets.js";

/** Checks the names in a `--family` flag, where one was given. */
export function requireFamilies(
  asked: string | readonly string[] | undefined,
  families: readonly { name: string }[],
): void {
  const known = families.map(({ name }) => name);
  const unknown = [asked ?? []].flat().find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const help = didYouMean(unknown, known, `the families are: ${known.join(", ")}`);
  throw new CannotCheck({ message: `there is no family ${unknown}`, help });
}

/** The error for a name that no entry has. `otherwise` is the help where none of the known names is near it. */
export function noSuchEntry(
  name: string,
  known: Iterable<string>,
  otherwise = "run: intrinsic-ledger list",
): CannotCheck {
  return new CannotCheck({ message: `there is no entry ${name}`, help: didYouMean(name, known, otherwise) });
}

export const idsOf = (entries: readonly { id: string }[]): string[] => entries.map(({ id }) => id);

/** The target that a `--gpu-target` flag means. */
export function targetNamed(spelling: string, table = BASE_TABLE): string {
  const target = findTarget(spelling, table);
  if (target) return target.name;
  const known = table.targets.map(({ name }) => name);
  const help = didYouMean(spelling, known, "name one such as sm_80 or sm_90a");
  throw new CannotCheck({ message: `"${spelling}" is no GPU target`, help });
}
