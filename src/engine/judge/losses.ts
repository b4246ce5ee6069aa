import { faultKey } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { plural } from "../../core/text.js";
import { Account } from "../ledger/account.js";
import { describeRow, isPromised, type Row, tableOf } from "../ledger/model.js";
import type { Symptom } from "../policy/rule.js";
import { summaryOf } from "../policy/rules/ledger/causes.js";
import { spell } from "../policy/rules/ledger/changes.js";
import type { Judged } from "./commit.js";
import type { Claim } from "./model.js";
import { nameChange } from "./naming.js";

/** A published ref that loses commits. */
export interface Loss {
  /** For messages. */
  name: string;
  path: string;
  /** What its old tip had given out. */
  old: Account;
  /** The account of its new tip, and that tip as one more step on the old line; absent if the ref is deleted. */
  successor?: { account: Account; step: Judged };
  /** The accounts of the other published refs. */
  others: readonly Account[];
  /** Whether a change is still to be reported. */
  isNew(change: Symptom): boolean;
}

const KEEP_HELP = "keep those commits, or first push a tag on them that `history.releases` names";

/** The fourth sentence: nothing published is lost. Every loss is a break, since no later audit will see it. */
export function losses({ name, path, old, successor, others, isNew }: Loss): Symptom[] {
  const account = successor?.step.account ?? old;
  const heir = (successor?.account ?? Account.EMPTY).namedAs(account);
  const keepers = [heir, ...others.map((other) => other.namedAs(account))];
  const changes = (successor?.step.changes ?? []).filter(({ kind }) => kind !== "reused" && kind !== "returned");
  const stays = (row: Row): boolean => changes.some(({ before, after }) => before === row && after);
  const isDropped = (row: Row): boolean => changes.some(({ before, after }) => before === row && !after);
  const forgotten = account
    .all()
    .filter((row) => isPromised(row) && !stays(row) && (isDropped(row) || !heir.hasHadId(row)))
    .filter((row) => !keepers.some((keeper) => keeper.hasHadName(row, row.catalogId)));

  const [first] = forgotten;
  if (!successor?.step.parsed) {
    const rest = forgotten.length > 1 ? ` and ${plural(forgotten.length - 1, "other row")}` : "";
    const message = first && `${name} is the only ref that has ${describeRow(first)}${rest}`;
    return message ? [{ rule: "ledger/deleted", path, facts: [name], message, help: KEEP_HELP }] : [];
  }
  const { claims, past } = successor.step;
  const isChange = ({ kind, values, ifShipped }: Claim): boolean =>
    (kind === "break" || kind === "question") && !ifShipped && values !== undefined;
  const isGone = ({ table = "", abi_id, catalog_id }: Symptom): boolean =>
    changes.some(
      ({ before, after }) =>
        !after && before.table === table && before.abiId === abi_id && before.catalogId === catalog_id,
    );
  // A revert may pay a row back, since the line then remembers both values. Here the later one would be forgotten.
  const paidBack = changes.flatMap(
    ({ isPayback, owed: _owed, ...change }) => (isPayback && nameChange(change, successor.step)) || [],
  );
  const changed = [...claims(), ...paidBack].filter(
    (claim) => isChange(claim) && !isGone(claim) && !past.faults().has(faultKey(claim)),
  );
  return [
    ...changed
      .filter(isNew)
      .map(
        (claim): Symptom => ({ ...claim, kind: undefined, cause: claim.cause && { ...claim.cause, kind: undefined } }),
      ),
    ...[...groupBy(forgotten, ({ table }) => table).values()].map((rows) => forgetting(rows, name, path)),
  ];
}

function forgetting([first, ...more]: readonly [Row, ...Row[]], name: string, path: string): Symptom {
  const values = { before: summaryOf([first, ...more].map(spell)), after: "forgotten" };
  const rest = more.length > 0 ? ` and ${plural(more.length, "other row")}` : "";
  return {
    rule: "ledger/entry-removed",
    path,
    ...tableOf(first),
    abi_id: first.abiId,
    catalog_id: first.catalogId,
    facts: [first.table, values.before, values.after],
    values,
    message: `${describeRow(first)}${rest} would be forgotten, since ${name} loses the commit that published it`,
    help: KEEP_HELP,
  };
}
