import { InvalidInput } from "../../core/errors.js";
import { once } from "../../core/memo.js";
import { inFolder } from "../../core/snapshot.js";
import type { GitSnapshot, Repository } from "../git/model.js";
import { loadPolicy } from "../policy/load.js";
import { POLICY_PATH, type PolicyOptions } from "../policy/policy.js";
import { presetNames, presetPolicy } from "../policy/presets.js";
import { findMoved, holdsAny, lastSeen } from "./moves.js";
import { type Revision, revisionOf } from "./revision.js";

const presetLedgers = once(() => presetNames().flatMap((name) => presetPolicy(name).ledgers.map(({ path }) => path)));

/** Finds the folder that the whole project lies in, for the gates that read one revision and walk no history. */
export class Whereabouts {
  constructor(
    /** As seen from the folder in which the project is known to have lain. */
    private readonly repository: Repository,
    private readonly choice: PolicyOptions,
  ) {}

  /**
   * The repository, from the folder that holds the project in a revision; from the known one if none does. `head` is
   * the last commit of the revision's history. `published` is asked only about a revision from before a move.
   */
  async in(end: Revision, head: string | undefined, published: () => Promise<string | undefined>): Promise<Repository> {
    const { repository } = this;
    const followed = await this.follow(repository.prefix, end, head);
    if (followed !== undefined) return repository.at(followed);
    if (head && (await lastSeen(repository, head, await this.landmarks(repository.prefix)))) return repository;

    const tip = await published();
    const holder = tip === undefined ? undefined : revisionOf(repository, tip);
    const today = holder && (await this.follow(repository.prefix, holder, tip));
    const then = holder && today !== undefined ? await this.movedTo(today, holder, end) : undefined;
    return repository.at(then ?? repository.prefix);
  }

  /** The project's files in another commit, wherever they lie there, given a revision that has it in the known folder. */
  async snapshotAt(commit: string, holder: Revision): Promise<GitSnapshot> {
    const { repository } = this;
    const other = revisionOf(repository, commit);
    const stayed = await this.holds(other, repository.prefix);
    const folder = stayed ? undefined : await this.movedTo(repository.prefix, holder, other);
    return repository.at(folder ?? repository.prefix).snapshot(commit);
  }

  /** Goes from move to move, and asks of each the commit that made it, in which a sibling project is plainly no copy. */
  private async follow(start: string, end: Revision, head: string | undefined): Promise<string | undefined> {
    const visited = new Set<string>();
    let folder: string | undefined = start;
    while (folder !== undefined && !visited.has(folder)) {
      if (await this.holds(end, folder)) return folder;
      visited.add(folder);
      folder = head === undefined ? undefined : await this.nextFolder(folder, end, head);
    }
    return undefined;
  }

  private async nextFolder(folder: string, end: Revision, head: string): Promise<string | undefined> {
    const seen = await lastSeen(this.repository, head, await this.landmarks(folder));
    if (!seen) return undefined;
    const { holder, removal } = seen;
    // It may have been removed in one commit, and added in a later one.
    return (removal && (await this.movedTo(folder, holder, removal))) ?? this.movedTo(folder, holder, end);
  }

  private async movedTo(folder: string, holder: Revision, other: Revision): Promise<string | undefined> {
    const policy = await loadPolicy(inFolder(holder.snapshot, folder), this.choice).catch((error) => {
      if (error instanceof InvalidInput) return presetPolicy("default");
      throw error;
    });
    for (const ledger of policy.ledgers) {
      const moved = await findMoved(this.repository, { ledger, holder, home: { folder, path: ledger.path }, other });
      if (moved) return moved.folder;
    }
    return undefined;
  }

  private async holds(revision: Revision, folder: string): Promise<boolean> {
    // The usual case needs no preset, and in a commit it starts no process.
    if (this.choice.policy === undefined && (await revision.snapshot.read(folder + POLICY_PATH))) return true;
    return holdsAny(revision, await this.landmarks(folder));
  }

  /** The files by which a folder is known to hold the project, from Git's root. */
  private async landmarks(folder: string): Promise<string[]> {
    const chosen = this.choice.policy === undefined ? undefined : await loadPolicy([], this.choice);
    const paths = chosen?.ledgers.map(({ path }) => path) ?? [POLICY_PATH, ...presetLedgers()];
    return paths.map((path) => folder + path);
  }
}
