import { CannotCheck } from "../../core/errors.js";
import { type Commit, type CommitSummary, type Range, type Repository, shortId } from "./model.js";
import { fetchCommand, mustResolve } from "./repository.js";

/** A revision, or a range as gitrevisions(7) spells it: `A..B`, `A...B`, `A^!`, `A^@`, `A^-2`, `^A B`. */
export async function resolveRange(repository: Repository, text: string): Promise<Range> {
  const single = await repository.resolve(text);
  if (single) return { include: [single], exclude: [] };
  const words = text.trim().split(/\s+(?![^{]*\})/);
  const parts = await Promise.all(words.map((word) => resolvePart(repository, word)));
  const include = [...new Set(parts.flatMap((part) => part.include))];
  if (include.length > 0) return { include, exclude: parts.flatMap((part) => part.exclude) };
  throw new CannotCheck({ message: `the range \`${text}\` has no end`, help: "give one such as v1.0..main" });
}

async function resolvePart(repository: Repository, word: string): Promise<Range> {
  const commit = (revision?: string): Promise<string> => mustResolve(repository, revision || "HEAD");
  const [, from, dots, to] = /^(.*?)(\.\.\.?)(.*)$/.exec(word) ?? [];
  if (dots) {
    const [a, b] = [await commit(from), await commit(to)];
    return dots === ".."
      ? { include: [b], exclude: [a] }
      : { include: [a, b], exclude: await repository.mergeBases(a, b) };
  }
  if (/^\^./.test(word)) return { include: [], exclude: [await commit(word.slice(1))] };
  const [, name, suffix, nth] = /^(.+)\^([!@-])(\d*)$/.exec(word) ?? [];
  if (!name) return { include: [await mustResolve(repository, word)], exclude: [] };

  const tip = await commit(name);
  if (suffix === "-") return { include: [tip], exclude: [await commit(`${tip}^${nth}`)] };
  const parents = await parentsOf(repository, tip);
  return suffix === "!" ? { include: [tip], exclude: parents } : { include: parents, exclude: [] };
}

export async function parentsOf(repository: Repository, commit: string): Promise<string[]> {
  const parents: string[] = [];
  for (;;) {
    const parent = await repository.resolve(`${commit}^${parents.length + 1}`);
    if (!parent) return parents;
    parents.push(parent);
  }
}

/** Newest first: the commits on the first-parent line of `tip` that change any of `paths`. Git looks no further back than is asked. */
export async function* latestChanges(
  repository: Repository,
  tip: string,
  paths: readonly string[],
): AsyncGenerator<string> {
  for (let from: string | undefined = tip; from; ) {
    const found: CommitSummary[] = await repository.firstParentChanges(from, [], paths, 1);
    yield* found.map(({ id }) => id).reverse();
    from = found[0] && (await repository.resolve(`${found[0].id}^`));
  }
}

export async function isAncestor(repository: Repository, ancestor: string, commit: string): Promise<boolean> {
  return (await repository.mergeBases(ancestor, commit)).includes(ancestor);
}

/** Throws if a shallow clone hides commits of the range, or hides that some of those it shows lie outside it. */
export async function requireWhole(repository: Repository, range: Range): Promise<void> {
  const cuts = await repository.shallowCuts();
  if (cuts.size === 0) return;
  const commits = await repository.commits(range);
  refuseCut(commits, cuts);
  const inside = new Set(commits.map(({ id }) => id));
  for (const { parents } of commits.filter(({ parents }) => !parents.some((parent) => inside.has(parent)))) {
    // What lies behind a cut cannot be this commit, if the cut is itself among the commit's ancestors.
    refuseCut(await repository.commits({ include: range.exclude, exclude: parents }), cuts);
  }
}

function refuseCut(commits: readonly Commit[], cuts: ReadonlySet<string>): void {
  const cut = commits.find(({ id }) => cuts.has(id));
  if (cut) throw shallowClone(`the history before ${shortId(cut.id)}`);
}

export function shallowClone(hidden: string): CannotCheck {
  return new CannotCheck({
    message: `this clone is shallow, and hides ${hidden}`,
    help: `run: ${fetchCommand(true)} (in CI, set fetch-depth: 0 or GIT_DEPTH: 0)`,
  });
}
