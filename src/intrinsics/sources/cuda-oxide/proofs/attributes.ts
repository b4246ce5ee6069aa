// LLVM gives an intrinsic's declaration its attributes as it reads the IR. They must be those that were imported.
import { dirname } from "node:path";
import type { Problem } from "../../../../core/finding.js";
import { describeEnd, runProcess } from "../../../../core/process.js";
import { joinIrFiles } from "../../../ptx/ir-file.js";
import { type Attempt, Batches, timeLimitMs } from "../../../toolchain/batch.js";
import { findTool, type Tool } from "../../../toolchain/find.js";
import type { Pins } from "../../../toolchain/pins.js";
import type { Prover } from "../../../toolchain/prover.js";
import type { Declaration, Probe } from "./probes.js";

export interface Comparison {
  /** The probes whose declarations were read back. */
  compared: ReadonlySet<Probe>;
  problems: Problem[];
  notes: string[];
}

/** Another release of LLVM may well give other attributes, so only the pinned one is asked. */
export async function compareAttributes({ llc }: Prover, probes: readonly Probe[], pins: Pins): Promise<Comparison> {
  const typed = probes.filter(({ declaration }) => declaration);
  const nothing = { compared: new Set<Probe>(), problems: [], notes: [] };
  if (typed.length === 0 || !llc.tool.pinned) return nothing;
  const opt = await findTool("opt", { pins, folders: [dirname(llc.tool.path)] });
  if (!opt?.pinned) return { ...nothing, notes: [`no attributes were compared: opt ${pins.llvm} was not found`] };

  const batches = new Batches<Probe, string>();
  const problems = await Promise.all(
    typed.map(async (probe): Promise<Problem[]> => {
      const declaration = probe.declaration as Declaration;
      const { value: line, failure } = await batches.ask("", probe, (batch) => readBack(opt, batch));
      const lacking = line ? lackingAttributes(line, declaration) : [];
      if (line && lacking.length === 0) return [];
      const cause = line
        ? `lacks ${lacking.join(", ")}`
        : failure
          ? `cannot be read: opt ${failure.event}`
          : "is not in its probe";
      return [
        {
          ...probe.place(),
          rule: "probe/mismatch",
          message: `${probe.id}: the declaration of ${declaration.symbol} ${cause}`,
          excerpt: line ? [line] : failure?.words,
          help: `correct the entry's LLVM symbol, or extract the imported facts again from LLVM ${pins.llvm}`,
        },
      ];
    }),
  );
  return { compared: new Set(typed), problems: problems.flat(), notes: [] };
}

/** Each probe's declaration, with its group of attributes written out; empty if it has none. */
async function readBack(opt: Tool, probes: Probe[]): Promise<Attempt<string>> {
  const input = joinIrFiles(probes.map(({ ir }) => ir));
  const ran = await runProcess(opt.path, ["-S"], { input, timeoutMs: timeLimitMs(probes.length, undefined) });
  if (ran.status !== 0) {
    const words = ran.stderr.split("\n").slice(0, 3);
    return { failure: { tool: "opt", kind: "refused", event: describeEnd(ran), words }, blamed: new Map() };
  }
  const groups = new Map([...ran.stdout.matchAll(/^attributes (#\d+) = \{ (.*) \}$/gm)].map(([, n, all]) => [n, all]));
  const lines = new Map([...ran.stdout.matchAll(/^declare .*?@([\w.]+)\(.*/gm)].map(([line, name]) => [name, line]));
  const lineOf = ({ declaration }: Probe): string => lines.get(declaration?.symbol) ?? "";
  return { values: probes.map((probe) => lineOf(probe).replace(/#\d+$/, (n) => groups.get(n) ?? "")) };
}

const ATTRIBUTES = new Map([
  ["IntrConvergent", "convergent"],
  ["IntrNoCallback", "nocallback"],
  ["IntrNoFree", "nofree"],
  ["IntrNoReturn", "noreturn"],
  ["IntrSpeculatable", "speculatable"],
  ["IntrWillReturn", "willreturn"],
  ["ImmArg", "immarg"],
  ["NoAlias", "noalias"],
  ["NoCapture", "captures(none)"],
  ["NoUndef", "noundef"],
  ["ReadOnly", "readonly"],
  ["WriteOnly", "writeonly"],
]);

const LOCATIONS = new Map([
  ["IntrArgMemOnly", ["argmem"]],
  ["IntrInaccessibleMemOnly", ["inaccessiblemem"]],
  ["IntrInaccessibleMemOrArgMemOnly", ["argmem", "inaccessiblemem"]],
]);

/** For `declare i32 @f(i32) nounwind` and the property `ImmArg<arg0>`, it gives `immarg on arg0`. */
export function lackingAttributes(line: string, { symbol, properties }: Declaration): string[] {
  const [result = "", rest = ""] = line.split(`@${symbol}(`);
  // Attributes have brackets of their own, one deep, as in `range(i32 0, 4)`.
  const [, list = "", own = ""] = /^((?:[^()]|\([^()]*\))*)\)(.*)/.exec(rest) ?? [];
  const args = list.match(/(?:[^(),]|\([^()]*\))+/g) ?? [];
  const textAt = (place?: string): string =>
    place === undefined ? own : place === "ret" ? result : (args[Number(place.replace("arg", ""))] ?? "");

  const wanted = properties.map((property): [attribute?: string, place?: string] => {
    const [name = "", place, ...bounds] = property.split(/[<,>]/).filter(Boolean);
    return [name === "Range" ? rangeAttribute(textAt(place), bounds) : ATTRIBUTES.get(name), place];
  });
  wanted.push([memoryAttribute(properties)]);
  return wanted
    .filter(([attribute, place]) => attribute && !` ${textAt(place)} `.includes(` ${attribute} `))
    .map(([attribute, place]) => `${attribute}${place ? ` on ${place}` : ""}`);
}

/** LLVM prints a bound as a signed number of the value's width. */
function rangeAttribute(value: string, bounds: readonly string[]): string {
  const width = Number(/\bi(\d+)\b/.exec(value)?.[1] ?? 32);
  const signed = bounds.map((bound) => (/^-?\d+$/.test(bound) ? BigInt.asIntN(width, BigInt(bound)) : bound));
  return `range(i${width} ${signed.join(", ")})`;
}

/** Nothing where any memory may be read and written, which is the default. */
function memoryAttribute(properties: readonly string[]): string | undefined {
  const has = (name: string): boolean => properties.includes(name);
  if (has("IntrNoMem")) return has("IntrHasSideEffects") ? undefined : "memory(none)";
  const access = has("IntrReadMem") ? "read" : has("IntrWriteMem") ? "write" : "readwrite";
  const locations = properties.flatMap((name) => LOCATIONS.get(name) ?? []);
  if (locations.length > 0) return `memory(${locations.map((location) => `${location}: ${access}`).join(", ")})`;
  return access === "readwrite" ? undefined : `memory(${access})`;
}
