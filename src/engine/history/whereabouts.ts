import { InvalidInput } from "../../core/errors.js";
import { inFolder } from "../../core/snapshot.js";
import type { GitSnapshot, Repository } from "../git/model.js";
import { loadPolicy } from "../policy/load.js";
import { POLICY_PATH, type PolicyOptions } from "../policy/policy.js";
import { presetNames, presetPolicy } from "../policy/presets.js";
import { findMoved } from "./moves.js";
import { type Revision, revisionOf } from "./version.js";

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
    if (head && (await this.lastChange(repository.prefix, head))) return repository;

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
    const { repository } = this;
    const last = revisionOf(repository, head);
    if (await this.holds(last, folder)) return this.movedTo(folder, last, end);
    const removal = await this.lastChange(folder, head);
    const parent = removal && (await repository.resolve(`${removal}^`));
    if (!removal || !parent) return undefined;
    const holder = revisionOf(repository, parent);
    // It may have been removed in one commit, and added in a later one.
    return (await this.movedTo(folder, holder, revisionOf(repository, removal))) ?? this.movedTo(folder, holder, end);
  }

  private async lastChange(folder: string, head: string): Promise<string | undefined> {
    return (await this.repository.at(folder).firstParentChanges(head, [], await this.landmarks())).at(-1)?.id;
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

  private async holds({ snapshot }: Revision, folder: string): Promise<boolean> {
    for (const path of await this.landmarks()) if ((await snapshot.list(folder + path)).length > 0) return true;
    return false;
  }

  /** The files by which a folder is known to hold the project. */
  private async landmarks(): Promise<string[]> {
    if (this.choice.policy !== undefined) return (await loadPolicy([], this.choice)).ledgers.map(({ path }) => path);
    return [POLICY_PATH, ...presetNames().flatMap((name) => presetPolicy(name).ledgers.map(({ path }) => path))];
  }
}
