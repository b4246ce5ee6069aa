import { memoize } from "../../core/memo.js";
import type { Change, KnownBy } from "./diff.js";
import type { LedgerFile, TableSpec } from "./table.js";

/** Which changes a ledger allows, and the rule that reports each of the rest. */
export interface Conduct {
  knownBy: KnownBy;
  /** A change that is not listed is allowed. */
  rules: Partial<Record<Change["kind"], string>>;
  /** The changes that only their author can judge, whose waivers count at once. The others are breaks. */
  questions: readonly Change["kind"][];
  /** Whether rows stand in the order of their IDs. */
  ascends: boolean;
  /** Whether a new ID may lie below a published one. */
  fillsGaps: boolean;
  /**
   * Whether several rows may have one ID, as names for one thing. A file that uses aliases has a better way. Code may
   * have synonyms, but a second name for an ID is as often a mistake.
   */
  sharesIds: "never" | "always" | "until aliases" | "as synonyms";
  /** Whether a row may be retired from the start. */
  reservesIds: boolean;
  /** Whether its rows are joined to the entries of a catalog, whose files may mention their IDs. */
  hasEntries: boolean;
}

/** Our own ledger only grows. */
const STRICT: Conduct = {
  knownBy: "id",
  rules: {
    removed: "ledger/entry-removed",
    vanished: "ledger/entry-removed",
    renumbered: "ledger/entry-removed",
    returned: "ledger/entry-removed",
    renamed: "ledger/entry-changed",
    redefined: "ledger/entry-changed",
    reused: "ledger/entry-changed",
    revived: "ledger/revived",
    reverted: "ledger/revived",
  },
  questions: [],
  ascends: true,
  fillsGaps: false,
  sharesIds: "never",
  reservesIds: false,
  hasEntries: true,
};

/** The formats whose languages allow two names to be written with one value. */
const WITH_SYNONYMS = ["c", "enum", "python", "go", "typescript", "xml", "tablegen"];

function tableConduct({ format, removal, allocate, shared_ids, aliases }: TableSpec): Conduct {
  return {
    knownBy: "name",
    rules: {
      // A name has another ID.
      renumbered: "ledger/renumbered",
      // It has another ID under some `#if`.
      varied: "ledger/renumbered",
      // An ID that another row had goes to a new one.
      reused: "ledger/reused",
      // Two lines gave one ID to two names, and a merge keeps both.
      merged: "ledger/duplicate",
      // An ID loses a name. One that only gains a name is `aliased`.
      renamed: "ledger/renamed",
      redefined: "ledger/field-changed",
      removed: removal ? undefined : "ledger/entry-removed",
      // A row promises nothing any more, or its whole table is gone.
      unguarded: "ledger/unguarded",
      vanished: "ledger/unguarded",
      // A name that was gone comes back under another ID.
      returned: "ledger/revived",
      // A row is put back as it was, after a release has shipped the later value.
      reverted: "ledger/revived",
    },
    questions: ["renamed", "redefined", "removed", "unguarded", "vanished", "returned", "reverted"],
    ascends: false,
    fillsGaps: allocate !== "next",
    sharesIds: shared_ids
      ? aliases
        ? "until aliases"
        : "always"
      : WITH_SYNONYMS.includes(format)
        ? "as synonyms"
        : "never",
    reservesIds: true,
    hasEntries: false,
  };
}

export function conductOf({ spec }: Pick<LedgerFile, "spec">): Conduct {
  return spec ? conductOfSpec(spec) : STRICT;
}

const conductOfSpec = memoize(tableConduct);
