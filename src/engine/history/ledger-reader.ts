import { CannotCheck, unlessCannotCheck } from "../../core/errors.js";
import { byText, once } from "../../core/memo.js";
import type { Snapshot } from "../../core/snapshot.js";
import { syntaxOf } from "../formats/index.js";
import { type GitFile, type Repository, SUBMODULE, SYMLINK } from "../git/model.js";
import { PENDING } from "../judge/model.js";
import { type ParsedLedger, readablePart } from "../ledger/format.js";
import { type Ledger, rowsOf } from "../ledger/model.js";
import { isAt, isGlob } from "../ledger/paths.js";
import type { TableSpec } from "../ledger/table.js";
import type { Layout, TrackedLedger } from "./layout.js";
import type { LineChange } from "./line.js";

/** Enough to keep Git busy while we parse, and few enough that a long history is never in memory. */
const READ_AHEAD = 8;

/** Reads the versions of one ledger. Most only add to the one before, so the last is kept, and the rest is parsed. */
export class LedgerReader {
  private known: Ledger | undefined;
  private latest: { content: string; spec: TableSpec | undefined; parsed: ParsedLedger | undefined } | undefined;
  /** Whether the last version asked for no file that `contentOf` leaves out, as one that no tip includes. */
  private isWatchedWhole = true;
  /** By ID: the blobs of the last version that was read. */
  private blobs = new Map<string, Promise<Uint8Array>>();
  private readonly ahead = new Map<string, Promise<Uint8Array>>();
  /** The blobs that the published line gives it, in order. */
  private readonly expected = once(() => {
    const isOwn = byText((name) => this.ledger.paths.some((path) => isAt(name, `${this.newest?.folder}${path}`)));
    const files = this.line.flatMap(({ edits }) => edits.flatMap(([name, file]) => (file && isOwn(name) ? file : [])));
    return [...new Set(files.filter(isRegular).map(({ id }) => id))];
  });

  /** `line` has the versions that will be read first, in order, and `newest` is the last of them. */
  constructor(
    private readonly repository: Repository,
    private readonly ledger: TrackedLedger,
    private readonly newest: Layout | undefined,
    private readonly line: readonly LineChange[],
  ) {}

  async read(layout: Layout, spec: TableSpec | undefined): Promise<ParsedLedger | undefined> {
    const { path, file } = layout.find(this.ledger);
    if (!file) return undefined;
    if (!isRegular(file) && !isGlob(path)) {
      const message = `the ledger is a ${file.mode === SYMLINK ? "symbolic link" : "submodule"}, and must be a file`;
      const help = "commit the file itself, or name its own path in the policy";
      return { faults: [{ path, line: 1, message, facts: [file.mode], help }] };
    }
    const content = this.contentOf(layout);
    if (this.latest?.content === content && this.latest.spec === spec) return this.latest.parsed;
    if (layout.id !== PENDING) this.readAhead(file.id);
    const parsed = await syntaxOf({ spec }).read(this.filesOf(layout, path), path, this.known);
    this.known = parsed?.ledger ?? this.known;
    this.latest = this.isWatchedWhole ? { content, spec, parsed } : undefined;
    return parsed;
  }

  /** Equal for two revisions in which the ledger's files, and those that they include, are the same. */
  contentOf(layout: Layout): string {
    const [{ path }, files] = [layout.find(this.ledger), layout.files()];
    const isOwn = isGlob(path) ? (name: string) => isAt(name, path) : (name: string) => name === path;
    const names = [...files.keys()].filter((name) => isOwn(name) || this.ledger.includes.has(name)).sort();
    return JSON.stringify(names.map((name) => [name, files.get(name)]));
  }

  /** A header that a build has left in the work tree is in no commit, and must give no other IDs than a commit has. */
  private filesOf({ id, snapshot, files, trackedFiles }: Layout, path: string): Snapshot {
    const [kept, tracked] = [this.blobs, once(() => trackedFiles().then((all) => new Set(all), unlessCannotCheck))];
    [this.blobs, this.isWatchedWhole] = [new Map(), true];
    return {
      label: snapshot.label,
      list: async () => [...files()].flatMap(([name, file]) => (isRegular(file) ? name : [])).sort(),
      isLink: snapshot.isLink,
      read: async (name) => {
        const blob = files().get(name)?.id;
        if (id === PENDING)
          return isAt(name, path) || (await tracked())?.has(name) !== false ? snapshot.read(name) : undefined;
        if (!blob && this.ledger.includes.has(name)) return undefined;
        if (!blob) {
          this.isWatchedWhole = false;
          return snapshot.read(name);
        }
        this.blobs.set(blob, kept.get(blob) ?? this.ahead.get(blob) ?? this.repository.readBlob(blob));
        this.ahead.delete(blob);
        return this.blobs.get(blob);
      },
    };
  }

  /**
   * A version that no policy had listed yet is read as today's describes it. If that fails, the file has since changed its
   * shape, and an earlier description reads it.
   */
  async readUnlisted(layout: Layout): Promise<ParsedLedger | undefined> {
    const parsed = await this.read(layout, await this.todays());
    for (const spec of parsed && !parsed.ledger && !parsed.partial?.ledger.rows.length ? this.ledger.specs : []) {
      const other = await this.read(layout, spec);
      if (readablePart(other)?.rows.length) return other;
    }
    return parsed;
  }

  /** Today's description, with the tables that earlier ones list and that are gone, since those may have been renamed. */
  readonly todays = once(async (): Promise<TableSpec | undefined> => {
    const { spec, specs } = this.ledger;
    const { newest } = this;
    let widest = spec;
    for (const key of ["tables", "rows"] as const) {
      for (const entry of new Set(specs.flatMap((other) => other?.[key] ?? []))) {
        if (!newest || widest?.[key]?.includes(entry) !== false) continue;
        const isGone = rowsOf(readablePart(await this.read(newest, { ...widest, [key]: [entry] }))).length === 0;
        if (isGone) widest = { ...widest, [key]: [...(widest[key] ?? []), entry] };
      }
    }
    return widest;
  });

  /** Fetches the versions that follow one. A walk may start at any. */
  private readAhead(from: string): void {
    const next = this.expected().indexOf(from) + 1;
    const wanted = next > 0 ? this.expected().slice(next, next + READ_AHEAD) : [];
    for (const id of this.ahead.keys()) if (id !== from && !wanted.includes(id)) this.ahead.delete(id);
    for (const id of wanted.filter((own) => !this.ahead.has(own))) {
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
    help: "name the file that holds your IDs with --ledger FILE, or check --repo-root and the policy; to find such files, run: intrinsic-ledger scan",
  });
}
