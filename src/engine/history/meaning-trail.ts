import type { Fault, Problem } from "../../core/finding.js";
import { UNVERIFIED } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import { plural } from "../../core/text.js";
import { formatOf } from "../ledger/formats/index.js";
import type { Meaning } from "../ledger/meaning.js";
import type { Row } from "../ledger/model.js";
import { currentLedger, type Policy } from "../policy/policy.js";
import { runRules } from "../policy/rule.js";
import { type MeaningChange, meaningChanged } from "../policy/rules/catalog/meaning-changed.js";
import type { Context } from "./context.js";
import { meaningFiles, unreadNote } from "./meaning-source.js";

export interface MeaningVerdict {
  problems: Problem[];
  notes: string[];
}

/** `catalog/meaning-changed`, for the rows of `published`. Only the shards that differ are read. */
export async function judgeMeaning(
  published: Snapshot,
  current: Snapshot,
  context: Pick<Context, "policy" | "source">,
): Promise<MeaningVerdict> {
  const trail = new MeaningTrail(published, context);
  const problems = await trail.step(current);
  const end = trail.end();
  return { problems: [...problems, ...end.problems], notes: end.notes };
}

/**
 * Follows a line of snapshots, each of which counts as published for the next. It remembers each entry's meaning while
 * the entry is missing or unreadable, so a change cannot pass by going through such a state.
 */
export class MeaningTrail {
  /** By operation key: the latest meaning, and each one that a breaking change replaced. */
  private readonly known = new Map<string, { latest: Meaning; replaced: Meaning[] }>();
  private readonly loaded = new Set<string>();
  /** By file: why its latest version could not be read. */
  private readonly unread = new Map<string, Fault>();
  private readonly notes: string[] = [];
  private files: ReadonlyMap<string, string> | undefined;

  constructor(
    private previous: Snapshot,
    private readonly context: Pick<Context, "policy" | "source">,
  ) {}

  /** The problems that this snapshot made. Putting a meaning back as it was published is none. */
  async step(snapshot: Snapshot): Promise<Problem[]> {
    const { previous } = this;
    const {
      policy,
      source: { meanings: reader },
    } = this.context;
    if (!policy.ledgers.at(-1)?.released || policy.severities[meaningChanged.id] === "off") return [];
    const [olds, news] = await Promise.all([
      this.files ?? meaningFiles(previous, reader),
      meaningFiles(snapshot, reader),
    ]);
    this.previous = snapshot;
    this.files = news;
    const changed = [...news.keys()].filter((path) => news.get(path) !== olds.get(path));
    const gone = [...olds.keys()].filter((path) => !news.has(path));
    for (const path of [...changed, ...gone]) this.unread.delete(path);
    if (changed.length + gone.length === 0) return [];

    const unseen = [...changed, ...gone].filter((path) => olds.has(path) && !this.loaded.has(path));
    const before = await reader.read(previous, unseen);
    for (const latest of before.meanings) {
      if (!this.known.has(latest.key)) this.known.set(latest.key, { latest, replaced: [] });
    }
    if (before.faults[0]) this.notes.push(unreadNote(previous, before.faults[0]));
    // With nothing to compare, new files can wait until they change.
    if (this.known.size === 0) return [];
    const after = await reader.read(snapshot, changed);
    for (const path of [...changed, ...gone]) this.loaded.add(path);
    for (const fault of after.faults.toReversed()) {
      this.unread.set(changed.find((path) => path === fault.path) ?? changed[0] ?? "", fault);
    }

    const broken = after.meanings.flatMap((meaning) => this.advance(meaning));
    if (broken.length === 0) return [];
    const [published, current] = await Promise.all([rowsOf(previous, policy), rowsOf(snapshot, policy)]);
    const changes = broken.flatMap((change): MeaningChange[] => {
      const row = (published ?? current)?.get(change.meaning.key);
      const inUse = row?.status === "active" && current?.get(row.operationKey)?.status !== "tombstone";
      return inUse ? [{ row, ...change }] : [];
    });
    return runRules([meaningChanged], changes);
  }

  /** What is still unknown after the last step. Another generator's catalog is not ours to demand, so it is a note. */
  end(): MeaningVerdict {
    const [fault] = this.unread.values();
    const [first, ...more] = this.notes;
    const notes = more.length > 0 ? [`${first}; nor in ${plural(more.length, "later version")}`] : this.notes;
    if (!fault) return { problems: [], notes };
    const message = unreadNote(this.previous, fault);
    return !this.context.source.meanings.required
      ? { problems: [], notes: [...notes, message] }
      : { problems: [{ ...fault, rule: UNVERIFIED, message }], notes };
  }

  private advance(meaning: Meaning): Omit<MeaningChange, "row">[] {
    const { latest, replaced = [] } = this.known.get(meaning.key) ?? {};
    this.known.set(meaning.key, { latest: meaning, replaced });
    const reader = this.context.source.meanings;
    const differences = latest ? reader.compare(latest, meaning) : [];
    if (!latest || !differences.some(({ breaking }) => breaking)) return [];
    if (replaced.some((older) => !reader.compare(older, meaning).some(({ breaking }) => breaking))) return [];
    replaced.push(latest);
    return [{ meaning, differences }];
  }
}

/** By operation key; `undefined` if the ledger is there and cannot be read. */
async function rowsOf(snapshot: Snapshot, policy: Policy): Promise<Map<string, Row> | undefined> {
  const path = policy.ledger;
  const bytes = await snapshot.read(path);
  if (!bytes) return new Map();
  const { ledger, partial } = formatOf(currentLedger(policy)).parse(bytes, path);
  const rows = (ledger ?? partial?.ledger)?.rows;
  return rows && new Map(rows.map((row) => [row.operationKey, row]));
}
