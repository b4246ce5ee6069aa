import type { Builtin, Prototype } from "./amdgpu-model.js";

const VECTOR = /_(Ext)?Vector<(\d+), *([\w ]+)>/g;
const PLAIN_TYPE = /^[\w <>,*]+$/;

/** `_Vector<4, unsigned int>` is `unsigned_int_x4`. */
const vectorName = (length: string, element: string): string =>
  `${element.replace(/^_+/, "").replaceAll(" ", "_").toLowerCase()}_x${length}`;

/** The C declaration of each vector type in a prototype, by clang's notation for that type. */
export function vectorTypedefs({ result, params }: Prototype): Map<string, string> {
  const vectors = [result, ...params.map(({ type }) => type)].flatMap((type) => [...type.matchAll(VECTOR)]);
  return new Map(
    vectors.map(([notation, extended, length = "", element = ""]) => {
      const attribute = extended ? `ext_vector_type(${length})` : `vector_size(${length} * sizeof(${element}))`;
      return [notation, `typedef ${element} ${vectorName(length, element)} __attribute__((${attribute}));`];
    }),
  );
}

/**
 * One line of C that defines `symbol`, a function that calls the builtin. An argument with an entry in `given` is
 * given that, any other constant is 0, and the rest are the function's own parameters, so that nothing folds away:
 *
 *     int call_7(int a0) { return __builtin_amdgcn_ds_swizzle(a0, 0); }
 *
 * There is none if the builtin's name or types are not plain C.
 */
export function callSource(
  builtin: Builtin,
  symbol: string,
  given: readonly (string | undefined)[],
): string | undefined {
  const { name, result } = builtin;
  const params = builtin.params.filter(({ type }) => type !== "...");
  if (!/^\w+$/.test(name) || ![result, ...params.map(({ type }) => type)].every((type) => PLAIN_TYPE.test(type))) {
    return undefined;
  }
  // Calls share a file, and two may give one name to different types.
  const own = (text: string): string => text.replace(/\b\w+_x\d+\b/g, `${symbol}_$&`);
  const inC = (type: string): string =>
    type
      .replace(VECTOR, (_, __, length: string, element: string) => vectorName(length, element))
      .replace(/address_space<(\d+)>/g, "__attribute__((address_space($1)))");
  const fixed = params.map(({ constant }, n) => given[n] ?? (constant ? "0" : undefined));
  const declared = params.flatMap(({ type }, n) => (fixed[n] === undefined ? [`${own(inC(type))} a${n}`] : []));
  const call = `${name}(${fixed.map((value, n) => value ?? `a${n}`).join(", ")})`;
  const head = `${own(inC(result))} ${symbol}(${declared.join(", ") || "void"})`;
  const typedefs = [...vectorTypedefs(builtin).values()].map(own);
  return [...typedefs, `${head} { ${result === "void" ? "" : "return "}${call}; }`].join(" ");
}
