import { readToml } from "../../core/document.js";
import { rawText } from "../../core/text.js";
import { formatOperand } from "../catalog/shard/operand-spec.js";
import { claimLines, writeClaim } from "../ptx/claim.js";
import type { Operation } from "../ptx/operation.js";
import { tomlStrings } from "./findings.js";

/** A form with all that is known of an operation, and a blank for each thing that only a person can say. */
export function formLines(operation: Operation): string[] {
  const { id, llvm, args, results, ptx, effects, targetOption } = operation;
  const overload = llvm?.name.slice(llvm.symbol.length + 1).replaceAll(".", " ");
  const fields = {
    id,
    llvm: llvm?.symbol,
    overload,
    args: args.map(formatOperand).join(", "),
    result: results.map(formatOperand).join(", "),
    target_option: targetOption,
    effects: effects.join(" ") || "pure",
  };
  const described = [...args, ...results].filter(({ fixed }) => fixed === undefined);
  return [
    ...Object.entries(fields).flatMap(([key, value]) => (value ? [`${key} = ${JSON.stringify(value)}`] : [])),
    `ptx = ${tomlStrings(ptx)}`,
    ...claimLines(writeClaim(operation)),
    'summary = "" # one sentence on what it does',
    'safety = "" # "safe", or what a caller must ensure',
    ...(described.length > 0
      ? [`operands = { ${described.map(({ name }) => `${name} = ""`).join(", ")} } # what each one is`]
      : []),
  ];
}

/** The shard with the form at its end. Its own bytes and line ends stay, and its defaults do not reach the new form. */
export function appendForm(
  bytes: Uint8Array | undefined,
  path: string,
  lines: readonly string[],
): { text: string; start: number } {
  const old = bytes ? rawText(bytes) : "";
  const blanks = bytes ? blankedDefaults(readToml(bytes, path).data, lines) : [];
  const end = old.includes("\r\n") ? "\r\n" : "\n";
  const before = old === "" ? "" : old + (old.endsWith("\n") ? end : end + end);
  const text = before + ["[[form]]", ...lines, ...blanks, ""].join(end);
  // This throws if the shard lists its forms in a way that `[[form]]` cannot follow.
  readToml(Buffer.from(text), path);
  return { text, start: before.length };
}

/** A line that clears each of the shard's defaults which the form does not set. */
function blankedDefaults(shard: unknown, lines: readonly string[]): string[] {
  const { defaults = {} } = shard as { defaults?: object };
  const isSet = (key: string): boolean => lines.some((line) => line.startsWith(`${key} =`));
  return Object.entries(defaults)
    .filter(([key, value]) => (typeof value === "string" || Array.isArray(value)) && !isSet(key))
    .map(([key]) => `${key} = ""`);
}
