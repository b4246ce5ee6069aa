import { readTomlAsset } from "../../core/asset.js";
import { byText, once } from "../../core/memo.js";
import { ADDRESS_SPACES, type Effect, type Space } from "./operation.js";

/** A group of opcodes in `assets/ptx/opcodes.toml`, which explains each key. */
interface OpcodeGroup {
  names: string[];
  effects: Effect[];
  with?: Record<string, Effect[]>;
  addresses?: Record<number, Space>;
  generic?: Space;
  takes?: "named" | "generic";
  gives?: "named" | "generic";
  first?: "writes" | "reads" | "updates";
  destinations?: number;
  stores?: boolean;
  handle?: string;
  carry?: boolean;
}

interface OpcodeTable {
  collective: string[];
  sets_carry: string;
  borrows: string[];
  changing: string[];
  opcodes: OpcodeGroup[];
}

/** What an instruction does, by its opcode and modifiers. */
export interface InstructionFacts {
  effects: readonly Effect[];
  /** The state space of an address in brackets, counted from 0. */
  bracketed(position: number): Space;
  /** The state spaces of an argument and of a result that are addresses, but stand in no brackets. */
  takes?: Space;
  gives?: Space;
  /** How many of its first operands it writes, apart from any that is an address. It only reads the rest. */
  destinations: number;
  /** It also reads those. */
  updates: boolean;
  /** It writes to the memory at its first address. */
  stores: boolean;
  /** The type of what stands in brackets, where that is no pointer. */
  handle?: string;
  readsCarry: boolean;
  setsCarry: boolean;
  /** To it, the carry flag is a borrow. */
  borrows: boolean;
}

const table = once(() => {
  const data = readTomlAsset<OpcodeTable>("ptx/opcodes.toml");
  const groups = new Map(data.opcodes.flatMap((group) => group.names.map((name) => [name, group] as const)));
  const mostWords = Math.max(...[...groups.keys()].map((name) => name.split(".").length));
  const collective = new RegExp(`\\.(?:${data.collective.join("|")})(?:\\.|$)`);
  return { changing: data.changing, setsCarry: data.sets_carry, borrows: data.borrows, collective, groups, mostWords };
});

/** Takes an opcode with its modifiers, and gives `null` for one that the table lacks. */
export function instructionFacts(instruction: string): InstructionFacts | null {
  const words = instruction.split(".");
  const group = groupOf(words);
  if (!group) return null;
  const effects = Object.entries(group.with ?? {}).find(([modifier]) => words.includes(modifier))?.[1] ?? group.effects;

  const named = (position: number): Space => {
    const spaces = words.flatMap((word) => spaceNamed(word) ?? []);
    const space = spaces[position] ?? spaces[0] ?? "generic";
    return space === group.generic ? "generic" : space;
  };
  return {
    effects: isCollective(instruction) ? [...effects, "convergent"] : effects,
    bracketed: (position) => group.addresses?.[position + 1] ?? named(position),
    takes: group.takes === "named" ? named(0) : group.takes,
    gives: group.gives === "named" ? named(0) : group.gives,
    destinations: group.first === "reads" ? 0 : (group.destinations ?? 1),
    updates: group.first === "updates",
    stores: group.stores === true && !(group.generic && named(0) === "generic"),
    handle: group.handle,
    readsCarry: group.carry ?? false,
    setsCarry: words.includes(table().setsCarry),
    borrows: table().borrows.includes(words[0] ?? ""),
  };
}

/** Whether a modifier says that threads execute the instruction together, whatever its opcode. */
export function isCollective(instruction: string): boolean {
  return table().collective.test(instruction);
}

/** Whether two reads of a special register, named without its `%`, can differ. */
export function isChangingRegister(name: string): boolean {
  return table().changing.includes(name);
}

/** Whether an opcode stands for several instructions, which its first modifier tells apart. */
export const isCompound = byText((opcode) => [...table().groups.keys()].some((name) => name.startsWith(`${opcode}.`)));

function groupOf(words: readonly string[]): OpcodeGroup | undefined {
  const { groups, mostWords } = table();
  for (let length = Math.min(words.length, mostWords); length > 0; length--) {
    const group = groups.get(words.slice(0, length).join("."));
    if (group) return group;
  }
  return undefined;
}

function spaceNamed(modifier: string): Space | undefined {
  const name = modifier.replace(/::(?:cta|entry|func)$/, "");
  return Object.hasOwn(ADDRESS_SPACES, name) ? (name as Space) : undefined;
}
