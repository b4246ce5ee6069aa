import { mayBranch } from "../../ptx/assembly.js";
import { type Operand, type Operation, writtenOperands } from "../../ptx/operation.js";
import { perShape } from "../../ptx/shape.js";
import { accessesOf, type Step } from "../../ptx/steps.js";
import { slotsOf } from "../../ptx/template.js";
import type { Slip } from "../model.js";

/** A slot's name, such as `$a` or `$a.1`, or a scratch register's. */
type Register = string;

interface Flow extends Step {
  written: Register[];
  read: Register[];
}

const VECTOR_REGISTER = /\.reg\s*\.v\d/;

export const misuse = (message: string, help: string): Slip => ({ rule: "catalog/operand-misused", message, help });

/**
 * The first place where plain PTX reads or writes its operands otherwise than its signature says. ptxas sees only
 * registers, so it accepts all of these. Every instruction must be known.
 */
export function operandSlip(operation: Operation, steps: readonly Step[]): Slip | undefined {
  const sound = soundDirections(operation);
  const directions = steps
    .map((step) => `${step.facts?.destinations} ${step.facts?.updates} ${onlyComputes(step)}`)
    .join();
  const found = sound.has(directions) ? undefined : firstSlip(operation, steps);
  if (!found) sound.add(directions);
  return found;
}

/** Variants differ mostly in their opcodes, so those that read and write alike are checked once. */
const soundDirections = perShape(() => new Set<string>());

function firstSlip(operation: Operation, steps: readonly Step[]): Slip | undefined {
  const { args, results } = operation;
  const operands = new Map([...args, ...results].map((operand) => [`$${operand.name}`, operand]));
  const operandOf = (name: string): Operand | undefined => operands.get(name.split(".", 1)[0] ?? "");
  const registersOf = (names: readonly string[]): Register[] =>
    names.flatMap((name) => {
      const whole = operands.get(name);
      return whole ? slotsOf(whole).map((slot) => slot.name) : name;
    });
  const isScratch = scratchRegisters(operation);
  const startsEmpty = (register: Register): boolean => {
    const operand = operandOf(register);
    return operand ? results.includes(operand) : isScratch(register);
  };

  const flows = steps.map((step): Flow => {
    const { written, read } = accessesOf(step);
    return { ...step, written: registersOf(written), read: registersOf(read) };
  });
  // Where there are branches, any write may have come first.
  const writes = new Writes(mayBranch(operation) ? flows.flatMap(({ written }) => written) : []);
  const used = new Set<Register>();
  for (const { instruction, guard, terms, written, read } of flows) {
    const input = written.map(operandOf).find((operand) => operand && !operand.inout && !results.includes(operand));
    if (input) {
      return misuse(
        `${instruction} writes to \`${input.name}\`, which is an argument and not \`inout\``,
        `check the opcode and the order of its operands, or make \`${input.name}\` a result or \`inout\``,
      );
    }
    const empty = read.find((register) => startsEmpty(register) && !writes.has(register, guard));
    if (empty) {
      return misuse(
        `${instruction} reads ${empty}, which nothing has written yet`,
        "check the order of its operands; one that is both read and written is an `inout` argument",
      );
    }
    // A scalar may fill several lanes of a vector, as in a broadcast.
    const vectors = terms.filter(({ kind, names }) => kind !== "value" && names.length > 1);
    const elements = vectors.map(({ names }) => registersOf(names).filter((register) => register.includes(".")));
    const twice = [written, ...elements].map(repeated).find(Boolean);
    if (twice) return misuse(`${instruction} has ${twice} twice in one operand`, "name each element once");
    for (const register of read) used.add(register);
    for (const register of written) writes.add(register, guard);
  }

  for (const operand of writtenOperands(operation)) {
    const isSet = (name: Register): boolean => (operand.inout ? writes.mayHave(name) : writes.has(name, ""));
    const unset = slotsOf(operand).find(({ name }) => !isSet(name))?.name;
    if (unset && writes.mayHave(unset)) {
      return misuse(
        `${unset} is written only under a predicate, so it may be undefined`,
        `give it a value first, or make \`${operand.name}\` an \`inout\` argument`,
      );
    }
    if (unset) return misuse(`no instruction writes ${unset}`, "put it where an instruction has its destination");
  }
  const inputs = args.filter(({ inout, fixed }) => !inout && fixed === undefined);
  const unread = inputs.flatMap(slotsOf).find(({ name }) => !used.has(name))?.name;
  if (unread) return misuse(`no instruction reads ${unread}`, "write it where it belongs, or take it out of `args`");

  return lostValueSlip(operation, flows, isScratch);
}

/** The first value that is overwritten, or left in a scratch register, before anything has read it. */
function lostValueSlip(
  operation: Operation,
  flows: readonly Flow[],
  isScratch: (name: string) => boolean,
): Slip | undefined {
  // After a branch any read may come next, and a write to `v.x` leaves the rest of the vector register `v`.
  const isOrdered = !mayBranch(operation) && !VECTOR_REGISTER.test(operation.asm ?? operation.ptx.join(";"));
  // An accumulator has up to 128 registers, each of which is looked for.
  const accesses = flows.map(({ guard, read, written }) => ({ guard, read: new Set(read), written: new Set(written) }));
  const isUsed = (register: Register, from: number): boolean => {
    for (const { guard, read, written } of isOrdered ? accesses.slice(from) : accesses) {
      if (read.has(register)) return true;
      if (isOrdered && !guard && written.has(register)) return false;
    }
    return !isScratch(register);
  };

  const updated = operation.args.filter(({ inout }) => inout).flatMap(slotsOf);
  const lost = updated.find(({ name }) => !isUsed(name, 0))?.name;
  if (lost) {
    return misuse(
      `${lost} is \`inout\`, but is overwritten before anything reads it`,
      "read it where it belongs, or make it a result",
    );
  }
  const idle = flows.find(
    (flow, at) => onlyComputes(flow) && flow.written.length > 0 && !flow.written.some((name) => isUsed(name, at + 1)),
  );
  if (!idle) return undefined;
  return misuse(
    `${idle.instruction} writes ${idle.written[0]}, and nothing uses that value`,
    "check the operands and the predicates of the instructions after it, or take it out",
  );
}

/** Whether an instruction does nothing but write its registers. */
function onlyComputes({ facts }: Step): boolean {
  return facts !== null && !facts.setsCarry && facts.effects.every((effect) => effect === "reads");
}

/** The registers that have been written, each with the predicates under which it was. */
class Writes {
  private readonly guards = new Map<Register, string[]>();

  constructor(registers: readonly Register[]) {
    for (const register of registers) this.add(register, "");
  }

  add(register: Register, guard: string): void {
    this.guards.set(register, [...(this.guards.get(register) ?? []), guard]);
  }

  mayHave(register: Register): boolean {
    return this.guards.has(register);
  }

  /** Whether it has a value wherever `guard` holds. Writes under both `p` and `!p` are as good as one with no guard. */
  has(register: Register, guard: string): boolean {
    const guards = this.guards.get(register) ?? [];
    return guards.some((under) => under === "" || under === guard || guards.includes(`!${under}`));
  }
}

function repeated(registers: readonly Register[]): Register | undefined {
  const seen = new Set<Register>();
  return registers.find((register) => seen.size === seen.add(register).size);
}

/** Whether the assembly declares a register. `.reg .b32 lo, t<2>` declares `lo`, `t0` and `t1`. */
function scratchRegisters({ asm, ptx }: Operation): (name: string) => boolean {
  const lists = [...(asm ?? ptx.join(";")).matchAll(/\.reg(?:\s*\.\w+)+([^;]*)/g)];
  const declared = lists.flatMap(([, list = ""]) => list.match(/%?[A-Za-z_]\w*<?/g) ?? []);
  return (name) => declared.includes(name) || declared.includes(name.replace(/\d+$/, "<"));
}
