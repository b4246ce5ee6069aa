/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  let lastKey: K | undefined;
  let group: [T, ...T[]] | undefined;
  for (const item of items) {
    const key = keyOf(item);
    // The rows of one table stand together, and need one look-up between them.
    if (key !== lastKey) group = groups.get(key);
    lastKey = key;
    if (group) group.push(item);
    else {
      group = [item];
      groups.set(key, group);
    }
  }
  return groups;
}

/** Cuts a list wherever an item does not follow on from the one before it. */
export function runsOf<T>(items: Iterable<T>, follows: (item: T, previous: T) => boolean): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && follows(item, run.at(-1) as T)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}
