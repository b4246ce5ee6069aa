import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import { buildManual, type ManualOptions } from "../../../src/index.js";
import { findChromium } from "../../../src/intrinsics/toolchain/chromium.js";
import { findTool } from "../../../src/intrinsics/toolchain/find.js";
import { catalogFiles } from "../../support/catalog.js";
import { prepared } from "../../support/prepared.js";
import { Sandbox, scratch } from "../../support/sandbox.js";

export const fixture = (path: string) => fileURLToPath(new URL(`../../fixtures/manual/${path}`, import.meta.url));

export const browser = findChromium();

/** For the rest of the test, no clang is found, so that no builtin is compiled. The file must mock `find.js`. */
export function withoutClang() {
  const finder = vi.mocked(findTool).mockResolvedValue(undefined);
  onTestFinished(() => finder.mockReset());
}

/** A shard with one entry, `toy_mul24`, unless `form` says otherwise. JSON's strings are also TOML's. */
export function toyShard(form: Record<string, string> = {}, head: Record<string, string> = {}) {
  const lines = (fields: Record<string, string>) =>
    Object.entries(fields).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return [
    ...lines({ family: "toy", title: "Toys", introduction: "For the tests.", ...head }),
    "[[form]]",
    ...lines({
      id: "toy_mul24",
      llvm: "llvm.nvvm.mul24.i",
      args: "a: i32, b: i32",
      result: "d: i32",
      ptx: "mul24.lo.s32 $d, $a, $b",
      targets: "sm_90a",
      summary: "Multiplies two small numbers.",
      safety: "safe",
      "operands.a": "A factor.",
      "operands.b": "The other.",
      "operands.d": "The product.",
      ...form,
    }),
    "",
  ].join("\n");
}

/** A folder with a catalog, and no Git. */
export async function catalogFolder(families = ["dotprod"], shards: Record<string, string> = {}, box = new Sandbox()) {
  return box.write({ ...(await catalogFiles(families, shards)), "policy/policy.toml": "schema = 1\n" });
}

/** Builds a manual, which must succeed, in a folder of its own. */
export async function built(options: Omit<ManualOptions, "out">, out = scratch()) {
  const report = await buildManual({ ...options, out });
  if (report.outcome !== "pass") throw new Error(JSON.stringify(report.findings, null, 2));
  return Object.assign(new Sandbox(out), { report });
}

export const siteOf = prepared(async (...families: string[]) =>
  built({ repoRoot: (await catalogFolder(families)).root }),
);

export function filesOf(root: string, extension: string) {
  const names = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(extension));
  return new Map(names.map((name) => [join(root, name), readFileSync(join(root, name), "utf8")]));
}

/** Every link among these HTML texts whose file or anchor does not exist. */
export function deadLinks(root: string, pages: Map<string, string>) {
  const anchors = new Map([...pages].map(([path, html]) => [path, new Set(html.match(/(?<= id=")[^"]+/g))]));
  const links = [...pages].flatMap(([path, html]) =>
    [...html.matchAll(/ (?:href|src)="(?!data:|https:)([^"#?]*)[^"#]*#?([^"]*)"/g)].map(([, file, anchor]) => ({
      from: path,
      to: file ? resolve(dirname(path), file) : path,
      anchor,
    })),
  );
  if (links.length === 0) throw new Error("there are no links to check");
  return links
    .filter(({ to, anchor }) => (anchor ? !anchors.get(to)?.has(anchor) : !existsSync(to)))
    .map(({ from, to, anchor }) => `${relative(root, from)} -> ${relative(root, to)}#${anchor}`);
}
