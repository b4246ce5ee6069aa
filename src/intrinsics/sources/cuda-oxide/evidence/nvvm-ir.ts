// Their generator writes a probe for llc. libNVVM gets one that is made from it.

import { formatTokens, type Statement } from "../../../ptx/parse.js";
import { TRIPLE } from "../../../ptx/probe-ir.js";
import { operandsOf } from "../proofs/pattern.js";

const LAYOUT =
  "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64";

/**
 * A module in which a kernel calls each function of a probe and stores its result, since the linker drops all else.
 * Below sm_100, libNVVM reads the IR of LLVM 7, which has no `ptr` and no `poison`.
 */
export function asKernels(probe: string, irVersion: string): string {
  const old = probe
    .replace(/^(?:target |source_filename|;).*\n/gm, "")
    .replace(/"[^"]*"|(?<![%@.\w])(?:poison\b|ptr\b( addrspace\(\d+\))?)/g, (word, space = "") =>
      word.startsWith('"') ? word : word === "poison" ? "undef" : `i8${space}*`,
    );
  const kernels = [...old.matchAll(/^define (.+?) @([\w$.]+)\((.*)\)[^()]*\{$/gm)].map(([, result, name, list]) => {
    const params = [...(list ? [list] : []), ...(result === "void" ? [] : [`${result}* %kernel.out`])].join(", ");
    const call = `call ${result} @${name}(${list})`;
    const body =
      result === "void" ? call : `%kernel.value = ${call}\n  store ${result} %kernel.value, ${result}* %kernel.out`;
    return {
      definition: `define void @kernel_${name}(${params}) {\n  ${body}\n  ret void\n}`,
      annotation: `!{void (${params.replace(/ %[\w.]+/g, "")})* @kernel_${name}, !"kernel", i32 1}`,
    };
  });
  // The probe's own metadata has low numbers.
  const node = (index: number): string => `!${1000 + index}`;
  return [
    `target datalayout = "${LAYOUT}"`,
    `target triple = "${TRIPLE}"`,
    old.replace(/^define /gm, "define internal "),
    ...kernels.map(({ definition }) => definition),
    `!nvvm.annotations = !{${kernels.map((_, index) => node(index)).join(", ")}}`,
    ...kernels.map(({ annotation }, index) => `${node(index)} = ${annotation}`),
    `!nvvmir.version = !{${node(kernels.length)}}`,
    `${node(kernels.length)} = !{i32 ${irVersion.replace(".", ", i32 ")}}\n`,
  ].join("\n");
}

const REGISTER = /%(rs|rd|r|fd|f|p)\d+\b/g;

/** By llc's prefix for a register: its type and its constraint. A predicate has neither. */
const CLASSES: Readonly<Record<string, readonly [type: string, constraint: string]>> = {
  rs: ["i16", "h"],
  r: ["i32", "r"],
  rd: ["i64", "l"],
  f: ["float", "f"],
  fd: ["double", "d"],
};

/**
 * A probe that has one of llc's instructions as inline PTX, for an entry that reaches libNVVM that way and llc by a call.
 * `dp4a.s32.s32 %r4, %r1, %r2, %r3` becomes `asm "dp4a.s32.s32 $0, $1, $2, $3;", "=r,r,r,r"`. An instruction with a
 * predicate gives nothing.
 */
export function asInlinePtx(id: string, statement: Statement, hasResult: boolean): string | undefined {
  const [first = "["] = operandsOf(statement);
  const written = hasResult && !first.startsWith("[") ? (first.match(REGISTER)?.length ?? 0) : 0;
  const prefixes: string[] = [];
  const template = formatTokens(statement.tokens).replace(REGISTER, (_, prefix) => `$${prefixes.push(prefix) - 1}`);
  const operands = prefixes.map((prefix) => CLASSES[prefix]).filter((kind) => kind !== undefined);
  if (operands.length < prefixes.length) return undefined;

  const results = operands.slice(0, written).map(([type]) => type);
  const result = results.length > 1 ? `{ ${results.join(", ")} }` : (results[0] ?? "void");
  const params = operands
    .slice(written)
    .map(([type], index) => `${type} %arg${index}`)
    .join(", ");
  const constraints = operands.map(([, constraint], index) => (index < written ? `=${constraint}` : constraint));
  const call = `call ${result} asm sideeffect "${template.replace(/;?$/, ";")}", "${constraints.join(",")}"(${params})`;
  const body = result === "void" ? `${call}\n  ret void` : `%result = ${call}\n  ret ${result} %result`;
  return `define ${result} @probe_${id}(${params}) {\n  ${body}\n}\n`;
}
