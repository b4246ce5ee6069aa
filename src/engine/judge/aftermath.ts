import { faultKey } from "../../core/finding.js";
import { memoize } from "../../core/memo.js";
import type { Account } from "../ledger/account.js";
import type { Change } from "../ledger/diff.js";
import { isPromised, type Row, sameFields } from "../ledger/model.js";
import { RowIndex } from "../ledger/row-index.js";
import type { Symptom } from "../policy/rule.js";
import type { Tip } from "./agreement.js";
import type { Graph } from "./graph.js";
import type { Claim } from "./model.js";
import type { Past } from "./past.js";
import type { CommitRecord } from "./record.js";

/** A claim, with its commit. */
export interface MadeClaim extends Pick<CommitRecord, "names"> {
  commit: string;
  claim: Claim;
}

/** What has come of the faults of the past. The first tip is the published branch. */
export class Aftermath {
  private readonly lineOf = memoize(({ commit }: Tip) => this.graph.linesOf([commit]));

  constructor(
    private readonly tips: readonly Tip[],
    private readonly graph: Graph,
  ) {}

  /** A fault of a release's own is judged by the last release that continues its line. */
  of({ commit, claim }: MadeClaim): Pick<Symptom, "standing" | "releases"> {
    const [main, ...releases] = this.tips as [Tip, ...Tip[]];
    const { past } = [main, ...releases.reverse()].find((tip) => this.lineOf(tip).has(commit)) ?? main;
    const { change } = claim;
    if (!change?.before) {
      const name = claim.catalog_id ?? claim.abi_id ?? claim.path ?? "";
      return { standing: isStillUnsound(claim, past) ? [name] : [], releases: [] };
    }
    const old = change.isPayback ? change.before : (change.owed ?? change.before);
    const name = change.kind === "renumbered" ? (change.names?.[0] ?? old.catalogId) : old.catalogId;
    return {
      standing: stands(change, faultKey(claim), past) ? [name] : [],
      releases: shippers(change.before, this.tips, change.kind === "redefined" || change.kind === "varied"),
    };
  }
}

/** Say that `SUB = 2` became `SUB = 9`. That stands until SUB is 2 again, or is gone, which is a change of its own. */
function stands({ kind, before, after, isPayback }: Change, key: string, { account }: Past): boolean {
  const has = (row: Row | undefined): boolean => row !== undefined && account.rowLike(row) !== undefined;
  if (!isPayback && ["renumbered", "renamed", "redefined", "varied"].includes(kind)) return account.owes(key);
  return after && isPromised(after) ? has(after) : !has(before);
}

const crowdedIn = memoize(({ rows }: Account) => new Set(new RowIndex(rows).crowded()));

/** A version answers only for the duplicates that it brings, so the tip's own faults do not list the older ones. */
function isStillUnsound(claim: Claim, { account, faults, meanings }: Past): boolean {
  const { rule, table = "", abi_id: abiId = "", catalog_id: catalogId = "" } = claim;
  if (faults().has(faultKey(claim)) || meanings.owes(faultKey(claim))) return true;
  const row = account.rowLike({ table, abiId, catalogId } as Row);
  if (!row) return false;
  return rule === "ledger/duplicate"
    ? crowdedIn(account).has(row)
    : rule === "ledger/out-of-order" || rule === "ledger/born-retired";
}

/** The releases that have a row under this ID and name. */
export function shippers(row: Row, tips: readonly Tip[], withFields = false): string[] {
  return tips.slice(1).flatMap(({ name, past }) => {
    const own = past.account.rowLike(row);
    return own && (!withFields || sameFields(own, row)) ? name : [];
  });
}
