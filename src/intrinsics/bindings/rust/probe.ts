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
  const { returned, outputs, inputs } = conventionOf(entry);
  const { params, partsOf } = callerOf(entry);
  const value = (arg: Operand): string => (arg.type.kind === "array" ? `[${partsOf(arg)}]` : `${partsOf(arg)}`);
  const generics = inputs.filter((input) => input.immediate).map(value);
  const args = inputs.filter((input) => !input.immediate).map(value);
  const call = `${CRATE_NAME}::${rustName(entry.family)}::${rustName(entry.id)}::<${generics}>(${args})`;
  const typed = params.map(({ name, type }) => `${name}: ${rustType(type)}`);
  const head = `#[unsafe(no_mangle)] pub unsafe extern "C" fn ${probeName(entry)}(${typed})`;
  if (outputs.length === 0) return `${head} -> ${returned ? rustType(returned.type) : "()"} { ${call} }\n`;
  const structure = `Results_${entry.id}`;
  const names = outputs.map((_, n) => `r${n}`);
  return `#[repr(C)] pub struct ${structure}(${outputs.map(({ type }) => rustType(type))});
${head} -> ${structure} { let (${names}) = ${call}; ${structure}(${names}) }\n`;
}
