import type { CatalogHead, Definition, Family } from "../../catalog/model.js";
import { noticeText, underEachName } from "../../catalog/notice.js";
import { namedStructure } from "../../ptx/llvm-call.js";
import { publicArgs } from "../../ptx/operation.js";
import { TRIPLE } from "../../ptx/probe-ir.js";
import { perShape, stencil } from "../../ptx/shape.js";
import { assetText } from "../common/asset.js";
import { llvmComment } from "../common/comment.js";
import { externsOf, offered } from "../common/convention.js";
import type { Emitter } from "../emitter.js";
import { rangeCheck } from "./immediates.js";
import { llvmSignature, parameterList, returnType } from "./signature.js";
import { ATTRIBUTES, attributeGroup, wrapper } from "./wrapper.js";

/** Stated, because llvm-link warns when it joins modules whose layouts differ. */
export const MODULE_HEAD = `target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "${TRIPLE}"
`;

/** The module that belongs to no family. */
const PRELUDE = "ptx_prelude.ll";

export const llvmLibrary: Emitter = {
  name: "llvm",
  directory: "llvm",
  familyFiles: (family) => [{ path: modulePath(family), body: libraryModule(family) }],
  sharedFiles: () => [{ path: PRELUDE, body: assetText("prelude.ll", { HEAD: MODULE_HEAD }) }],
};

/** Every file of the library. */
export function modulePaths({ families }: CatalogHead): string[] {
  return [...families.map(modulePath), PRELUDE];
}

function modulePath({ name }: Pick<Family, "name">): string {
  return `${name}.ll`;
}

const wrapperOf = stencil(wrapper);
const checksOf = perShape((shape) => publicArgs(shape).flatMap((arg) => rangeCheck(arg)?.definition ?? []));

/** It declares no intrinsic: LLVM does that itself, and so refuses a name that it does not know. */
function libraryModule(family: Family<Definition>): string {
  const entries = offered(family, "llvm").flatMap(underEachName);
  const checks = new Set<string>();
  let text = `${llvmComment(family.title)}\n\n${MODULE_HEAD}`;
  const structures = new Set(entries.flatMap((entry) => namedStructure(entry)?.definition ?? []));
  if (structures.size > 0) text += `\n${[...structures].sort().join("")}`;
  for (const entry of entries) {
    if (entry.deprecation) text += `\n${llvmComment(`Deprecated. ${noticeText(entry.deprecation)}`)}`;
    text += `\n${wrapperOf(entry)}`;
    for (const name of externsOf(entry)) text += `\n${externDefinition(name, entry)}`;
    for (const check of checksOf(entry)) checks.add(check);
  }
  return [text, ...[...checks].sort(), ATTRIBUTES].join("\n");
}

function externDefinition(name: string, entry: Definition): string {
  const type = returnType(entry);
  const call = `call ${llvmSignature(entry)}`;
  const body = type === "void" ? `${call}\n  ret void` : `%1 = ${call}\n  ret ${type} %1`;
  return `define linkonce_odr ${type} @${name}(${parameterList(entry)}) ${attributeGroup(entry)} {\n  ${body}\n}\n`;
}
