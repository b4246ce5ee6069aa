import { join } from "node:path";
import { expect, test } from "vitest";
import { projectRoot, Sandbox } from "../support/sandbox.js";
import { declaredTypes } from "./declared-types.js";
import { breaks, expectShownPromised } from "./promise.js";

/** A required member, new in a type that callers already write. */
function isDemand(fact: string, promised: string[]) {
  const [member, type] = fact.match(/^(\w+Options|OwnRule|OutputFile|Fault)\.\w+(?![\w?])/) ?? [];
  const has = (start: string) =>
    promised.some((old) => old.startsWith(start) && /^[^\w?]/.test(old.slice(start.length)));
  return member !== undefined && has(type as string) && !has(member);
}

test("the library keeps its exports and their types", () => {
  expectShownPromised("library", declaredTypes(join(projectRoot, "src/index.ts")), isDemand);
});

test("the entry for plain ledgers keeps its exports and their types", () => {
  expectShownPromised("library-ledger", declaredTypes(join(projectRoot, "src/ledger.ts")), isDemand);
});

test("a removal, another type and a required option are breaks; an addition and a private rename are not", () => {
  const factsOf = (text: string) => declaredTypes(new Sandbox().write({ "index.ts": text }).path("index.ts"));
  const promised = factsOf(`type Mode = "a" | "b";
    export interface RunOptions { mode?: Mode; depth: number; old?: string }
    export declare function run(options?: RunOptions): Promise<{ count: number }>;`);
  const facts = factsOf(`type Renamed = "a" | "b" | "c";
    export interface RunOptions { mode?: Renamed; depth: number | string; fresh?: string; must: string }
    export interface OtherOptions { must: string }
    export declare function run(options?: RunOptions): Promise<{ count: string; more: true }>;`);
  expect(breaks(promised, facts, isDemand)).toEqual([
    "gone: run()<awaited>.count: number",
    "gone: RunOptions.old?: string",
    "demanded: RunOptions.must: string",
  ]);
});
