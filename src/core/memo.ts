/** Runs `derive` once for each object, which must not change afterwards. Variants share most of their parts. */
export function memoize<Key extends object, Value>(derive: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      value = derive(key);
      known.set(key, value);
    }
    return value;
  };
}

const MAX_TEXTS = 50_000;

/** As `memoize`, for each text. It starts afresh when it is full, so a program that runs for long does not grow. */
export function byText<Value>(derive: (text: string) => Value): (text: string) => Value {
  const known = new Map<string, Value>();
  return (text) => {
    let value = known.get(text);
    if (value === undefined) {
      value = derive(text);
      if (known.size >= MAX_TEXTS) known.clear();
      known.set(text, value);
    }
    return value;
  };
}

/** Runs `work` on the first call alone. */
export function once<Value>(work: () => Value): () => Value {
  let known: { value: Value } | undefined;
  return () => {
    known ??= { value: work() };
    return known.value;
  };
}

/** A slice of a string keeps the whole string alive, and a copy does not. Slicing a joined string makes one. */
export const detached = (text: string): string => ` ${text}`.slice(1);

const MAX_CHARACTERS = 2_000_000;

/**
 * As `byText`, for long texts that are slices of still longer ones. Each time that it has taken in its fill of new
 * texts, it forgets those that were not asked for since the time before.
 */
export function byCopiedText<Value>(derive: (text: string) => Value): (text: string) => Value {
  const known = new Map<string, { value: Value; isUsed: boolean }>();
  let characters = 0;
  const forgetUnused = (): void => {
    for (const [text, entry] of known) {
      if (entry.isUsed) entry.isUsed = false;
      else known.delete(text);
    }
    characters = 0;
  };
  return (text) => {
    const found = known.get(text);
    if (found) {
      found.isUsed = true;
      return found.value;
    }
    characters += text.length + 20;
    if (characters > MAX_CHARACTERS) forgetUnused();
    const copy = detached(text);
    const value = derive(copy);
    known.set(copy, { value, isUsed: true });
    return value;
  };
}
