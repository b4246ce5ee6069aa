import { once } from "../../core/memo.js";
import { Account, type PlainAccount } from "../ledger/account.js";
import type { Ledger, Row } from "../ledger/model.js";
import type { LedgerPolicy, Waiver } from "../policy/policy.js";
import type { Symptom } from "../policy/rule.js";
import { waiverOf } from "../policy/waivers.js";
import { Meanings } from "./meanings.js";

/** What is wrong with a version, which is not the fault of a commit that leaves it so. */
export interface Wrongs {
  /** The keys of its faults. */
  faults(): ReadonlySet<string>;
  /** Why it cannot be read at all, each at the commit that made it so. */
  obstacles: readonly Symptom[];
}

/** What a published commit hands on to those that descend from it. */
export interface Past extends Wrongs {
  account: Account;
  meanings: Meanings;
  /** A policy can put off a ledger's release. Nothing can take a release back. */
  isReleased: boolean;
  /** The header with which the ledger was released. */
  header?: Pick<Ledger, "schema" | "intrinsicAbi">;
  /** How the last policy that listed the ledger described it, and where that one started its history. */
  listing?: LedgerPolicy;
  starts: readonly string[];
  /** Those that had landed, and so excuse a break in the next commit. */
  waivers: readonly Waiver[];
  /** The `content` of its version. */
  content?: string;
  /** By row: the commit at which it last changed or went. */
  departures: ReadonlyMap<string, string>;
  /** Where its version lies. */
  path?: string;
  /** The latest rows that could be read, published or not. */
  latest?: readonly Row[];
  /** Whether its commit landed without being published, as on a side branch. */
  isAside?: boolean;
  /** The rows that it has from commits that published nothing. No line answers for those. */
  inherited: readonly Row[];
}

export const NO_PAST: Past = {
  account: Account.EMPTY,
  meanings: Meanings.NONE,
  isReleased: false,
  starts: [],
  waivers: [],
  inherited: [],
  departures: new Map(),
  faults: () => new Set(),
  obstacles: [],
};

/** The past of a commit that lies before the start, and so was not read. */
export const EARLY: Past = { ...NO_PAST, content: "early" };

/** An old fault is owed no longer once its waiver has landed. */
export function settled(past: Past, waivers: readonly Waiver[]): Past {
  const isAccepted = (fault: Symptom): boolean => waiverOf(fault, waivers) !== undefined;
  const [account, meanings] = [past.account.settling(isAccepted), past.meanings.settling(isAccepted)];
  return account === past.account && meanings === past.meanings ? past : { ...past, account, meanings };
}

/** The past of a commit with several bases. The first that has a ledger has the say, and the others add their own rows. */
export function joinPasts(pasts: readonly Past[]): Past {
  const first = pasts.find(({ isReleased }) => isReleased) ?? pasts[0] ?? NO_PAST;
  const others = pasts.filter((past) => past !== first);
  if (others.length === 0) return first;
  return {
    ...first,
    account: others.reduce((account, other) => account.with(other.account), first.account),
    meanings: first.meanings.beside(others.map(({ meanings }) => meanings)),
    content: undefined,
    inherited: pasts.flatMap(({ inherited }) => inherited),
    // What another published line has wrong is new to this one.
    faults: once(
      () => new Set([first, ...others.filter(({ isAside }) => isAside)].flatMap(({ faults }) => [...faults()])),
    ),
  };
}

/** The past of a ledger that has no catalog, as plain data. */
export type PlainPast = Omit<Past, "account" | "meanings" | "faults"> & {
  account: PlainAccount;
  faults: ReadonlySet<string>;
};

export function toPlain({ account, meanings: _meanings, faults, ...past }: Past): PlainPast {
  return { ...past, account: account.toPlain(), faults: faults() };
}

export function fromPlain({ account, faults, ...past }: PlainPast): Past {
  return { ...past, account: Account.fromPlain(account), meanings: Meanings.NONE, faults: () => faults };
}
