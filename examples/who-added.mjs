// Lists who added each ID, by release: node who-added.mjs REPOSITORY
import { versions } from "intrinsic-ledger";

const added = new Map();
for await (const { changes } of versions({ repoRoot: process.argv[2] })) {
  for (const { event, release = "unreleased", abi_id, catalog_id, author } of changes) {
    if (event === "added") added.set(release, [...(added.get(release) ?? []), `${abi_id} ${catalog_id} (${author})`]);
  }
}
for (const [release, ids] of added) console.log(`${release}: ${ids.join(", ")}`);
