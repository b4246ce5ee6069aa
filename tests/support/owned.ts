import { generate } from "../../src/index.js";
import { catalogFiles } from "./catalog.js";
import { POLICY } from "./paths.js";
import { prepared } from "./prepared.js";
import { Sandbox } from "./sandbox.js";

export const SHARD = "catalog/overlay/dotprod.toml";
export const PROBES = "catalog/generated/probes/dotprod.ll";

export interface OwnedOptions {
  /** Some of the project's families, with their evidence. */
  families?: string[];
  /** More shards, by name. They have no evidence. */
  shards?: Record<string, string>;
  /** Added to the policy, after its `schema`. */
  policy?: string;
  files?: Record<string, string>;
}

/** A repository with a small catalog, a released ledger and all outputs, in one commit on main. It has no hooks. */
export const ownedRepository = prepared(async ({ families, shards, policy = "", files }: OwnedOptions = {}) => {
  const repo = Sandbox.repository();
  repo.write({ ...(await catalogFiles(families, shards)), [POLICY]: `schema = 1\n${policy}`, ...files });
  const report = await generate({ repoRoot: repo.root });
  if (report.outcome !== "pass") throw new Error(JSON.stringify(report.findings, null, 2));
  repo.commit({}, "Start the catalog");
  return repo;
});

/** Each finding as "rule path", for short assertions. */
export function found(report: { findings: readonly { rule: string; path?: string }[] }) {
  return report.findings.map(({ rule, path }) => (path ? `${rule} ${path}` : rule));
}

/** An edit to the shard that changes the outputs and no meaning. */
export const reword = (repo: Sandbox, word = "Sums") =>
  repo.replace(SHARD, /\w+ the dot product of four \{/, `${word} the dot product of four {`);
