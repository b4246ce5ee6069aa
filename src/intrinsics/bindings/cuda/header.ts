import type { Definition, Family } from "../../catalog/model.js";
import { underEachName } from "../../catalog/notice.js";
import { BASE_TABLE } from "../../ptx/targets.js";
import { assetText } from "../common/asset.js";
import { cComment } from "../common/comment.js";
import { conventionOf, externsOf, offered, symbolOf } from "../common/convention.js";
import { gateOf, gatesOf } from "../common/gate.js";
import type { Emitter } from "../emitter.js";
import { SPREAD_LENGTHS } from "./assembly.js";
import { cFunction } from "./function.js";
import { gateCondition, gateDefinition } from "./gate.js";
import { cHead, cName } from "./signature.js";
import { isStatementMacro, sharedByMacros, statementMacro } from "./statement-macro.js";

export const cudaHeader: Emitter = {
  name: "cuda",
  directory: "cuda",
  familyFiles: (family) => [{ path: headerPath(family), body: familyHeader(family) }],
  sharedFiles: ({ families, targetTable }) => [
    {
      path: "ptx_intrinsics.h",
      body: `#pragma once\n\n${families.map((family) => `#include "${headerPath(family)}"\n`).join("")}`,
    },
    { path: "ptx_prelude.h", body: prelude(targetTable) },
  ],
};

/** In a folder, so that a family's name cannot hide a system header of the same name. */
export function headerPath({ name }: { name: string }): string {
  return `ptx/${name}.h`;
}

function familyHeader(family: Family<Definition>): string {
  const entries = offered(family, "cuda").flatMap(underEachName);
  return [
    `${cComment(family.title)}\n#pragma once\n\n#include "../ptx_prelude.h"\n`,
    ...gatesOf(entries).map(gateDefinition),
    "PTX_BEGIN\n",
    ...sharedByMacros(entries.filter(isStatementMacro)),
    ...entries.map(entryDefinitions),
    "PTX_END\n",
  ].join("\n");
}

function entryDefinitions(entry: Definition): string {
  const definition = isStatementMacro(entry) ? statementMacro(entry) : cFunction(entry);
  const text = `${cComment(entry.summary)}\n${definition}${aliasDefinitions(entry)}${externDefinitions(entry)}`;
  const needsInt128 = [...entry.args, ...entry.results].some(({ type }) => type.scalar === "u128");
  return needsInt128 ? `#if PTX_HAS_INT128\n${text}#endif\n` : text;
}

function aliasDefinitions(entry: Definition): string {
  if (entry.aliases.length === 0) return "";
  const define = (alias: string): string =>
    `#if !defined(${alias}) && !PTX_HAS_BUILTIN(${alias})\n#define ${alias} ${symbolOf(entry)}\n#endif\n`;
  return entry.aliases.map(define).join("");
}

function externDefinitions(entry: Definition): string {
  if (externsOf(entry).length === 0) return "";
  const { outputs, inputs } = conventionOf(entry);
  // A call of the deprecated function would warn everyone who includes the header.
  const callee = entry.deprecation ? { ...entry, id: `${entry.id}_Quiet`, deprecation: undefined } : entry;
  const call = `${symbolOf(callee)}(${[...outputs, ...inputs].map(cName).join(", ")})`;
  const define = (name: string): string =>
    `PTX_EXTERN ${cHead(entry, name, cName)} { ${outputs.length < entry.results.length ? "return " : ""}${call}; }\n`;
  return `#if ${gateCondition(gateOf(entry))}\n${callee === entry ? "" : cFunction(callee)}${entry.externs.map(define).join("")}#endif\n`;
}

/** What every family's header builds on. It converts addresses with builtins where it can: optimisers see through them. */
function prelude({ targets } = BASE_TABLE): string {
  const specific = targets.filter(({ variant }) => variant === "a");
  return assetText("prelude.h", {
    SPECIFIC_TARGETS: specific.map(({ number }) => `defined(__CUDA_ARCH_FEAT_SM${number}_ALL)`).join(" || \\\n    "),
    SPREADS: SPREAD_LENGTHS.map(spreadMacro).join("\n"),
    DESCRIPTORS: assetText("descriptors.h"),
  });
}

function spreadMacro(length: number): string {
  const half = length / 2;
  const items = half === 1 ? "c((p)[0]), c((p)[1])" : `PTX_${half}(c, p), PTX_${half}(c, p + ${half})`;
  return `#define PTX_${length}(c, p) ${items}`;
}
