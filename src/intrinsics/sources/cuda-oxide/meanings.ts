import * as z from "zod";
import { readJson } from "../../../core/document.js";
import { memoize } from "../../../core/memo.js";
import type { SelectorClaim } from "../../catalog/model.js";
import { findTarget, type Support, targetsFrom } from "../../ptx/targets.js";
import type { RecordedMeaning } from "./adjustments.js";
import { anySupport, claimsOf, lowestFloors } from "./claims.js";
import { entryFields, lowering, readFields, rustPaths, type Semantics, spellPattern } from "./format.js";
import { inWords } from "./words.js";

// History has catalogs of every age, and an early one may lack the Rust paths and the back ends.
const catalogSchema = z.object({
  intrinsics: z.array(
    entryFields.extend({ rust: rustPaths.partial().optional(), backend_lowerings: z.array(lowering).default([]) }),
  ),
});

/** The meanings in the `catalog.json` that cuda-intrinsics-gen writes. Throws `InvalidInput` for any other file. */
export function readCudaOxideCatalog(bytes: Uint8Array, path: string): RecordedMeaning[] {
  const document = readJson(bytes, path);
  return readFields(document, catalogSchema).intrinsics.map((entry, index) => {
    const { pure, memory, convergent, execution_scope: scope } = entry.semantics;
    const { public_path: rustPath, compatibility_paths: compatibility = [] } = entry.rust ?? {};
    const claims = claimsOf(entry.target);
    const routes = entry.backend_lowerings.map(({ backend, mechanism, target }) => {
      return [inWords(backend), { mechanism: inWords(mechanism), claims: claimsOf(target) }] as const;
    });
    return {
      id: entry.id,
      key: entry.operation_key,
      family: entry.family,
      llvm: entry.llvm ? { name: entry.llvm.symbol } : null,
      ptx: [spellPattern(entry.expected_ptx)],
      args: [],
      results: [],
      effects: [pure ? "pure" : "impure", `memory ${memory}`, `scope ${scope}`, ...(convergent ? ["convergent"] : [])],
      cautions: cautionsOf(entry.semantics),
      externs: [],
      aliases: [],
      support: familiesOf(claims),
      claims,
      routes: new Map(routes),
      ...(rustPath !== undefined && { rust: { path: rustPath, compatibility } }),
      source: { path, line: () => document.lineOf(["intrinsics", index, "operation_key"]) },
    };
  });
}

/** What each word for memory covers. Memory that no other code can reach is a part of all memory. */
const ACCESSES = new Map([
  ["none", []],
  ["inaccessible_read", ["inaccessible_read"]],
  ["inaccessible_write", ["inaccessible_write"]],
  ["inaccessible_read_write", ["inaccessible_read", "inaccessible_write"]],
  ["read", ["inaccessible_read", "read"]],
  ["write", ["inaccessible_write", "write"]],
  ["read_write", ["inaccessible_read", "inaccessible_write", "read", "write"]],
]);

/** Each scope covers those before it. */
const SCOPES = "thread < warp < warpgroup < cta < cluster < grid < system".split(" < ");

/** A word that we do not know covers only itself and the least of its kind, so that giving it up is breaking. */
function cautionsOf({ pure, memory, convergent, execution_scope: scope }: Semantics): string[] {
  const scopes = SCOPES.includes(scope) ? SCOPES.slice(0, SCOPES.indexOf(scope) + 1) : ["thread", scope];
  return [
    ...(pure ? [] : ["impure"]),
    ...(convergent ? ["convergent"] : []),
    ...(ACCESSES.get(memory) ?? [memory]).map((access) => `memory ${access}`),
    ...scopes.map((covered) => `scope ${covered}`),
  ];
}

/** The GPUs that can run the entry at all. Code for an `f` target runs on the rest of its family. */
const familiesOf = memoize((claims: readonly SelectorClaim[]): Support[] => {
  const support = anySupport(claims).flatMap((on) => {
    const first = findTarget(on.target);
    return first?.variant === "f" ? targetsFrom(first).map(({ name }) => ({ target: name, ptx: on.ptx })) : on;
  });
  return lowestFloors(support);
});
