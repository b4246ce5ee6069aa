// What is published, worked out the slow way. Nothing in this folder imports the product.
import { type Commit, contains, firstParentLine, history } from "../commit.js";
import { lastLedger, type Meaning, type Project, type Row, type Waiver } from "../project.js";

/** All that one ID promises. */
export interface Fact extends Row {
  abi: number;
  meaning?: Meaning;
}

export interface Account {
  /** The ABI versions whose ledgers are released. */
  released: number[];
  facts: Fact[];
  /** Every value that an ID has had, whether by right or by a fault. */
  versions: Fact[];
}

export interface Fault {
  kind: string;
  abi?: number;
  id?: string;
  before?: string;
  after?: string;
  /** No promise says whether this gate reports it, so either verdict is right. */
  optional?: boolean;
}

export const EMPTY: Account = { released: [], facts: [], versions: [] };

export const describe = ({ kind, abi, id, before, after }: Fault) =>
  [kind, abi && `v${abi}`, id, before, after && `-> ${after}`].filter(Boolean).join(" ");

export const asOptional = (fault: Fault): Fault => ({ ...fault, optional: true });
export const sameId = (a: Fact) => (b: Fact) => a.abi === b.abi && a.id === b.id;
export const identity = ({ name, result }: Row) => `${name}:${result}`;

/** A fault is a known one if it leaves the same wrong value, or has lost only some of the symbols that that one has. */
export function without(faults: readonly Fault[], known: readonly Fault[]) {
  const parts = (fault: Fault) => describe({ ...fault, before: undefined }).split(" less ");
  return faults.filter((fault) => !known.some((other) => parts(fault).every((part) => parts(other).includes(part))));
}

export function isWaived(fault: Fault, waivers: readonly Waiver[]) {
  return waivers.some(
    ({ kind, id, before, after }) =>
      kind === fault.kind && id === fault.id && (!before || (before === fault.before && after === fault.after)),
  );
}

/** What a project says of each ID. A ledger that cannot be read is taken to have the rows of an account. */
export function factsOf(project: Project, account = EMPTY): Fact[] {
  return project.ledgers.flatMap((ledger) => {
    const { abi, damage } = ledger;
    const rows = damage ? account.facts.filter((fact) => fact.abi === abi) : ledger.rows;
    const meaningOf = (row: Row) =>
      ledger === lastLedger(project) && !row.retired ? project.entries[row.name] : undefined;
    return rows.map((row) => ({ ...row, abi, meaning: meaningOf(row) }));
  });
}

export function keepsMeaning(before: Meaning | undefined, after: Meaning | undefined) {
  if (!before || !after) return true;
  return before.opcode === after.opcode && before.symbols.every((symbol) => after.symbols.includes(symbol));
}

/** The ledgers that cannot be read. */
export function damageIn(project: Project, account: Account): Fault[] {
  const ledgerOf = (abi: number) => project.ledgers.find((ledger) => ledger.abi === abi);
  const gone = account.released.filter((abi) => !ledgerOf(abi) || ledgerOf(abi)?.damage === "deleted");
  const garbled = project.ledgers.filter(({ damage }) => damage === "garbled");
  return [...gone.map((abi) => ({ kind: "deleted", abi })), ...garbled.map(({ abi }) => ({ kind: "garbled", abi }))];
}

/** Each way in which a project fails to keep an account. */
export function faultsIn(project: Project, account: Account): Fault[] {
  const damage = damageIn(project, account);
  const now = factsOf(project, account);
  const broken = account.facts
    .filter(({ abi }) => project.ledgers.some((ledger) => ledger.abi === abi))
    .flatMap((fact) => breaches(fact, now));
  const drafts = now.filter((fact) => !account.facts.some(sameId(fact)));
  return [...damage, ...broken, ...drafts.flatMap((draft) => draftFaults(draft, account))];
}

function breaches(fact: Fact, facts: readonly Fact[]): Fault[] {
  const { abi, id } = fact;
  const now = facts.find(sameId(fact));
  if (!now) {
    const moved = facts.find((other) => other.abi === abi && other.name === fact.name);
    return [{ kind: "removed", abi, id, before: identity(fact), after: moved?.id }];
  }
  const faults: Fault[] = [];
  if (identity(now) !== identity(fact)) {
    faults.push({ kind: "changed", abi, id, before: identity(fact), after: identity(now) });
  }
  if (fact.retired && !now.retired) faults.push({ kind: "revived", abi, id });
  const [before, after] = [fact.meaning, now.meaning];
  if (before && after && now.name === fact.name && !keepsMeaning(before, after)) {
    const lost = before.symbols.filter((symbol) => !after.symbols.includes(symbol));
    faults.push({ kind: "meaning", abi, id, before: before.opcode, after: [after.opcode, ...lost].join(" less ") });
  }
  return faults;
}

export function draftFaults({ abi, id, name, retired }: Fact, account: Account): Fault[] {
  const given = account.facts.filter((fact) => fact.abi === abi);
  if (!account.released.includes(abi) || given.some((fact) => fact.name === name)) return [];
  return [
    ...(retired ? [{ kind: "born-retired", abi, id, after: name }] : []),
    ...(given.some((fact) => fact.id > id) ? [{ kind: "low", abi, id, after: name }] : []),
  ];
}

/** The tombstones of some ledgers, taken as rows that were never published. */
export function tombstonesIn(project: Project, isChosen: (abi: number) => boolean): Fault[] {
  const tombstones = factsOf(project).filter(({ abi, retired }) => retired && isChosen(abi));
  return tombstones.map(({ abi, id, name }) => ({ kind: "born-retired", abi, id, after: name }));
}

/** The account once a project is published. A fault changes nothing in it, unless it `isAgreed`. */
export function publish(account: Account, project: Project, isAgreed = (_: Fault) => false): Account {
  const releasing = project.ledgers.filter(({ released, damage }) => released && damage !== "deleted");
  const released = [...new Set([...account.released, ...releasing.map(({ abi }) => abi)])];
  const now = factsOf(project, account).filter(({ abi }) => released.includes(abi));
  const kept = account.facts.map((fact) => updated(fact, now, isAgreed));
  const isRenumbered = (fact: Fact) =>
    kept.some((old) => old.abi === fact.abi && old.name === fact.name && !now.some(sameId(old)));
  const added = now.filter((fact) => !kept.some(sameId(fact)) && !isRenumbered(fact));
  return { released, facts: [...kept, ...added], versions: [...account.versions, ...now] };
}

function updated(fact: Fact, facts: readonly Fact[], isAgreed: (fault: Fault) => boolean): Fact {
  const now = facts.find(sameId(fact));
  if (!now) return fact;
  const unwaived = breaches(fact, facts).filter((fault) => !isAgreed(fault));
  const stands = (kind: string) => unwaived.some((fault) => fault.kind === kind);
  const row = stands("changed") ? fact : now;
  const meaning = stands("meaning") || row.name !== now.name ? fact.meaning : (now.meaning ?? fact.meaning);
  return { ...row, retired: fact.retired || now.retired, meaning };
}

export interface PublishedCommit {
  commit: Commit;
  /** With this commit in it. */
  account: Account;
  /** The faults that it made, and all that stand in it. */
  made: Fault[];
  standing: Fault[];
}

/** Each commit of the first-parent line publishes, from `start` on if the tip descends from that. */
export function publishedLine(tip: Commit | undefined, start: string | undefined): PublishedCommit[] {
  const line: PublishedCommit[] = [];
  const origin = [...history(tip)].find(({ id }) => id === start);
  const later = firstParentLine(tip).filter((commit) => !origin || !contains(origin, commit));
  for (const commit of origin ? [origin, ...later] : later) {
    const last = line.at(-1);
    const before = last?.account ?? EMPTY;
    const isAgreed = (fault: Fault) =>
      last !== undefined && isWaived(fault, last.commit.project.waivers) && without([fault], last.standing).length > 0;
    const account = publish(before, commit.project, isAgreed);
    const isNew = (abi: number) => last?.commit.project.ledgers.every((ledger) => ledger.abi !== abi) ?? false;
    const arrivesReleased = (abi: number) =>
      isNew(abi) && account.released.includes(abi) && !before.released.includes(abi);
    const faults = [...faultsIn(commit.project, before), ...tombstonesIn(commit.project, arrivesReleased)];
    const made = without(faults, last?.standing ?? []);
    // What cannot be seen in an unreadable ledger is not new when the ledger comes back.
    const unread = damageIn(commit.project, account).map(({ abi }) => abi);
    const hidden = last?.standing.filter(({ abi, id }) => id && unread.includes(abi)) ?? [];
    line.push({ commit, account, made, standing: [...faultsIn(commit.project, account), ...hidden] });
  }
  return line;
}
