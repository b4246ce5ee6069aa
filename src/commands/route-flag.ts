import { CannotCheck } from "../core/errors.js";
import { didYouMean } from "../core/near.js";
import { splitList } from "../core/text.js";

/** The routes that a `--route` flag names, in the order of `known`. `resolve` gives the route that a name stands for. */
export function routesNamed<Route extends string>(
  flag: string,
  known: readonly Route[],
  resolve: (name: string) => string = (name) => name,
): Route[] {
  const names = splitList(flag).map(resolve);
  const choices = [...known, "all"];
  const unknown = names.find((name) => !choices.includes(name));
  if (unknown === undefined) return known.filter((route) => names.includes(route) || names.includes("all"));
  throw new CannotCheck({
    message: `there is no route "${unknown}"`,
    help: didYouMean(unknown, choices, `name any of: ${choices.join(", ")}`),
  });
}
