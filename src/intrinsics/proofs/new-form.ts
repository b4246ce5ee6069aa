import { readToml } from "../../core/document.js";
import { CannotCheck } from "../../core/errors.js";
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
  const old = Buffer.from(bytes ?? []).toString("utf8");
  const shard = bytes && (readToml(bytes, path).data as { defaults?: object; form?: unknown });
  const inherited = Object.entries(shard?.defaults ?? {})
    .filter(
      ([key, value]) =>
        (typeof value === "string" || Array.isArray(value)) && !lines.some((line) => line.startsWith(`${key} =`)),
    )
    .map(([key]) => `${key} = ""`);
  const llvm = lines.find((line) => line.startsWith("llvm ="));
  if (old.includes(lines.slice(0, 2).join("\n")) || old.includes(lines.slice(0, 2).join("\r\n"))) {
    throw new CannotCheck({
      path,
      message: `this shard has a form with ${llvm} already`,
      help: "fill that one in, then run: intrinsic-ledger sync",
    });
  }
  const end = old.includes("\r\n") ? "\r\n" : "\n";
  const before = old === "" ? "" : old + (old.endsWith("\n") ? end : end + end);
  const text = before + ["[[form]]", ...lines, ...inherited, ""].join(end);
  readToml(Buffer.from(text), path);
  return { text, start: before.length };
}
