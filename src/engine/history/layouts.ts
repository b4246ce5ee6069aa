import { isDeepStrictEqual } from "node:util";
import { unlessInvalid } from "../../core/errors.js";
import { byText, once } from "../../core/memo.js";
import { inFolder, type Snapshot } from "../../core/snapshot.js";
import { syntaxOf } from "../formats/index.js";
import type { GitFile, GitFiles, Repository } from "../git/model.js";
import { filesIn } from "../git/snapshot.js";
import { type CatalogVersion, catalogVersion } from "../judge/catalog.js";
import { PENDING } from "../judge/model.js";
import { conductOf } from "../ledger/conduct.js";
import { isAt, isGlob, rootOf } from "../ledger/paths.js";
import type { LedgerFile, TableSpec } from "../ledger/table.js";
import { parsePolicy } from "../policy/load.js";
import { CATALOG_LEDGERS, type LedgerPolicy, POLICY_PATH, type Policy } from "../policy/policy.js";
import { presetPolicy } from "../policy/presets.js";
import { includedPaths } from "../readers/includes.js";
import { type Context, guardsMeanings } from "./context.js";
import { filesAfter, type LineChange, lineScanner, watching } from "./line.js";
import { findMoved, type Home, type MoveQuery } from "./moves.js";
import { type Revision, revisionOf } from "./revision.js";
import { predecessors } from "./successors.js";

/** One ledger through all of history, wherever it has lain. */
export interface TrackedLedger extends LedgerPolicy {
  /** Each path that it has had in the project's folder, today's first. */
  paths: string[];
  /** Each way in which a policy has described it, today's first. */
  specs: (TableSpec | undefined)[];
  /** The other files on which its IDs depend, at the tips. */
  includes: Set<string>;
  /** No policy file lists it. */
  unlisted?: boolean;
}

/** The project in one revision. Its paths are relative to the folder in which the project lay then. */
export interface Layout {
  id: string;
  /** From Git's root: empty, or with a final slash. */
  folder: string;
  snapshot: Snapshot;
  /** Its own policy file, if it has one that can be read. */
  policy: Policy | undefined;
  /** The blob of that file, whether or not it can be read. */
  policyId: string | undefined;
  catalog(): CatalogVersion;
  /** The watched files that it has. */
  files(): GitFiles;
  /** Every file that Git knows of in it. */
  trackedFiles(): Promise<string[]>;
  /** Where a ledger is, or would be, and its file there, or the first of them. */
  find(ledger: TrackedLedger): { path: string; file?: GitFile };
  /** Whether its catalog gives meaning to this ledger's rows. */
  isJoinedTo(ledger: TrackedLedger): boolean;
}

/** The revisions that will be asked about, besides those of the published branch. */
interface Sought {
  /** Each runs from older to newer. */
  chains: readonly (readonly string[])[];
  /** The other published lines, each as where it left the published branch, and its tip. */
  releases: readonly (readonly [fork: string, tip: string])[];
  others: readonly string[];
  /** What `PENDING` stands for. */
  pending: Revision | undefined;
}

interface Listing extends Revision {
  /** The watched files, from Git's root. */
  files: GitFiles;
}

/** How many commits before a ledger's arrival are searched for it, in case it was removed first and added later. */
const LOOK_BACK = [1, 2, 4, 16];

/**
 * Where the project's files lie in each revision. It starts from the judging policy, and learns of other places from
 * each commit's own policy and from files that moved.
 */
export class Layouts {
  readonly ledgers: TrackedLedger[];
  /** The folders in which the project has lain, today's first. */
  private readonly folders: string[];
  /** The layouts of a commit that has no policy file. */
  private readonly usual: Policy[];
  private readonly policies = new Map<string, Policy | undefined>();
  private readonly listings = new Map<string, Listing>();
  private readonly searched = new Set<string>();
  private readonly top: Repository;
  private readonly revision = byText((commit) => revisionOf(this.top, commit));

  constructor(private readonly context: Context) {
    const { policy, repository, chosen } = context;
    this.top = repository.at("");
    this.folders = [repository.prefix];
    this.ledgers = policy.ledgers.map(track);
    this.usual = policy.path && !chosen ? [policy, presetPolicy(policy.preset)] : [policy];
  }

  /** Gives the commits of the published line that change the project. Each new place that it learns of starts it again. */
  async discover(main: string | undefined, { chains, releases, others, pending }: Sought): Promise<LineChange[]> {
    const changesTo = main && (await lineScanner(this.top, this.context.cache, main, this.watched()));
    for (;;) {
      const watched = this.watched();
      const changes = changesTo ? await changesTo(watched) : [];
      const [line, after] = [changes.map(({ id }) => id), filesAfter(changes)];
      const known = new Map(line.map((id, n) => [id, after[n] as GitFiles]));
      if (main) known.set(main, after.at(-1) ?? new Map());
      const commits = [...line, ...others, ...chains.flat(), ...releases.flat()].filter((id) => id !== PENDING);
      await this.list(commits, pending, known);
      const tips = chains.flatMap((chain) => chain.slice(-1));
      const pairs = [...line.slice(-1).flatMap((newest) => tips.map((tip) => [newest, tip])), ...releases];
      if (this.watched().length === watched.length) await this.explore(line, chains, pairs);
      if (this.watched().length === watched.length)
        await this.findIncludes([
          ...line.slice(-1),
          ...chains.flatMap(([first]) => first ?? []),
          ...tips,
          ...releases.map(([, tip]) => tip),
        ]);
      if (this.watched().length === watched.length) return changes;
    }
  }

  /** The commits that the judging policy, or a commit's own, names for some ledger, as it spells them. */
  namedCommits(): string[] {
    return [...new Set(this.policiesInUse().flatMap(commitsIn))];
  }

  /** Whether a change may give a ledger another version. Most are to the files of one ledger alone. */
  concerns(ledger: TrackedLedger): (change: LineChange) => boolean {
    const [folder, ...others] = this.folders;
    if (others.length > 0 || conductOf(ledger).hasEntries) return () => true;
    const isOwn = watching([POLICY_PATH, ...ledger.paths, ...ledger.includes].map((path) => folder + path));
    return ({ edits }) => edits.some(([path]) => isOwn(path));
  }

  /** The layout of any revision. */
  async at(id: string): Promise<Layout> {
    if (!this.listings.has(id)) {
      // Its own policy may name a new place.
      const before = this.watched().length;
      await this.list([id]);
      if (this.watched().length > before) await this.list([id]);
    }
    return this.known(id);
  }

  /** The layout of one that was discovered. */
  known(id: string): Layout {
    return this.layoutOf(this.listing(id));
  }

  /** Every path, from Git's root, at which the project may have a ledger, a policy or a meaning. */
  private watched(): string[] {
    const meanings = this.policiesInUse().flatMap((policy) => this.context.sourceFor(policy).meanings.paths);
    const ledgers = [
      ...this.ledgers.flatMap(({ paths, includes }) => [...paths, ...includes]),
      ...this.unlistedPaths(),
    ];
    const paths = [POLICY_PATH, ...ledgers, ...(guardsMeanings(this.context) ? meanings : [])];
    return [...new Set(this.folders.flatMap((folder) => paths.map((path) => folder + path)))];
  }

  /** Lists the watched files of these revisions, with one question to Git for all but the `known`, and reads their policies. */
  private async list(
    commits: readonly string[],
    pending?: Revision,
    known = new Map<string, GitFiles>(),
  ): Promise<void> {
    const paths = this.watched();
    const [roots, isWatched] = [paths.map(rootOf), watching(paths)];
    const unknown = commits.filter((id) => !known.has(id));
    const [listed, files] = await Promise.all([
      this.top.filesAt(unknown, roots, isWatched),
      pending && filesIn(pending.snapshot, roots, isWatched),
    ]);
    for (const [n, id] of unknown.entries()) known.set(id, listed[n] as GitFiles);
    const listings = commits.map((id): Listing => ({ ...this.revision(id), files: known.get(id) as GitFiles }));
    if (pending && files) listings.push({ ...pending, files });
    for (const listing of listings) this.listings.set(listing.id, listing);
    for (const listing of listings.reverse()) {
      for (const folder of this.folders) await this.readPolicy(listing, folder);
    }
  }

  /** Looks for moves and for unlisted ledgers, in revisions that were listed. */
  private async explore(line: readonly string[], chains: Sought["chains"], pairs: Sought["chains"]): Promise<void> {
    const before = this.watched().length;
    for (const ledger of this.ledgers) {
      const holds = (id: string): boolean => this.known(id).find(ledger).file !== undefined;
      for (const chain of [line, ...chains, ...pairs.filter(([one = "", other = ""]) => holds(one) !== holds(other))]) {
        // What was listed says nothing of a place that has just been found.
        if (this.watched().length === before)
          await this.followMoves(
            ledger,
            chain.map((id) => this.listing(id)),
            chain === line,
          );
      }
    }
    for (const path of this.watched().length === before ? this.unlistedPaths() : []) {
      const exists = ({ files }: Listing): boolean =>
        this.folders.some(
          (folder) => files.has(folder + path) && !(CATALOG_LEDGERS.includes(path) && files.has(folder + POLICY_PATH)),
        );
      if (!this.ledgerAt(path) && [...this.listings.values()].some(exists))
        this.ledgers.push({ ...track({ path, released: true }), unlisted: true });
    }
  }

  /** There may be hundreds of releases, and they stay as they are, so what each includes is kept. */
  private async findIncludes(revisions: readonly string[]): Promise<void> {
    const { cache } = this.context;
    for (const ledger of this.ledgers.filter(({ specs }) => specs.some(Boolean))) {
      const key = { subject: `includes of ${ledger.path}`, inputs: [] };
      const [kept, found] = [cache.read<Map<string, string[]>>(key), new Map<string, string[]>()];
      for (const layout of [...new Set(revisions)].map((id) => this.known(id))) {
        const file = { spec: (listedIn(layout.policy, ledger) ?? ledger).spec, path: layout.find(ledger).path };
        const name = [layout.id, layout.folder, file.path, file.spec?.format].join("\n");
        const paths = kept?.get(name) ?? (await includedPaths(file, layout.snapshot));
        if (layout.id !== PENDING) found.set(name, paths);
        for (const path of paths) ledger.includes.add(path);
      }
      if ([...found.keys()].some((name) => !kept?.has(name))) cache.write(key, found);
    }
  }

  /** Where a ledger is guarded though no policy file lists it: as the next ABI version, or by a preset. */
  private unlistedPaths(): string[] {
    const later = this.ledgers.flatMap((ledger) =>
      ledger.paths.flatMap((path) => syntaxOf(ledger).nextVersion(path) ?? []),
    );
    return this.context.chosen ? later : [...later, ...CATALOG_LEDGERS];
  }

  private layoutOf(listing: Listing): Layout {
    const { id } = listing;
    const hasLedger = (folder: string): boolean =>
      this.ledgers.some(({ paths }) => paths.some((path) => firstAt(listing, folder + path)));
    const hasPolicy = (folder: string): boolean => listing.files.has(folder + POLICY_PATH);
    const folder = this.folders.find(hasLedger) ?? this.folders.find(hasPolicy) ?? this.context.repository.prefix;
    const fileAt = (path: string): GitFile | undefined => listing.files.get(firstAt(listing, folder + path) ?? "");
    const policyId = fileAt(POLICY_PATH)?.id;
    const ownPolicy = policyId === undefined ? undefined : this.policies.get(policyId);
    const layouts = ownPolicy && !this.context.chosen ? [ownPolicy] : this.usual;
    const { ledgers } = layouts[0] as Policy;
    const named = ledgers.map(({ path }) => path);
    const joined = ledgers.findLast((ledger) => conductOf(ledger).hasEntries && fileAt(ledger.path))?.path;
    const snapshot = inFolder(listing.snapshot, folder);
    const files = once((): GitFiles => {
      if (folder === "") return listing.files;
      const own = [...listing.files].filter(([path]) => path.startsWith(folder));
      return new Map(own.map(([path, file]) => [path.slice(folder.length), file]));
    });
    return {
      id,
      folder,
      files,
      trackedFiles: async () => (await listing.trackedFiles()).map((path) => path.slice(folder.length)),
      snapshot,
      policy: ownPolicy,
      policyId,
      catalog: once(() => this.catalogAmong(files(), snapshot, layouts)),
      find({ paths, path: today }) {
        const existing = paths.filter(fileAt);
        const path = existing.find((path) => named.includes(path)) ?? existing[0] ?? today;
        return { path, file: fileAt(path) };
      },
      isJoinedTo: (ledger) =>
        conductOf(ledger).hasEntries &&
        (joined === undefined || ledger.unlisted === true || ledger.paths.includes(joined)),
    };
  }

  /** A policy that points at no catalog hides none: the catalog is then where some other policy has had it. */
  private catalogAmong(files: GitFiles, snapshot: Snapshot, layouts: readonly Policy[]): CatalogVersion {
    const catalogOf = (layout: Policy): CatalogVersion =>
      catalogVersion(this.context.sourceFor(layout).meanings, snapshot, files, this.context.cache);
    for (const layout of new Set([...layouts, ...this.policiesInUse()])) {
      const catalog = catalogOf(layout);
      if (catalog.files.size > 0) return catalog;
    }
    return catalogOf(layouts[0] as Policy);
  }

  /** Every policy that says where files may be. */
  private policiesInUse(): Policy[] {
    const own = this.context.chosen ? [] : [...this.policies.values()].filter((policy) => policy !== undefined);
    return [...this.usual, ...own];
  }

  private listing(id: string): Listing {
    return this.listings.get(id) as Listing;
  }

  private ledgerAt(path: string): TrackedLedger | undefined {
    return this.ledgers.find(({ paths }) => paths.includes(path));
  }

  private async readPolicy(listing: Listing, folder: string): Promise<void> {
    const { files, snapshot } = listing;
    const id = files.get(folder + POLICY_PATH)?.id;
    if (id === undefined || this.policies.has(id)) return;
    const policy = await readPolicyFile(inFolder(snapshot, folder)).catch(unlessInvalid);
    this.policies.set(id, policy);
    if (policy && !this.context.chosen) await this.adoptLedgers(policy, listing, folder);
  }

  /** A ledger that a policy names in place of a known one is that one, moved. Any other is one more to guard. */
  private async adoptLedgers({ ledgers }: Policy, listing: Listing, folder: string): Promise<void> {
    const files = inFolder(listing.snapshot, folder);
    const listed = new Map(ledgers.filter(({ path }) => !this.ledgerAt(path)).map((file) => [file, { file, files }]));
    const dropped = listed.size > 0 ? this.ledgers.filter((ledger) => !listedIn({ ledgers }, ledger)) : [];
    const replaced = await predecessors(
      new Map(dropped.map((ledger) => [ledger, this.nearest(ledger, listing)])),
      listed,
    );
    for (const ledger of ledgers) {
      const known = this.ledgerAt(ledger.path) ?? replaced.get(ledger);
      if (!known) this.ledgers.push(track(ledger));
      else if (!known.paths.includes(ledger.path)) known.paths.push(ledger.path);
      if (!known?.specs.some((spec) => isDeepStrictEqual(spec, ledger.spec))) known?.specs.push(ledger.spec);
    }
  }

  /** A ledger in the revision that has it and was listed closest to another. */
  private nearest(ledger: TrackedLedger, from: Listing): { file: LedgerFile; files: Snapshot } {
    const listings = [...this.listings.values()];
    const at = listings.indexOf(from);
    const byDistance = [...listings.entries()].sort(([a], [b]) => Math.abs(a - at) - Math.abs(b - at));
    const layouts = byDistance.map(([, listing]) => this.layoutOf(listing));
    // A path that has only just been learnt is in no listing yet.
    const { find, policy, snapshot } =
      layouts.find((layout) => layout.find(ledger).file) ??
      layouts.find((layout) => listedIn(layout.policy, ledger)) ??
      this.layoutOf(from);
    return { file: { ...(listedIn(policy, ledger) ?? ledger), path: find(ledger).path }, files: snapshot };
  }

  /** A chain that runs `fromRoot` has nothing before it, so a ledger in its first revision arrived there. */
  private async followMoves(ledger: TrackedLedger, chain: readonly Listing[], fromRoot: boolean): Promise<void> {
    const homes = this.folders.flatMap((folder) => ledger.paths.map((path) => ({ folder, path })));
    const homeIn = (listing?: Listing): Home | undefined =>
      homes.flatMap(({ folder, path }) => {
        const file = listing && firstAt(listing, folder + path);
        return file ? { folder, path: file.slice(folder.length) } : [];
      })[0];
    const lastHolder = chain.findLast(homeIn);
    const search = async (
      holder: Listing,
      other: Revision,
      more: Pick<MoveQuery, "earlier" | "lastHolder"> = {},
    ): Promise<boolean> => {
      const asked = [ledger.path, holder.id, other.id].join("\n");
      if (this.searched.has(asked)) return false;
      this.searched.add(asked);
      const moved = await findMoved(
        this.top,
        {
          ledger,
          holder,
          home: homeIn(holder) as Home,
          other,
          ...more,
        },
        this.context.cache,
      );
      if (moved && !this.folders.includes(moved.folder)) this.folders.push(moved.folder);
      if (moved && !this.ledgers.some(({ paths }) => paths.some((path) => isAt(moved.path, path))))
        ledger.paths.push(moved.path);
      return moved !== undefined;
    };
    for (const [n, listing] of chain.entries()) {
      const previous = chain[n - 1];
      if (homeIn(listing) && (previous ? !homeIn(previous) : fromRoot)) {
        const [nearest, ...earlier] = [...(previous ? [previous.id] : []), ...(await this.ancestorsOf(listing))];
        if (nearest && (await search(listing, revisionOf(this.top, nearest), { earlier, lastHolder }))) return;
      } else if (previous && previous === lastHolder) {
        const more = { lastHolder: await this.lastWith(listing, homeIn(previous) as Home) };
        for (const later of [listing, chain.at(-1) as Listing]) if (await search(previous, later, more)) return;
      }
    }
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
}

/** The file at a path, or the first that a glob matches. */
function firstAt({ files }: Listing, path: string): string | undefined {
  return isGlob(path) ? [...files.keys()].find((file) => isAt(file, path)) : files.has(path) ? path : undefined;
}

function track(ledger: LedgerPolicy): TrackedLedger {
  return { ...ledger, paths: [ledger.path], specs: [ledger.spec], includes: new Set() };
}

/** What a policy says of a ledger, if it lists it. */
export function listedIn(
  policy: Pick<Policy, "ledgers"> | undefined,
  { paths }: TrackedLedger,
): LedgerPolicy | undefined {
  return policy?.ledgers.find(({ path }) => paths.includes(path));
}

/** The commits, as it spells them, at which a policy starts a ledger's history. */
export function startsIn({ history }: Policy, { spec }: LedgerPolicy): string[] {
  return [history.start, spec?.start].filter((start) => start !== undefined);
}

/** Each `start` and `accepted_until` of a policy. */
export function commitsIn(policy: Policy): string[] {
  return policy.ledgers.flatMap((ledger) => startsIn(policy, ledger).concat(ledger.acceptedUntil ?? []));
}

/** It takes any rule's name, since another version may have written it. */
async function readPolicyFile(snapshot: Snapshot): Promise<Policy> {
  return parsePolicy((await snapshot.read(POLICY_PATH)) ?? new Uint8Array(), POLICY_PATH);
}
