import { readFileSync } from "node:fs";
import { Sandbox } from "../../support/sandbox.js";

const PRELUDE = `#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda/ptx>
#include <cuda/std/type_traits>
using B8 = uint8_t; using B16 = uint16_t; using B32 = uint32_t; using B64 = uint64_t;
using B128 = longlong2; using B256 = longlong4_32a;
template <class T> __device__ cuda::std::remove_reference_t<T>& at(char* p, int n) {
  return *reinterpret_cast<cuda::std::remove_reference_t<T>*>(p + 1024 * n);
}
`;

/** Above each generated function, a comment gives its modifiers' values and its prototype. */
const PROTOTYPE = /\/\*\n(.*?)__device__ static inline (\w+) (\w+)\(([^;]*)\);\n\*\//gs;
const TYPES = { b32: "uint32_t", b64: "uint64_t" };
/** These are written by hand, and have no such comment. */
const SHUFFLES = ["idx", "up", "down", "bfly"].flatMap((mode) =>
  ["", "at<bool>(p, 4), "].map(
    (flag) => `at<int>(p, 0) = cuda::ptx::shfl_sync_${mode}(at<int>(p, 1), ${flag}at<int>(p, 2), 31, ~0u);`,
  ),
);

/** `.shared::cta` is `space_shared`, and `.kind::f16` is `kind_f16`. */
function tagOf(axis: string, value: string) {
  const word = value.replace("shared::cta", "shared").replace(/^\.(\w+::)?/, "");
  return `cuda::ptx::${axis}_${word}${/^(and|or|xor)$/.test(word) ? "_op" : ""}`;
}

/** A call for each choice of a function's modifiers. */
function callsOf([, comment, result, name, list]: string[]) {
  const valuesOf = (axis: string) => new RegExp(`// \\.${axis} += \\{ (.*) \\}`).exec(comment)[1].split(", ");
  const choices = (list.match(/[^,\s][^,]*/g) ?? []).map((parameter, n) => {
    const [, tag, open] = /^cuda::ptx::(\w+)_t\b(<)?/.exec(parameter) ?? [];
    if (tag === "n32") return [`cuda::ptx::n32_t<${/setmaxnreg|fence/.test(name) ? 128 : 0}>{}`];
    if (tag) return open ? valuesOf(tag).map((value) => tagOf(tag, value)) : [`cuda::ptx::${tag}_t{}`];
    return [`at<${parameter.replace(/\(&\w+\)|\w+$/, "")}>(p, ${n + 1})`];
  });
  const lists = choices.reduce((all, one) => all.flatMap((start) => one.map((last) => [...start, last])), [[]]);
  const callee = /^B\d/.test(result) && !list.includes(result) ? `${name}<${result}>` : name;
  const calls = lists.map(
    (args) => `${result === "void" ? "" : `at<${result}>(p, 0) = `}cuda::ptx::${callee}(${args});`,
  );
  if (!/\bType\b/.test(list)) return calls;
  return valuesOf("type").flatMap((type) => calls.map((call) => call.replace(/\bType\b/g, TYPES[type.slice(1)])));
}

/**
 * Compiles a kernel for each way to call each function of `cuda::ptx`, and gives the lines that they became.
 * `refused` are the calls that became no line.
 */
export function cudaPtxLines(nvcc: string, target: string) {
  const box = new Sandbox().write({ "empty.cu": PRELUDE });
  const headers = box.run(nvcc, ["-M", "empty.cu"]).output.match(/\S+__ptx\/instructions\/generated\/\S+/g);
  const prototypes = headers.flatMap((path) => [...readFileSync(path, "utf8").matchAll(PROTOTYPE)]);
  const calls = [...prototypes.flatMap(callsOf), ...SHUFFLES];
  box.write({ "all.cu": PRELUDE + calls.map((call, n) => `__global__ void k${n}(char* p) { ${call} }`).join("\n") });
  const { status, output } = box.run(nvcc, ["-ptx", `-arch=${target}`, "all.cu"]);
  if (status !== 0) throw new Error(output);
  const kernels = box.read("all.ptx").split(".entry").slice(1);
  const lines = kernels.map((kernel) =>
    [...kernel.matchAll(/begin inline asm(.*?)\/\/ end inline asm/gs)].flatMap(
      ([, text]) => text.replace(/\/\/.*/g, "").match(/[^;\s{}][^;]*;/g) ?? [],
    ),
  );
  return { calls, lines: lines.flat(), refused: calls.filter((_, n) => !lines[n]?.length) };
}
