import { llvmString } from "../../ptx/llvm-call.js";
import type { Operand } from "../../ptx/operation.js";
import { describeAllowed, narrowBounds } from "../common/limits.js";
import { passedType } from "./signature.js";

/** A function that stops llc unless its argument is a constant that the operand allows. */
export interface RangeCheck {
  name: string;
  definition: string;
}

/**
 * Once it is inlined with a constant, either nothing is left, or a call that is marked `dontcall-error`. Its name
 * follows from its body, so families that define the same check can be linked together.
 */
export function rangeCheck(operand: Operand): RangeCheck | undefined {
  const bounds = narrowBounds(operand);
  if (!operand.immediate || !(bounds ?? operand.values)) return undefined;
  const type = passedType(operand);
  const allowed = describeAllowed(operand);
  const name = `@ptx.require.${operand.name}.${type}.${allowed.replace(/,? /g, ".")}`;
  const branch =
    operand.values || !bounds
      ? `switch ${type} %n, label %bad [${operand.values?.map((value) => `${type} ${value}, label %good`).join(" ")}]`
      : `%offset = sub ${type} %n, ${bounds.first}
  %within = icmp ule ${type} %offset, ${bounds.last - bounds.first}
  br i1 %within, label %good, label %bad`;
  const definition = `declare void ${name}.failed() "dontcall-error"=${llvmString(`${operand.name} must be ${allowed}`)}
define linkonce_odr void ${name}(${type} %n) #0 {
  ${branch}
bad:
  call void ${name}.failed()
  ret void
good:
  ret void
}
`;
  return { name, definition };
}
