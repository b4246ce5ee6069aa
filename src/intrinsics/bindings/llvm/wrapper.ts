import { isSeenFromOutside } from "../../ptx/assembly.js";
import { type ArgumentValue, llvmAssemblyCall, llvmCall, llvmResultType, namedStructure } from "../../ptx/llvm-call.js";
import { bitsOf, type Operand, type Operation, writtenOperands } from "../../ptx/operation.js";
import { fixedValue } from "../../ptx/shape.js";
import { conventionOf } from "../common/convention.js";
import { narrowBounds } from "../common/limits.js";
import { toAddress, toPointer } from "./addresses.js";
import { Body } from "./body.js";
import { rangeCheck } from "./immediates.js";
import { inRegisters, llvmSignature, passedType } from "./signature.js";

/** The attribute groups that wrappers name. */
export const ATTRIBUTES = `attributes #0 = { alwaysinline nounwind }
attributes #1 = { alwaysinline convergent nounwind }
`;

const COMPILER_FENCE = `call void asm sideeffect "", "~{memory}"()`;

export function attributeGroup({ effects }: Operation): string {
  return effects.includes("convergent") ? "#1" : "#0";
}

/** The definition of `ptx_ID`. */
export function wrapper(entry: Operation): string {
  const assembled = needsAssembly(entry);
  const operation = assembled ? inRegisters(entry) : entry;
  const { returned, inputs } = conventionOf(operation);
  const body = new Body();
  const values = new Map(inputs.map((input) => [input, receive(body, operation, input)]));
  const value = (arg: Operand, part: number): string => values.get(arg)?.[part] ?? "";
  const call = assembled ? llvmAssemblyCall(operation, value) : intrinsicCall(operation, value);
  // LLVM drops a range that stands on an intrinsic's declaration, and keeps one on the call.
  const range = returned && llvmResultType(operation) === passedType(returned) ? rangeAttribute(returned) : "";
  const instruction = `call ${range}${call}${callAttributes(operation, assembled)}`;

  const fenced = !assembled && (ordersMemory(operation) || isSeenFromOutside(operation));
  if (fenced) body.run(COMPILER_FENCE);
  const given = writtenOperands(operation).length > 0 ? body.value(instruction) : undefined;
  if (given === undefined) body.run(instruction);
  if (fenced) body.run(COMPILER_FENCE);

  const result = given && deliver(body, operation, given);
  if (returned) body.run(`ret ${passedType(returned)} ${result}`);
  else body.run(operation.effects.includes("noreturn") ? "unreachable" : "ret void");
  return `define linkonce_odr ${llvmSignature(entry)} ${attributeGroup(entry)} {\n${body.text}}\n`;
}

function needsAssembly({ llvm, args, results, effects }: Operation): boolean {
  // A parameter cannot be passed on as an `immarg`, but it can be an "n" operand.
  const hasImmediate = args.some((arg) => arg.immediate && arg.fixed === undefined);
  // LLVM takes some registers for constant that can change, and would merge two reads.
  const changes = results.length > 0 && effects.length === 1 && effects[0] === "volatile";
  return !llvm || hasImmediate || changes;
}

/** LLVM says of some fences and waits that they touch their arguments at most, and moves other accesses across it. */
function ordersMemory({ effects }: Operation): boolean {
  return effects.includes("reads") && (effects.includes("writes") || effects.includes("volatile"));
}

function intrinsicCall(operation: Operation, value: ArgumentValue): string {
  const args = operation.args.map((arg) => (arg.fixed === undefined ? arg : { ...arg, fixed: undefined }));
  return llvmCall({ ...operation, args }, (arg, part) =>
    operation.args.includes(arg) ? value(arg, part) : fixedValue(operation, args.indexOf(arg)),
  );
}

/** The values that a parameter gives to the call, one for each of its LLVM types. */
function receive(body: Body, operation: Operation, input: Operand): string[] {
  const { name, type, llvmTypes } = input;
  const [first = ""] = llvmTypes;
  const check = rangeCheck(input);
  if (check) body.run(`call void ${check.name}(${passedType(input)} %${name})`);
  if (type.kind === "pointer") return [toAddress(body, `%${name}`, input)];
  if (type.kind !== "array" && !input.inout) return [body.convert(`%${name}`, passedType(input), first)];
  const named = input.inout && namedStructure(operation)?.name;
  const whole = llvmTypes.length === 1 ? first : named || `[${llvmTypes.length} x ${first}]`;
  const loaded = body.value(`load ${whole}, ptr %${name}, align ${alignment(input)}`);
  return whole === first ? [loaded] : llvmTypes.map((_, n) => body.value(`extractvalue ${whole} ${loaded}, ${n}`));
}

/** Hands what the call gave to the caller: through the parameters, but for the value to return, which this gives. */
function deliver(body: Body, operation: Operation, value: string): string | undefined {
  const { returned } = conventionOf(operation);
  const whole = llvmResultType(operation);
  const written = writtenOperands(operation);
  const [only, ...others] = written;
  if (only && others.length === 0) {
    if (returned) return asReturned(body, value, returned);
    // A value has the bits of its caller's type, so it needs no cast.
    body.run(`store ${whole} ${value}, ptr %${only.name}, align ${alignment(only)}`);
    return undefined;
  }
  let field = 0;
  let result: string | undefined;
  for (const operand of written) {
    for (const index of operand.llvmTypes.keys()) {
      const part = body.value(`extractvalue ${whole} ${value}, ${field++}`);
      assumeRange(body, part, operand);
      if (operand === returned) result = asReturned(body, part, operand);
      else store(body, part, operand, index);
    }
  }
  return result;
}

function asReturned(body: Body, value: string, result: Operand): string {
  if (result.type.kind === "pointer") return toPointer(body, value, result);
  return body.convert(value, result.llvmTypes[0] ?? "", passedType(result));
}

function assumeRange(body: Body, value: string, result: Operand): void {
  const [type] = result.llvmTypes;
  const range = result.type.kind === "scalar" && type === passedType(result) ? narrowBounds(result) : undefined;
  if (!range) return;
  const offset = body.value(`sub ${type} ${value}, ${range.first}`);
  body.run(`call void @llvm.assume(i1 ${body.value(`icmp ule ${type} ${offset}, ${range.last - range.first}`)})`);
}

/** Writes one of an operand's values through its parameter. */
function store(body: Body, value: string, operand: Operand, index: number): void {
  const { name, type, llvmTypes } = operand;
  let stored = `${llvmTypes[index]} ${value}`;
  if (type.kind === "pointer") stored = `ptr ${toPointer(body, value, operand)}`;
  else if (type.scalar === "bool") stored = `i8 ${body.value(`zext i1 ${value} to i8`)}`;
  const place = index === 0 ? `%${name}` : body.value(`getelementptr ${llvmTypes[index]}, ptr %${name}, i32 ${index}`);
  body.run(`store ${stored}, ptr ${place}, align ${alignment(operand)}`);
}

function alignment({ type }: Operand): number {
  return type.kind === "pointer" ? 8 : Math.ceil(bitsOf(type.scalar) / 8);
}

function rangeAttribute(result: Operand): string {
  const bounds = narrowBounds(result);
  if (!bounds) return "";
  const bits = bitsOf(result.type.scalar);
  return `range(i${bits} ${BigInt.asIntN(bits, bounds.first)}, ${BigInt.asIntN(bits, bounds.last + 1n)}) `;
}

// An intrinsic brings its own attributes, save that LLVM does not mark every collective one convergent.
function callAttributes({ effects }: Operation, assembled: boolean): string {
  const pure = assembled && effects.every((effect) => effect === "convergent");
  return `${effects.includes("convergent") ? " convergent" : ""}${pure ? " willreturn memory(none)" : ""}`;
}
