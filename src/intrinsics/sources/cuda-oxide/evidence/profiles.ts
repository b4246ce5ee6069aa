import type { Snapshot } from "../../../../core/snapshot.js";
import { rawText } from "../../../../core/text.js";
import { scanToml } from "../../../../core/toml-layout.js";
import { mustRead } from "../../../catalog/must-read.js";
import type { SpelledEntry } from "../overlay.js";
import type { EvidenceFiles } from "./files.js";
import type { Need } from "./records.js";
import type { Proven } from "./stages.js";

export interface Met extends Need, Proven {
  entry: SpelledEntry;
}

/**
 * A route's record goes in the profile that the shard names, if that is this binary's or is new. If it is another
 * binary's, the record goes in a profile of this one's own, and the shard is made to name that.
 */
export async function fileRecords(
  met: readonly Met[],
  files: EvidenceFiles,
  tree: Snapshot,
  mainProfile: string,
): Promise<{ shards: Map<string, string>; notes: string[] }> {
  const foreign = new Set(met.filter(({ profile, backend }) => !files.admits(profile, backend)));
  const shards = new Map<string, string>();
  const notes = new Set<string>();
  for (const one of met) {
    const { entry, route, profile, ownProfile, backend, record } = one;
    if (!foreign.has(one)) files.put(profile, backend, record);
    else if (route) {
      if (profile !== mainProfile) files.remove(record.id, profile);
      files.put(ownProfile, backend, record);
      const { path } = entry.shard;
      shards.set(
        path,
        withProfile(shards.get(path) ?? rawText(await mustRead(tree, path)), entry, profile, ownProfile),
      );
      notes.add(
        `the new evidence is in the profile ${ownProfile}, which the shards now name: ${profile} is of another binary`,
      );
    } else {
      const path = files.put(profile, backend, record);
      notes.add(`every entry needs a record in ${profile}, and ${path} says which llc really gave these`);
      notes.add(
        "their own probe takes only the pinned llc: to record with it, delete that file and run sync with --llc",
      );
    }
  }
  return { shards, notes: [...notes] };
}

/** Changes that name in one entry's routes, and no other byte. */
function withProfile(shard: string, { index }: SpelledEntry, old: string, wanted: string): string {
  const own = scanToml(shard).filter(({ path }) => path.slice(0, 3).join() === `intrinsic,${index},backend_lowerings`);
  const [start, end] = [own[0]?.start, own.at(-1)?.end];
  const renamed = shard
    .slice(start, end)
    .replace(/(evidence_profile\W+)([\w.+-]+)/g, (all, key, name) => (name === old ? key + wanted : all));
  return shard.slice(0, start) + renamed + shard.slice(end);
}
