import type { Prototype } from "./amdgpu-model.js";

const BASE_TYPES: Readonly<Record<string, string>> = {
  v: "void",
  b: "bool",
  c: "char",
  s: "short",
  i: "int",
  h: "__fp16",
  x: "_Float16",
  y: "__bf16",
  f: "float",
  d: "double",
  z: "size_t",
  w: "wchar_t",
  Y: "ptrdiff_t",
  a: "__builtin_va_list",
  Qb: "__amdgpu_buffer_rsrc_t",
  Qc: "__amdgpu_feature_predicate_t",
  Qt: "__amdgpu_texture_t",
};

/** What a width prefix makes of `int` or `double`. */
const WIDE_TYPES: Readonly<Record<string, string>> = {
  Li: "long",
  LLi: "long long",
  LLLi: "__int128",
  Oi: "long long",
  Ni: "int32_t",
  Zi: "int32_t",
  Wi: "int64_t",
  Ld: "long double",
  LLd: "__float128",
};

const QUALIFIERS: Readonly<Record<string, string>> = { C: "const", D: "volatile", R: "restrict" };

const TYPE = /(I?)(?:([VE])(\d{1,4}))?([ILZWNOSU]{0,6})(Q[a-z]|[a-zY])((?:[*&]\d{0,8}|[CDR]){0,16})|\.$/y;

/** Decodes a type string of `Builtins.def`, the result first. A string says where it stopped making sense. */
export function decodeTypes(encoded: string): Prototype | string {
  const types: Prototype["params"][number][] = [];
  for (let at = 0; at < encoded.length; at = TYPE.lastIndex) {
    TYPE.lastIndex = at;
    const [whole, constant, vector, length, prefixes = "", code = "", suffixes = ""] = TYPE.exec(encoded) ?? [];
    const width = prefixes.replace(/[ISU]/g, "");
    const base = whole === "." && at > 0 ? "..." : width ? WIDE_TYPES[width + code] : BASE_TYPES[code];
    if (base === undefined) return `no type starts at \`${encoded.slice(at, at + 12)}\``;

    let type = prefixes.includes("U") ? (/^int\d/.test(base) ? `u${base}` : `unsigned ${base}`) : base;
    if (prefixes.includes("S") && base === "char") type = "signed char";
    if (vector) type = `${vector === "E" ? "_ExtVector" : "_Vector"}<${length}, ${type}>`;
    for (const [, mark = "", space] of suffixes.matchAll(/(\D)(\d*)/g)) {
      type += `${space ? ` address_space<${space}>` : ""} ${QUALIFIERS[mark] ?? mark}`;
    }
    types.push({ type, constant: constant === "I" || prefixes.includes("I") });
  }
  const [result, ...params] = types;
  return result ? { result: result.type, params } : "it is empty";
}

/** Splits a prototype of TableGen's, such as `int(_ExtVector<2, short>, _Constant int)`. */
export function splitPrototype(prototype: string): Prototype | undefined {
  const open = prototype.indexOf("(");
  const result = prototype.slice(0, open).trim();
  if (open === -1 || result === "" || !prototype.trimEnd().endsWith(")")) return undefined;
  const params = [""];
  let depth = 0;
  for (const character of prototype.trimEnd().slice(open + 1, -1)) {
    if (character === "<") depth++;
    else if (character === ">") depth--;
    if (character === "," && depth === 0) params.push("");
    else params[params.length - 1] += character;
  }
  const types = params.map((param) => param.trim()).filter((type) => type !== "" && type !== "void");
  return {
    result,
    params: types.map((type) => ({ type: type.replace(/^_Constant /, ""), constant: type.startsWith("_Constant ") })),
  };
}
