import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { cli, emptyNode, git, projectRoot, run } from "../bench.mjs";
import { cold } from "../catalog-repository.mjs";

const bundles = join(projectRoot, "../shared/corpus/tables");

export default function (bench) {
  if (!existsSync(bundles)) {
    console.log("tables: not run, since these histories are other projects', and ../shared is absent");
    return;
  }
  const auditOf = (name, versions) => {
    const root = bench.scratch();
    git(root, "clone", "--quiet", join(bundles, `${name}.bundle`), ".");
    assert.equal(git(root, "rev-list", "--count", "HEAD"), String(versions));
    // Both histories have faults, so the audit fails.
    const audit = { ...cli(root, "audit"), status: 1 };
    assert.match(run(audit), /ledger\/renumbered/);
    return cold(audit);
  };
  const spirv = auditOf("spirv-core", 249);
  bench.ratio("SPIR-V's grammar, 249 versions, cold, over node -e 0", spirv, emptyNode, { runs: 5, atMost: 100 });
  bench.row("its peak memory", bench.peak(spirv), "MB", { atMost: 300 });
  bench.ratio("Slang's stable names, 54 versions, cold, over node -e 0", auditOf("slang", 54), emptyNode, {
    atMost: 15,
  });
}
