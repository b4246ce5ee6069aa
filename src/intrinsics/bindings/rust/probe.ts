import type { Definition } from "../../catalog/model.js";
import { type Operand, rustType } from "../../ptx/operation.js";
import { probeName } from "../../ptx/probe-ir.js";
import { callerOf } from "../common/caller.js";
import { conventionOf } from "../common/convention.js";
import { CRATE_NAME } from "./crate.js";
import { rustName } from "./signature.js";

/** A crate that calls the generated one once for each entry. */
export function rustProbes(entries: readonly Definition[]): string {
  return ["#![no_std]\n#![allow(warnings)]\n", ...entries.map(probe)].join("\n");
}

function probe(entry: Definition): string {
  const { returned, inputs } = conventionOf(entry);
  const { params, fields, partsOf } = callerOf(entry);
  const value = (arg: Operand): string => (arg.type.kind === "array" ? `[${partsOf(arg)}]` : `${partsOf(arg)}`);
  const field = (operand: Operand): string => `r${fields.indexOf(operand)}`;
  const generics = inputs.filter((input) => input.immediate).map(value);
  const args = inputs.filter((input) => !input.immediate).map((arg) => (arg.inout ? `&mut ${field(arg)}` : value(arg)));
  const call = `${CRATE_NAME}::${rustName(entry.family)}::${rustName(entry.id)}::<${generics}>(${args})`;
  const typed = params.map(({ name, type }) => `${name}: ${rustType(type)}`);
  const head = `#[unsafe(no_mangle)] pub unsafe extern "C" fn ${probeName(entry)}(${typed})`;
  if (fields.length === 0) return `${head} -> ${returned ? rustType(returned.type) : "()"} { ${call} }\n`;
  const structure = `Results_${entry.id}`;
  const setUp = inputs.filter((input) => input.inout).map((input) => `let mut ${field(input)} = ${value(input)}; `);
  return `#[repr(C)] pub struct ${structure}(${fields.map(({ type }) => rustType(type))});
${head} -> ${structure} { ${setUp.join("")}let (${entry.results.map(field)}) = ${call}; ${structure}(${fields.map(field)}) }\n`;
}
