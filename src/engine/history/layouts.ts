import { memoize } from "../../core/memo.js";
import type { GitFiles, Repository } from "../git/model.js";
import { filesIn } from "../git/snapshot.js";
import { PENDING } from "../judge/model.js";
import { rootOf } from "../ledger/paths.js";
import { includedPaths } from "../readers/includes.js";
import type { Context } from "./context.js";
import { firstAt, type Layout, type Listing, listedIn, type TrackedLedger } from "./layout.js";
import { type Edit, editsOf, filesAlong, type LineChange, lineScanner, turnsOf, watching } from "./line.js";
import { findMoved, type Home, type MoveQuery } from "./moves.js";
import { Places } from "./places.js";
import { type Revision, revisionOf } from "./revision.js";

/** Revisions, from older to newer. */
type Chain = readonly string[];

/** The revisions that will be asked about, besides those of the published branch. */
export interface Sought {
  chains: readonly Chain[];
  /** The other published lines, each as where it left the published branch, and its tip. */
  releases: readonly (readonly [fork: string, tip: string])[];
  others: readonly string[];
  /** What `PENDING` stands for. */
  pending: Revision | undefined;
}

/** How many commits before a ledger's arrival are searched for it, in case it was removed first and added later. */
const LOOK_BACK = [1, 2, 4, 16];

/** The project's files in each revision. Their places are learnt from each commit's own policy, and from files that moved. */
export class Layouts {
  readonly places: Places;
  private readonly top: Repository;
  private readonly listings = new Map<string, Listing>();
  /** The files of a commit that changes the published line, which Git need not be asked for. */
  private onLine: (id: string) => GitFiles | undefined = () => undefined;
  private readonly layoutOf = memoize((listing: Listing) => this.places.layoutOf(listing));
  private readonly searched = new Set<string>();

  constructor(private readonly context: Context) {
    this.places = new Places(context);
    this.top = context.repository.at("");
  }

  /** Gives the commits of the published line that change the project. Each new place that it learns of starts it again. */
  async discover(main: string | undefined, { chains, releases, others, pending }: Sought): Promise<LineChange[]> {
    const changesTo = main && (await lineScanner(this.top, this.context.cache, main, this.places.watched()));
    for (;;) {
      const watched = this.places.watched();
      const hasLearnt = (): boolean => this.places.watched().length > watched.length;
      const changes = changesTo ? await changesTo(watched) : [];
      const line = turnsOf(changes);
      this.onLine = filesAlong(changes, main);
      this.listings.clear();
      await this.list([...line, ...others, ...chains.flat(), ...releases.flat()], pending);

      const [newest, tips] = [line.slice(-1), chains.flatMap((chain) => chain.slice(-1))];
      const pairs = [...newest.flatMap((id) => tips.map((tip) => [id, tip])), ...releases];
      if (hasLearnt() || (await this.findMove(line, chains, pairs, hasLearnt))) continue;
      this.places.learnUnlisted([...this.listings.values()]);
      const firsts = chains.flatMap((chain) => chain.slice(0, 1));
      if (!hasLearnt()) await this.findIncludes([...newest, ...firsts, ...tips, ...releases.map(([, tip]) => tip)]);
      if (!hasLearnt()) return changes;
    }
  }

  /** The layout of any revision. */
  async at(id: string): Promise<Layout> {
    if (!this.listings.has(id) && !this.onLine(id)) {
      // Its own policy may name a new place.
      const before = this.places.watched().length;
      await this.list([id]);
      if (this.places.watched().length > before) await this.list([id]);
    }
    return this.known(id);
  }

  /** The layout of one that was discovered. */
  known(id: string): Layout {
    return this.layoutOf(this.listing(id));
  }

  /** What a commit that was discovered does to the watched files of its parent, which was too. */
  editsIn(id: string, parent: string | undefined): Edit[] {
    return editsOf(parent === undefined ? undefined : this.listing(parent).files, this.listing(id).files);
  }

  private listing(id: string): Listing {
    return this.listings.get(id) ?? this.note(revisionOf(this.top, id), this.onLine(id) as GitFiles);
  }

  private note(revision: Revision, files: GitFiles): Listing {
    const listing = { ...revision, files };
    this.listings.set(revision.id, listing);
    return listing;
  }

  /** Lists the watched files of these revisions, with one question to Git for all, and reads their policies. */
  private async list(revisions: readonly string[], pending?: Revision): Promise<void> {
    const paths = this.places.watched();
    const [roots, isWatched] = [paths.map(rootOf), watching(paths)];
    const commits = [...new Set(revisions)].filter((id) => id !== PENDING);
    const unknown = commits.filter((id) => !this.onLine(id));
    const [listed, files] = await Promise.all([
      this.top.filesAt(unknown, roots, isWatched),
      pending && filesIn(pending.snapshot, roots, isWatched),
    ]);
    const found = new Map(unknown.map((id, n) => [id, listed[n]]));
    for (const id of commits) this.note(revisionOf(this.top, id), (found.get(id) ?? this.onLine(id)) as GitFiles);
    if (pending && files) this.note(pending, files);
    await this.places.learnPolicies([...this.listings.values()]);
  }

  /** Stops at the first new place, since what was listed says nothing of it. */
  private async findMove(
    line: Chain,
    chains: readonly Chain[],
    pairs: readonly Chain[],
    hasLearnt: () => boolean,
  ): Promise<boolean> {
    for (const ledger of this.places.ledgers) {
      for (const chain of [line, ...chains, ...pairs]) {
        const listings = chain.map((id) => this.listing(id));
        const moved = await this.moveAlong(ledger, listings, chain === line);
        if (moved) this.places.learnMove(ledger, moved);
        if (moved && hasLearnt()) return true;
      }
    }
    return false;
  }

  /**
   * Looks for a ledger's earlier home where it arrives, and for its later one where it leaves for good. A chain that runs
   * `fromRoot` has nothing before it, so a ledger in its first revision arrived there.
   */
  private async moveAlong(ledger: TrackedLedger, chain: Listing[], fromRoot: boolean): Promise<Home | undefined> {
    const homes = this.places.folders.flatMap((folder) => ledger.paths.map((path) => ({ folder, path })));
    const homeIn = (listing: Listing): Home | undefined =>
      homes.flatMap(({ folder, path }) => {
        const file = firstAt(listing, folder + path);
        return file ? { folder, path: file.slice(folder.length) } : [];
      })[0];
    const search = (holder: Listing, other: Revision, more: Pick<MoveQuery, "earlier" | "lastHolder">) => {
      const asked = [ledger.path, holder.id, other.id].join("\n");
      if (this.searched.has(asked)) return undefined;
      this.searched.add(asked);
      return findMoved(this.top, { ledger, holder, home: homeIn(holder) as Home, other, ...more }, this.context.cache);
    };
    const last = chain.findLast(homeIn);
    for (const [n, listing] of chain.entries()) {
      const previous = chain[n - 1];
      if (homeIn(listing)) {
        if (previous ? homeIn(previous) : !fromRoot) continue;
        const [nearest, ...earlier] = [...(previous ? [previous.id] : []), ...(await this.ancestorsOf(listing))];
        const more = { earlier, lastHolder: async () => last };
        const moved = nearest && (await search(listing, revisionOf(this.top, nearest), more));
        if (moved) return moved;
      } else if (previous && previous === last) {
        const more = { lastHolder: () => this.lastWith(listing, homeIn(previous) as Home) };
        return (await search(previous, listing, more)) ?? search(previous, chain.at(-1) as Listing, more);
      }
    }
    return undefined;
  }

  /** The last commit that had a ledger. A chain passes over commits, and one of those may have added a sibling. */
  private async lastWith({ id }: Listing, { folder, path }: Home): Promise<Revision | undefined> {
    const end = id === PENDING ? await this.top.resolve("HEAD") : id;
    if (end === undefined) return undefined;
    const last = (await this.top.firstParentChanges(end, [], [folder + path], 1)).at(-1)?.id;
    const isThere = (await this.top.snapshot(end).list(folder + path)).length > 0;
    const holder = isThere ? end : last && (await this.top.resolve(`${last}^`));
    return holder ? revisionOf(this.top, holder) : undefined;
  }

  private async ancestorsOf({ id }: Listing): Promise<string[]> {
    if (id === PENDING) return [];
    const commits = await Promise.all(LOOK_BACK.map((distance) => this.top.resolve(`${id}~${distance}`)));
    return commits.filter((commit) => commit !== undefined);
  }

  /** There may be hundreds of releases, and they stay as they are, so what each includes is kept. */
  private async findIncludes(revisions: readonly string[]): Promise<void> {
    const { cache } = this.context;
    const layouts = [...new Set(revisions)].map((id) => this.known(id));
    for (const ledger of this.places.ledgers.filter(({ specs }) => specs.some(Boolean))) {
      const key = { subject: `includes of ${ledger.path}`, inputs: [] };
      const [kept, found] = [cache.read<Map<string, string[]>>(key), new Map<string, string[]>()];
      for (const layout of layouts) {
        const file = { spec: (listedIn(layout.policy, ledger) ?? ledger).spec, path: layout.find(ledger).path };
        const name = [layout.id, layout.folder, file.path, file.spec?.format].join("\n");
        const paths = kept?.get(name) ?? (await includedPaths(file, layout.snapshot));
        if (layout.id !== PENDING) found.set(name, paths);
        for (const path of paths) ledger.includes.add(path);
      }
      if ([...found.keys()].some((name) => !kept?.has(name))) cache.write(key, found);
    }
  }
}
