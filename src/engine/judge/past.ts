import { once } from "../../core/memo.js";
import { Account, type PlainAccount } from "../ledger/account.js";
import type { Ledger, Row } from "../ledger/model.js";
import type { LedgerPolicy, Waiver } from "../policy/policy.js";
import type { Symptom } from "../policy/rule.js";
import { waiverOf } from "../policy/waivers.js";
import type { CatalogVersion } from "./catalog.js";
import { Meanings, type PlainMeanings } from "./meanings.js";
import type { RowPool, Runs } from "./row-pool.js";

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
  /** Oldest first: each commit at which rows changed or went, and those rows, by `bindingOf`. */
  departures: readonly (readonly [commit: string, rows: readonly string[]])[];
  /** Where its version lies. */
  path?: string;
  /** The latest rows that could be read, published or not. */
  latest?: readonly Row[];
  /** What a guess left out of that version. */
  leftOut: readonly Row[];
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
  leftOut: [],
  inherited: [],
  departures: [],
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

/** A past as plain data, whose rows lie in a pool. */
export interface PlainPast extends Omit<Past, "account" | "meanings" | "faults" | "latest" | "leftOut" | "inherited"> {
  account: PlainAccount<Runs>;
  meanings: PlainMeanings;
  faults: ReadonlySet<string>;
  latest: Runs | undefined;
  leftOut: Runs;
  inherited: Runs;
}

/** `catalog` is that of the past's own commit, and must be given again. `undefined` if that would not restore it. */
export function toPlain(past: Past, { pack }: RowPool, catalog: CatalogVersion | undefined): PlainPast | undefined {
  const meanings = past.meanings.toPlain(catalog);
  if (!meanings) return undefined;
  const rows = { account: past.account.toPlain(pack), latest: past.latest && pack(past.latest) };
  return {
    ...past,
    ...rows,
    leftOut: pack(past.leftOut),
    inherited: pack(past.inherited),
    meanings,
    faults: past.faults(),
  };
}

export function fromPlain(plain: PlainPast, { unpack }: RowPool, catalog: CatalogVersion | undefined): Past {
  return {
    ...plain,
    account: Account.fromPlain(plain.account, unpack),
    latest: plain.latest && unpack(plain.latest),
    leftOut: unpack(plain.leftOut),
    inherited: unpack(plain.inherited),
    meanings: Meanings.fromPlain(plain.meanings, catalog),
    faults: () => plain.faults,
  };
}
