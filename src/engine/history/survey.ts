import { UNVERIFIED } from "../../core/report.js";
import { type CommitSummary, shortId } from "../git/model.js";
import { shallowClone } from "../git/range.js";
import { type Inquiry, judgeHistory, type Verdict } from "../judge/judge.js";
import { PENDING } from "../judge/model.js";
import type { RowStep } from "../judge/record.js";
import type { Row } from "../ledger/model.js";
import type { Symptom } from "../policy/rule.js";
import { beginningsIn } from "./beginnings.js";
import type { Context } from "./context.js";
import type { TrackedLedger } from "./layout.js";
import { historyOf } from "./ledger-history.js";
import { isRegular, requireOwnFile } from "./ledger-reader.js";
import type { Terrain } from "./terrain.js";

/** Sees what a commit of the published branch does to a ledger's rows, and with `showsAllRows`, all that it leaves. */
export type Visitor = (commit: CommitSummary, step: RowStep, ledger: TrackedLedger, rows?: readonly Row[]) => void;

/** What the judge says of every ledger that some commit has. */
export interface Survey {
  problems: Symptom[];
  notes: string[];
  /** At the end of what was judged. */
  rows: number;
  verdicts: Map<TrackedLedger, Verdict>;
}

export async function survey(
  context: Context,
  terrain: Terrain,
  inquiry: Omit<Inquiry, "visit">,
  visit?: Visitor,
): Promise<Survey> {
  const { layouts, changes } = terrain;
  const summaries = new Map(changes.map((commit) => [commit.id, commit]));
  const found: Survey = { problems: [], notes: [], rows: 0, verdicts: new Map() };
  const beginnings = beginningsIn(context.repository, terrain, inquiry);
  for (const ledger of [...layouts.places.ledgers]) {
    const history = await historyOf(context, terrain, ledger, inquiry.published, beginnings);
    const show: Inquiry["visit"] = (id, step, rows) => {
      const commit = summaries.get(id);
      if (commit) visit?.(commit, step, ledger, rows);
    };
    const verdict = await judgeHistory(history, { ...inquiry, visit: visit && show });
    const { tips, end, problems, notes, givesOutIds } = verdict;
    if (end?.parsed && !tips[0]?.past.latest) await refuseLinks(context, terrain, ledger);
    const last = end?.next() ?? tips[inquiry.audited?.line ?? 0]?.past;
    if (!end?.version.exists && problems.length === 0 && !tips.some(({ past }) => past.latest)) continue;

    found.verdicts.set(ledger, verdict);
    found.rows += last?.latest?.length ?? 0;
    found.problems = found.problems.concat(problems);
    found.notes.push(...notes);
    if (!ledger.released && !tips[0]?.past.isReleased)
      found.notes.push(`${ledger.path} is unreleased, so it must be well formed, but its rows may still change`);

    // A shallow clone hides the IDs that were removed before its cut. Where removal is allowed, a new ID may be one of those.
    const cut = changes[0]?.id ?? "";
    if (
      !(await context.repository.shallowCuts()).has(cut) ||
      history.isForgiven(cut) ||
      !layouts.known(cut).find(ledger).file
    )
      continue;
    const { fault } = shallowClone(`the IDs that ${ledger.path} may have lost before ${shortId(cut)}`);
    if (givesOutIds && !history.conduct.rules.removed) found.problems.push({ rule: UNVERIFIED, ...fault });
    else found.notes.push(fault.message);
  }
  return { ...found, notes: [...new Set(found.notes)] };
}

/** On disk, links are followed and submodules are entered; in a commit they are not. */
async function refuseLinks({ repository }: Context, { graph, layouts }: Terrain, ledger: TrackedLedger): Promise<void> {
  const [head] = graph.parentsOf(PENDING);
  const atHead = head && layouts.known(head).find(ledger).file;
  if (head && !(atHead && isRegular(atHead)))
    await requireOwnFile(repository, head, layouts.known(PENDING).find(ledger).path);
}
