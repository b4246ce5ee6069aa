import { InvalidInput } from "../../core/errors.js";
import { once } from "../../core/memo.js";
import { inFolder, type Snapshot } from "../../core/snapshot.js";
import type { GitFile, GitFiles, Repository } from "../git/model.js";
import { filesIn } from "../git/snapshot.js";
import { formatOf } from "../ledger/formats/index.js";
import type { MeaningReader } from "../ledger/meaning.js";
import { parsePolicy } from "../policy/load.js";
import { POLICY_PATH, type Policy } from "../policy/policy.js";
import { presetPolicy } from "../policy/presets.js";
import { type CatalogVersion, catalogVersion } from "./catalog-version.js";
import { type Context, guardsMeanings } from "./context.js";
import { followRenamedTables, learnDescription } from "./descriptions.js";
import { findMoved, type Home, lastSeen, type MoveQuery } from "./moves.js";
import { PENDING, type Revision, revisionOf } from "./revision.js";
import { ledgerReplacedBy, type Sighting } from "./successors.js";
import { type TrackedLedger, track, type Version } from "./version.js";

interface Listing extends Revision {
  /** The watched files, from Git's root. */
  files: GitFiles;
}

/** How many commits before a ledger's arrival are searched for it, in case it was removed first and added later. */
const LOOK_BACK = [1, 2, 4, 16];

/**
 * Where the project's files lie in each revision. It starts from the judging policy, and learns of other places from
 * each commit's own policy and from files that moved. Whoever asks Git about `watched()` asks again when that has grown.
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

  constructor(private readonly context: Context) {
    const { policy, repository, chosen } = context;
    this.top = repository.at("");
    this.folders = [repository.prefix];
    this.ledgers = policy.ledgers.map(track);
    this.usual = policy.path && !chosen ? [policy, presetPolicy(policy.preset)] : [policy];
  }

  /** Every path, from Git's root, at which the project may have a ledger, a policy or a meaning. */
  watched(): string[] {
    const meanings = this.known().flatMap((policy) => this.readerOf(policy).paths);
    const ledgers = this.ledgers.flatMap((ledger) => [...ledger.paths, ...laterVersions(ledger)]);
    const paths = [POLICY_PATH, ...ledgers, ...(guardsMeanings(this.context) ? meanings : [])];
    return [...new Set(this.folders.flatMap((folder) => paths.map((path) => folder + path)))];
  }

  /** Lists the watched files of these revisions, with one question to Git, and reads their policies. */
  async list(commits: readonly string[], pending?: Revision): Promise<void> {
    const paths = this.watched();
    const [listed, files] = await Promise.all([
      this.top.filesAt(commits, paths),
      pending && filesIn(pending.snapshot, paths),
    ]);
    const listings = commits.map((id, n): Listing => ({ ...revisionOf(this.top, id), files: listed[n] as GitFiles }));
    if (pending && files) listings.push({ ...pending, files });
    for (const listing of listings) this.listings.set(listing.id, listing);
    for (const listing of listings.reverse()) {
      for (const folder of this.folders) await this.readPolicy(listing, folder);
    }
  }

  /**
   * Looks for later ABI versions and for moves, in revisions that were listed. Each chain runs from older to newer.
   * Each pair is the ends of two lines, between which may lie a move that no chain shows.
   */
  async explore(
    chains: readonly (readonly string[])[],
    pairs: readonly [string, string][],
    rootChain?: readonly string[],
  ): Promise<void> {
    const before = this.watched().length;
    for (const path of this.ledgers.flatMap(laterVersions)) {
      const exists = (listing: Listing): boolean => this.folders.some((folder) => listing.files.has(folder + path));
      if (this.ledgerAt(path) || ![...this.listings.values()].some(exists)) continue;
      this.ledgers.push({ ...track({ path, released: true }), unlisted: true });
    }
    for (const ledger of this.ledgers) {
      const holds = (id: string): boolean => this.version(id).find(ledger).file !== undefined;
      for (const chain of [...chains, ...pairs.filter(([one, other]) => holds(one) !== holds(other))]) {
        // What was listed says nothing of a place that has just been found.
        if (this.watched().length === before)
          await this.followMoves(
            ledger,
            chain.map((id) => this.listing(id)),
            chain === rootChain,
          );
      }
      if (ledger.otherSpecs.length > 0) await followRenamedTables(ledger, this.stepsIn([...chains, ...pairs]));
    }
  }

  version(id: string): Version {
    const listing = this.listing(id);
    const hasLedger = (folder: string): boolean =>
      this.ledgers.some(({ paths }) => paths.some((path) => listing.files.has(folder + path)));
    const hasPolicy = (folder: string): boolean => listing.files.has(folder + POLICY_PATH);
    const folder = this.folders.find(hasLedger) ?? this.folders.find(hasPolicy) ?? this.context.repository.prefix;
    const fileAt = (path: string): GitFile | undefined => listing.files.get(folder + path);
    const policyId = fileAt(POLICY_PATH)?.id;
    const ownPolicy = policyId === undefined ? undefined : this.policies.get(policyId);
    const layouts = ownPolicy && !this.context.chosen ? [ownPolicy] : this.usual;
    const { ledgers } = layouts[0] as Policy;
    const named = ledgers.map(({ path }) => path);
    const joined = ledgers.findLast(({ path, spec }) => !spec && fileAt(path))?.path;
    const snapshot = inFolder(listing.snapshot, folder);
    return {
      id,
      snapshot,
      ownPolicy,
      policyId,
      catalog: once(() => {
        const files = [...listing.files].flatMap(([path, file]): [string, GitFile][] =>
          path.startsWith(folder) ? [[path.slice(folder.length), file]] : [],
        );
        return this.catalogAmong(files, snapshot, layouts);
      }),
      find({ paths, path: today }) {
        const existing = paths.filter(fileAt);
        const path = existing.find((path) => named.includes(path)) ?? existing[0] ?? today;
        return { path, file: fileAt(path) };
      },
      isJoinedTo: ({ paths, spec, unlisted = false }) =>
        !spec && (joined === undefined || unlisted || paths.includes(joined)),
    };
  }

  /** A policy that points at no catalog hides none: the catalog is then where some other policy has had it. */
  private catalogAmong(files: [string, GitFile][], snapshot: Snapshot, layouts: readonly Policy[]): CatalogVersion {
    const catalogOf = (layout: Policy): CatalogVersion => catalogVersion(this.readerOf(layout), snapshot, files);
    for (const layout of new Set([...layouts, ...this.known()])) {
      const catalog = catalogOf(layout);
      if (catalog.files.size > 0) return catalog;
    }
    return catalogOf(layouts[0] as Policy);
  }

  /** Every policy that says where files may be. */
  private known(): Policy[] {
    const own = this.context.chosen ? [] : [...this.policies.values()].filter((policy) => policy !== undefined);
    return [...this.usual, ...own];
  }

  /** Each version of some chains, with the next. */
  private stepsIn(chains: readonly (readonly string[])[]): [Version, Version][] {
    return chains.flatMap((chain) => {
      const versions = chain.map((id) => this.version(id));
      return versions.slice(1).map((newer, n): [Version, Version] => [versions[n] as Version, newer]);
    });
  }

  private listing(id: string): Listing {
    return this.listings.get(id) as Listing;
  }

  private readerOf(policy: Policy): MeaningReader {
    return this.context.sourceFor(policy).meanings;
  }

  private ledgerAt(path: string): TrackedLedger | undefined {
    return this.ledgers.find(({ paths }) => paths.includes(path));
  }

  private async readPolicy(listing: Listing, folder: string): Promise<void> {
    const { files, snapshot } = listing;
    const id = files.get(folder + POLICY_PATH)?.id;
    if (id === undefined || this.policies.has(id)) return;
    const policy = await readablePolicyFile(inFolder(snapshot, folder));
    this.policies.set(id, policy);
    if (policy && !this.context.chosen) await this.adoptLedgers(policy, listing, folder);
  }

  /** A ledger that a policy names in place of a known one is that one, moved. Any other is one more to guard. */
  private async adoptLedgers({ ledgers }: Policy, listing: Listing, folder: string): Promise<void> {
    const files = inFolder(listing.snapshot, folder);
    for (const ledger of ledgers) {
      const dropped = this.ledgers.filter(({ paths }) => !ledgers.some(({ path }) => paths.includes(path)));
      const sightings = (): Sighting<TrackedLedger>[] => dropped.map((other) => this.nearest(other, listing));
      const known =
        this.ledgerAt(ledger.path) ?? (await ledgerReplacedBy({ ledger, path: ledger.path, files }, sightings()));
      if (!known) {
        this.ledgers.push(track(ledger));
        continue;
      }
      if (!known.paths.includes(ledger.path)) known.paths.push(ledger.path);
      learnDescription(known, ledger.spec);
    }
  }

  /** A ledger in the revision that has it and was listed closest to another. */
  private nearest(ledger: TrackedLedger, { id }: Listing): Sighting<TrackedLedger> {
    const ids = [...this.listings.keys()];
    const at = ids.indexOf(id);
    const byDistance = [...ids.entries()].sort(([a], [b]) => Math.abs(a - at) - Math.abs(b - at));
    for (const [, other] of byDistance) {
      const { snapshot, find } = this.version(other);
      const { path, file } = find(ledger);
      if (file) return { ledger, path, files: snapshot };
    }
    return { ledger, path: ledger.path, files: undefined };
  }

  /** A chain that runs `fromRoot` has nothing before it, so a ledger in its first revision arrived there. */
  private async followMoves(ledger: TrackedLedger, chain: readonly Listing[], fromRoot: boolean): Promise<void> {
    const homes = this.folders.flatMap((folder) => ledger.paths.map((path) => ({ folder, path })));
    const homeIn = (listing?: Listing): Home | undefined =>
      homes.find(({ folder, path }) => listing?.files.has(folder + path));
    const lastHolder = chain.findLast(homeIn);
    const search = async (
      holder: Listing,
      other: Revision,
      more: Pick<MoveQuery, "earlier" | "lastHolder"> = {},
    ): Promise<boolean> => {
      const asked = [ledger.path, holder.id, other.id].join("\n");
      if (this.searched.has(asked)) return false;
      this.searched.add(asked);
      const moved = await findMoved(this.top, {
        ledger,
        holder,
        home: homeIn(holder) as Home,
        other,
        ...more,
      });
      if (moved && !this.folders.includes(moved.folder)) this.folders.push(moved.folder);
      if (moved && !this.ledgerAt(moved.path)) ledger.paths.push(moved.path);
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
    return end === undefined ? undefined : (await lastSeen(this.top, end, [folder + path]))?.holder;
  }

  private async ancestorsOf({ id }: Listing): Promise<string[]> {
    if (id === PENDING) return [];
    const commits = await Promise.all(LOOK_BACK.map((distance) => this.top.resolve(`${id}~${distance}`)));
    return commits.filter((commit) => commit !== undefined);
  }
}

function laterVersions(ledger: TrackedLedger): string[] {
  return ledger.paths.flatMap((path) => formatOf(ledger).nextVersion(path) ?? []);
}

/** It takes any rule's name, since another version may have written it. */
async function readablePolicyFile(snapshot: Snapshot): Promise<Policy | undefined> {
  try {
    return parsePolicy((await snapshot.read(POLICY_PATH)) ?? new Uint8Array(), POLICY_PATH);
  } catch (error) {
    if (error instanceof InvalidInput) return undefined;
    throw error;
  }
}
