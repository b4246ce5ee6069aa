import { CannotCheck } from "../../core/errors.js";
import { type GitFile, type Repository, SUBMODULE, SYMLINK } from "../git/model.js";
import type { ParsedLedger } from "../ledger/format.js";
import type { Ledger } from "../ledger/model.js";
import { parseVersion } from "./descriptions.js";
import { PENDING } from "./revision.js";
import type { TrackedLedger, Version } from "./version.js";

/** Enough to keep Git busy while we parse, and few enough that a long history is never in memory. */
const READ_AHEAD = 8;

/** Reads the versions of one ledger. Most only add to the one before, so the last is kept, and the rest is parsed. */
export class LedgerReader {
  private known: Ledger | undefined;
  private latest: { id: string; path: string; parsed: ParsedLedger } | undefined;
  private readonly ahead = new Map<string, Promise<Uint8Array>>();
  private expected: Iterator<string> = [].values();

  constructor(
    private readonly repository: Repository,
    private readonly ledger: TrackedLedger,
  ) {}

  /** Says which versions will be read next, in order. */
  expect(versions: readonly Version[]): void {
    const files = versions.flatMap((version) => (version.id === PENDING ? [] : (version.find(this.ledger).file ?? [])));
    this.expected = new Set(files.filter(isRegular).map(({ id }) => id)).values();
  }

  async read(version: Version): Promise<ParsedLedger | undefined> {
    const { path, file } = version.find(this.ledger);
    if (!file) return undefined;
    if (!isRegular(file)) {
      const message = `the ledger is a ${file.mode === SYMLINK ? "symbolic link" : "submodule"}, and must be a file`;
      const help = "commit the file itself, or name its own path in the policy";
      return { faults: [{ path, line: 1, message, facts: [file.mode], help }] };
    }
    if (this.latest?.id === file.id && this.latest.path === path) return this.latest.parsed;
    this.readAhead();
    const reading =
      version.id === PENDING
        ? version.snapshot.read(path)
        : (this.ahead.get(file.id) ?? this.repository.readBlob(file.id));
    const parsed = parseVersion(this.ledger, { path, bytes: (await reading) ?? new Uint8Array() }, this.known);
    this.ahead.delete(file.id);
    this.known = parsed.ledger ?? this.known;
    this.latest = { id: file.id, path, parsed };
    return parsed;
  }

  private readAhead(): void {
    while (this.ahead.size < READ_AHEAD) {
      const { done, value: id } = this.expected.next();
      if (done) return;
      const reading = this.repository.readBlob(id);
      // A failure is thrown when its turn comes.
      reading.catch(() => {});
      this.ahead.set(id, reading);
    }
  }
}

export function isRegular({ mode }: GitFile): boolean {
  return mode !== SYMLINK && mode !== SUBMODULE;
}

/** Throws if a commit reaches the ledger only through a link or a submodule: all its rows would pass as drafts. */
export async function requireOwnFile(repository: Repository, commit: string, path: string): Promise<void> {
  const [files = new Map<string, GitFile>()] = await repository.filesAt([commit], [path.split("/")[0] as string]);
  const [name, link] = [...files].find(([name, file]) => !isRegular(file) && `${path}/`.startsWith(`${name}/`)) ?? [];
  if (!link) return;
  throw new CannotCheck({
    path,
    message: `${name} is a ${link.mode === SYMLINK ? "symbolic link" : "submodule"}, so this path has no history here`,
    help:
      link.mode === SYMLINK ? "name the ledger's own path in the policy" : `run the command with --repo-root ${name}`,
  });
}

export function noLedger(paths: readonly string[], where: string): CannotCheck {
  return new CannotCheck({
    message: `there is no ledger at ${paths.join(" or ")} in ${where}`,
    help: "name the file that holds your IDs with --ledger FILE, or check --repo-root and the policy; to start a catalog, run: intrinsic-ledger init",
  });
}
