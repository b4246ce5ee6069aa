import type { Binding, Bindings } from "./template.js";

/** A decision tree: the axis that was asked for next and where each answer led, or the result. */
interface Node<T> {
  axis?: string;
  branches?: Map<Binding | undefined, Node<T>>;
  result?: { value: T };
}

/**
 * Most fields of a form depend on few of its axes, or on none. This notes which axes `derive` asks for, and gives the
 * same result, the same object, to every later variant that agrees on those. `derive` may depend on nothing else.
 */
export function sharedByAxes<T>(derive: (bindings: Bindings) => T): (bindings: Bindings) => T {
  const root: Node<T> = {};
  return (bindings) => {
    let known: Node<T> | undefined = root;
    while (known?.axis !== undefined) known = known.branches?.get(bindings.get(known.axis));
    if (known?.result) return known.result.value;

    const asked = new Set<string>();
    const value = derive({
      get(axis) {
        asked.add(axis);
        return bindings.get(axis);
      },
      keys: () => bindings.keys(),
    });
    let node = root;
    for (const axis of asked) {
      node.axis = axis;
      node.branches ??= new Map();
      const next: Node<T> = node.branches.get(bindings.get(axis)) ?? {};
      node.branches.set(bindings.get(axis), next);
      node = next;
    }
    node.result = { value };
    return value;
  };
}
