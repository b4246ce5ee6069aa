import { type Operand, pointerType } from "../../ptx/operation.js";
import type { Body } from "./body.js";

/**
 * A caller's generic pointer as the address that the call takes. A cluster's shared memory lies in the same window as
 * the block's own, and only the conversion to the latter cancels out against that of a shared variable.
 */
export function toAddress(body: Body, pointer: string, { space, llvmTypes: [type = ""] }: Operand): string {
  const converted = pointerType(space === "shared::cluster" ? "shared" : space);
  return body.retype(body.convert(pointer, "ptr", converted), converted, type);
}

/** An address that the call gives, as a generic pointer. */
export function toPointer(body: Body, address: string, { space, llvmTypes: [type = ""] }: Operand): string {
  if (space !== "shared::cluster") return body.convert(address, type, "ptr");
  // A cast from `shared` would turn a store through the pointer into st.shared, which cannot reach another block.
  const bits = body.convert(address, type, "i64");
  const pointer = body.value(
    `call ptr asm "cvta.shared::cluster.u64 $0, $1;", "=l,l"(i64 ${bits}) willreturn memory(none)`,
  );
  // This lets the way there and back cancel out all the same.
  const back = body.convert(body.convert(pointer, "ptr", pointerType("shared")), pointerType("shared"), "i64");
  body.run(`call void @llvm.assume(i1 ${body.value(`icmp eq i64 ${back}, ${bits}`)})`);
  return pointer;
}
