import { isDeepStrictEqual } from "node:util";
import { unlessInvalid } from "../../core/errors.js";
import { once } from "../../core/memo.js";
import { inFolder, type Snapshot } from "../../core/snapshot.js";
import { syntaxOf } from "../formats/index.js";
import type { GitFile, GitFiles } from "../git/model.js";
import { type CatalogVersion, catalogVersion } from "../judge/catalog.js";
import { conductOf } from "../ledger/conduct.js";
import { isAt, isGlob } from "../ledger/paths.js";
import { parsePolicy } from "../policy/load.js";
import { CATALOG_LEDGERS, type LedgerPolicy, POLICY_PATH, type Policy } from "../policy/policy.js";
import { presetPolicy } from "../policy/presets.js";
import { type Context, guardsMeanings } from "./context.js";
import { commitsIn, firstAt, type Layout, type Listing, listedIn, type TrackedLedger } from "./layout.js";
import type { Home } from "./moves.js";
import { predecessors, type Sighting } from "./successors.js";

/** Where the project's files have lain. It starts from the judging policy, and learns of other places as it is told. */
export class Places {
  readonly ledgers: TrackedLedger[];
  /** The folders in which the project has lain, today's first. */
  readonly folders: string[];
  /** The policies that say where the files are in a commit that has none. */
  private readonly usual: Policy[];
  /** By blob; `undefined` for one that cannot be read. */
  private readonly policies = new Map<string, Policy | undefined>();

  constructor(private readonly context: Context) {
    const { policy, repository, chosen } = context;
    this.folders = [repository.prefix];
    this.ledgers = policy.ledgers.map(track);
    this.usual = policy.path && !chosen ? [policy, presetPolicy(policy.preset)] : [policy];
  }

  /** Every path, from Git's root, at which the project may have a ledger, a policy or a meaning. */
  watched(): string[] {
    const meanings = this.policiesInUse().flatMap((policy) => this.context.sourceFor(policy).meanings.paths);
    const ledgers = this.ledgers.flatMap(({ paths, includes }) => [...paths, ...includes]);
    const paths = [POLICY_PATH, ...ledgers, ...this.unlistedPaths(), ...(guardsMeanings(this.context) ? meanings : [])];
    return [...new Set(this.folders.flatMap((folder) => paths.map((path) => folder + path)))];
  }

  /** Whether a change to a watched file may give a ledger another version. Most files are of one ledger alone. */
  concerning(ledger: TrackedLedger): (path: string) => boolean {
    const [folder, ...others] = this.folders;
    if (others.length > 0 || conductOf(ledger).hasEntries) return () => true;
    const files = new Set([POLICY_PATH, ...ledger.paths, ...ledger.includes].map((path) => folder + path));
    const globs = [...files].filter(isGlob);
    return (path) => files.has(path) || globs.some((glob) => isAt(path, glob));
  }

  /** The commits that the judging policy, or a commit's own, names for some ledger, as it spells them. */
  namedCommits(): string[] {
    return [...new Set(this.policiesInUse().flatMap(commitsIn))];
  }

  /** Reads the policies that are new in some revisions, which are in the order of their history. */
  async learnPolicies(listings: readonly Listing[]): Promise<void> {
    for (const listing of listings.toReversed()) {
      for (const folder of this.folders) {
        const id = listing.files.get(folder + POLICY_PATH)?.id;
        if (id === undefined || this.policies.has(id)) continue;
        const files = inFolder(listing.snapshot, folder);
        const policy = await readPolicyFile(files).catch(unlessInvalid);
        this.policies.set(id, policy);
        if (policy && !this.context.chosen)
          await this.adoptLedgers(policy, files, (ledger) => this.nearest(ledger, listing, listings));
      }
    }
  }

  learnMove(ledger: TrackedLedger, { folder, path }: Home): void {
    if (!this.folders.includes(folder)) this.folders.push(folder);
    if (!this.ledgers.some(({ paths }) => paths.some((known) => isAt(path, known)))) ledger.paths.push(path);
  }

  /** Guards the ledgers that some revision has, though no policy file lists them. */
  learnUnlisted(listings: readonly Listing[]): void {
    for (const path of this.unlistedPaths()) {
      const exists = ({ files }: Listing): boolean =>
        this.folders.some(
          (folder) => files.has(folder + path) && !(CATALOG_LEDGERS.includes(path) && files.has(folder + POLICY_PATH)),
        );
      if (!this.ledgerAt(path) && listings.some(exists))
        this.ledgers.push({ ...track({ path, released: true }), unlisted: true });
    }
  }

  layoutOf(listing: Listing): Layout {
    const hasLedger = (folder: string): boolean =>
      this.ledgers.some(({ paths }) => paths.some((path) => firstAt(listing, folder + path)));
    const hasPolicy = (folder: string): boolean => listing.files.has(folder + POLICY_PATH);
    const folder = this.folders.find(hasLedger) ?? this.folders.find(hasPolicy) ?? this.context.repository.prefix;
    const fileAt = (path: string): GitFile | undefined => listing.files.get(firstAt(listing, folder + path) ?? "");
    const policyId = fileAt(POLICY_PATH)?.id;
    const policy = policyId === undefined ? undefined : this.policies.get(policyId);
    const guides = policy && !this.context.chosen ? [policy] : this.usual;
    const { ledgers } = guides[0] as Policy;
    const joined = ledgers.findLast((ledger) => conductOf(ledger).hasEntries && fileAt(ledger.path))?.path;
    const snapshot = inFolder(listing.snapshot, folder);
    const files = once((): GitFiles => {
      if (folder === "") return listing.files;
      const own = [...listing.files].filter(([path]) => path.startsWith(folder));
      return new Map(own.map(([path, file]) => [path.slice(folder.length), file]));
    });
    return {
      id: listing.id,
      folder,
      files,
      trackedFiles: async () => (await listing.trackedFiles()).map((path) => path.slice(folder.length)),
      snapshot,
      policy,
      policyId,
      catalog: once(() => this.catalogAmong(files(), snapshot, guides)),
      find({ paths, path: today }) {
        const existing = paths.filter(fileAt);
        const path = existing.find((own) => ledgers.some((named) => named.path === own)) ?? existing[0] ?? today;
        return { path, file: fileAt(path) };
      },
      isJoinedTo: (ledger) =>
        conductOf(ledger).hasEntries &&
        (joined === undefined || ledger.unlisted === true || ledger.paths.includes(joined)),
    };
  }

  /** A policy that points at no catalog hides none: the catalog is then where some other policy has had it. */
  private catalogAmong(files: GitFiles, snapshot: Snapshot, guides: readonly Policy[]): CatalogVersion {
    const catalogOf = (guide: Policy): CatalogVersion =>
      catalogVersion(this.context.sourceFor(guide).meanings, snapshot, files, this.context.cache);
    for (const guide of new Set([...guides, ...this.policiesInUse()])) {
      const catalog = catalogOf(guide);
      if (catalog.files.size > 0) return catalog;
    }
    return catalogOf(guides[0] as Policy);
  }

  /** Every policy that says where files may be. */
  private policiesInUse(): Policy[] {
    const own = this.context.chosen ? [] : [...this.policies.values()].filter((policy) => policy !== undefined);
    return [...this.usual, ...own];
  }

  /** Where a ledger is guarded though no policy file lists it: as the next ABI version, or by a preset. */
  private unlistedPaths(): string[] {
    const later = this.ledgers.flatMap((ledger) =>
      ledger.paths.flatMap((path) => syntaxOf(ledger).nextVersion(path) ?? []),
    );
    return this.context.chosen ? later : [...later, ...CATALOG_LEDGERS];
  }

  private ledgerAt(path: string): TrackedLedger | undefined {
    return this.ledgers.find(({ paths }) => paths.includes(path));
  }

  /** A ledger that a policy names in place of a known one is that one, moved. Any other is one more to guard. */
  private async adoptLedgers(
    { ledgers }: Policy,
    files: Snapshot,
    lastSeen: (ledger: TrackedLedger) => Sighting,
  ): Promise<void> {
    const listed = new Map(ledgers.filter(({ path }) => !this.ledgerAt(path)).map((file) => [file, { file, files }]));
    const dropped = listed.size > 0 ? this.ledgers.filter((ledger) => !listedIn({ ledgers }, ledger)) : [];
    const replaced = await predecessors(new Map(dropped.map((ledger) => [ledger, lastSeen(ledger)])), listed);
    for (const ledger of ledgers) {
      const known = this.ledgerAt(ledger.path) ?? replaced.get(ledger);
      if (!known) this.ledgers.push(track(ledger));
      else if (!known.paths.includes(ledger.path)) known.paths.push(ledger.path);
      if (!known?.specs.some((spec) => isDeepStrictEqual(spec, ledger.spec))) known?.specs.push(ledger.spec);
    }
  }

  /** A ledger in the revision that has it and was listed closest to another. */
  private nearest(ledger: TrackedLedger, from: Listing, listings: readonly Listing[]): Sighting {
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
}

function track(ledger: LedgerPolicy): TrackedLedger {
  return { ...ledger, paths: [ledger.path], specs: [ledger.spec], includes: new Set() };
}

/** It takes any rule's name, since another version may have written it. */
async function readPolicyFile(snapshot: Snapshot): Promise<Policy> {
  return parsePolicy((await snapshot.read(POLICY_PATH)) ?? new Uint8Array(), POLICY_PATH);
}
