import { readToml } from "../../../core/document.js";
import { unlessInvalid } from "../../../core/errors.js";
import type { Problem } from "../../../core/finding.js";
import type { Snapshot } from "../../../core/snapshot.js";

const KEY = "catalog_version";

/** The problem, if a catalog states a lower version than an earlier one did. */
export async function loweredVersion(path: string, earlier: Snapshot, later: Snapshot): Promise<Problem[]> {
  // A file that cannot be read is for `catalog/invalid` to report.
  const [before, after] = await Promise.all([earlier, later].map((side) => statedIn(side, path).catch(unlessInvalid)));
  if (!before || !after || compareVersions(after.version, before.version) >= 0) return [];
  const values = { before: before.version, after: after.version };
  return [
    {
      rule: "catalog/version-lowered",
      path,
      line: after.line,
      message: `${KEY} went down from ${values.before} to ${values.after}`,
      facts: [values.before, values.after],
      values,
      help: `write ${values.before} or a later version`,
    },
  ];
}

async function statedIn(snapshot: Snapshot, path: string): Promise<{ version: string; line: number } | undefined> {
  const { data, lineOf } = readToml((await snapshot.read(path)) ?? new Uint8Array(), path);
  const version = (data as Record<string, unknown>)[KEY];
  return typeof version === "string" ? { version, line: lineOf([KEY]) } : undefined;
}

/** Numbers are compared as numbers, and `1.0.0-rc.1` comes before `1.0.0`. */
function compareVersions(a: string, b: string): number {
  const split = (version: string): string[] => version.split(/-(.*)/s);
  const [[coreA = "", tagA], [coreB = "", tagB]] = [split(a), split(b)];
  const { compare } = new Intl.Collator("en", { numeric: true });
  return compare(coreA, coreB) || (tagA && tagB ? compare(tagA, tagB) : Number(!tagA) - Number(!tagB));
}
