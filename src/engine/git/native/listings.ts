import { isWithin } from "../../../core/snapshot.js";
import type { GitFile, GitFiles } from "../model.js";

/** So that a command line stays short. */
const MOST_PATHS = 100;

interface Listing {
  paths: string[];
  files: Promise<GitFiles>;
}

/**
 * Finds the files below a path in one commit, with few runs of `list`, since each starts a process. Paths that are asked
 * for at once share a run, and one inside a folder that was listed before needs none.
 */
export function sharedListings(
  list: (paths: readonly string[]) => Promise<GitFiles>,
): (path: string) => Promise<[string, GitFile][]> {
  const listings: Listing[] = [];
  let waiting: Listing | undefined;
  const enqueue = (path: string): Listing => {
    if (!waiting || waiting.paths.length >= MOST_PATHS) {
      const paths: string[] = [];
      const files = Promise.resolve().then(() => {
        waiting = undefined;
        return list(paths);
      });
      waiting = { paths, files };
      listings.push(waiting);
    }
    waiting.paths.push(path);
    return waiting;
  };
  return async (path) => {
    const listing = listings.find(({ paths }) => paths.some((listed) => isWithin(path, listed))) ?? enqueue(path);
    return [...(await listing.files)].filter(([name]) => isWithin(name, path));
  };
}
