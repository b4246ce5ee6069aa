import type { UpdateReport } from "../../commands/update.js";
import { listSome } from "../../core/text.js";

const MOST_NAMED = 4;

/** What happened to each family that was not already current. */
export function updateText({ families = [] }: UpdateReport): string | undefined {
  const lines = families.flatMap((update) => {
    const lists = (["added", "changed", "removed", "skipped"] as const).flatMap((what) => {
      const ids = update[what];
      return ids.length > 0 ? `  ${ids.length} ${what}: ${listSome(ids, MOST_NAMED)}` : [];
    });
    const isQuiet = lists.length === 0 && (update.status === "current" || update.status === "own");
    return isQuiet ? [] : [`${update.family}: ${update.status}`, ...lists];
  });
  return lines.join("\n") || undefined;
}
