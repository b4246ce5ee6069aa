import { runsOf } from "../../../core/group.js";
import { digest } from "../../../core/hash.js";
import { memoize } from "../../../core/memo.js";
import { packageVersion } from "../../../core/package.js";
import { compareAbiIds, formatAbiId, nextAbiNumber } from "../../../engine/ledger/abi-id.js";
import type { Emitter } from "../../bindings/emitter.js";
import type { CatalogHead, Entry, Family } from "../../catalog/model.js";
import { claimedTargets } from "../../ptx/claim.js";
import { type Operand, rustType } from "../../ptx/operation.js";
import type { Support } from "../../ptx/targets.js";

/** One family's lines of the file. */
interface Listing {
  targetSets: string[];
  /** Each has the lines of some consecutive IDs, so that the whole file is put together from few pieces. */
  runs: { first: string; lines: Uint8Array }[];
}

const SEPARATOR = ",\n    ";

/** The catalog for programs, one entry a line. */
export const catalogJson: Emitter<Listing> = {
  name: "catalog",
  directory: "",
  summarise: listingOf,
  sharedFiles: (catalog, listings) => [
    { path: "catalog.json", body: opening(catalog, listings), tail: entryLines(listings) },
  ],
};

/** Thousands of entries share a few dozen sets of targets, so each set is spelt out once and named by its content. */
function listingOf({ entries }: Family): Listing {
  const names = new Map<readonly Support[], string>();
  const targetSets: string[] = [];
  for (const entry of entries) {
    const { support } = entry;
    if (names.has(support)) continue;
    const floors = JSON.stringify(Object.fromEntries(support.map(({ target, ptx }) => [target, ptx])));
    const name = `${claimedTargets(entry)} #${digest(floors).slice(0, 6)}`;
    names.set(support, name);
    targetSets.push(`${JSON.stringify(name)}: ${floors}`);
  }
  const sorted = entries.toSorted((a, b) => compareAbiIds(a.abiId, b.abiId));
  const runs = runsOf(sorted, ({ abiId }, previous) => abiId === formatAbiId(nextAbiNumber([previous]))).map((run) => ({
    first: run[0].abiId,
    lines: new TextEncoder().encode(run.map((entry) => entryJson(entry, names.get(entry.support))).join(SEPARATOR)),
  }));
  return { targetSets, runs };
}

/** The file up to the bracket that opens its entries. */
function opening({ catalogVersion, intrinsicAbi, retired }: CatalogHead, listings: readonly Listing[]): string {
  const targetSets = new Set(listings.flatMap((listing) => listing.targetSets));
  const tombstones = retired.map(({ row, entry }) =>
    JSON.stringify({ abi_id: row.abiId, id: row.catalogId, key: row.operationKey, ...entry?.retirement }),
  );
  const lines = (items: string[]): string => (items.length > 0 ? `\n    ${items.join(SEPARATOR)}` : "");
  return `{
  "schema": 1,
  "catalog_version": ${JSON.stringify(catalogVersion)},
  "intrinsic_abi": ${intrinsicAbi},
  "generator_version": ${JSON.stringify(packageVersion())},
  "target_sets": {${lines([...targetSets].sort())}
  },
  "retired": [${lines(tombstones)}
  ],
  "entries": [`;
}

function entryLines(listings: readonly Listing[]): Uint8Array[] {
  const runs = listings.flatMap((listing) => listing.runs).sort((a, b) => compareAbiIds(a.first, b.first));
  const pieces = runs.flatMap(({ lines }, n) => [Buffer.from(n > 0 ? SEPARATOR : "\n    "), lines]);
  return [...pieces, Buffer.from("\n  ]\n}\n")];
}

const operandJson = memoize(({ name, type, space, format, immediate, inout, range, values, fixed }: Operand) =>
  JSON.stringify(
    fixed === undefined
      ? { name, type: rustType(type), space, format, immediate, inout, range, values }
      : { name, type: rustType(type), fixed },
  ),
);
const operandsJson = memoize((operands: readonly Operand[]) => `[${operands.map(operandJson).join()}]`);

// Names and versions were checked when they were read, and hold nothing that JSON escapes.
function entryJson(entry: Entry, targetSet: string | undefined): string {
  const { abiId, id, key, family, summary, llvm, ptx, args, results, effects, safety, minimumPtx, maximumPtx } = entry;
  return (
    `{"abi_id":"${abiId}","id":"${id}","key":"${key}","family":"${family}","summary":${JSON.stringify(summary)},` +
    `"llvm":${llvm ? `"${llvm.name}"` : null},"ptx":${JSON.stringify(ptx)},` +
    `"args":${operandsJson(args)},"results":${operandsJson(results)},"effects":${JSON.stringify(effects)},` +
    `"safe":${safety === null},"minimum_ptx":"${minimumPtx}",${maximumPtx ? `"maximum_ptx":"${maximumPtx}",` : ""}` +
    (entry.betterName ? `"better_name":"${entry.betterName}",` : "") +
    (entry.deprecation ? `"deprecated":${JSON.stringify(entry.deprecation)},` : "") +
    `"target_set":"${targetSet}"}`
  );
}
