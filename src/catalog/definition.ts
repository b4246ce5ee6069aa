import { didYouMean } from "../core/near.js";
import type { Operand, Operation } from "../ptx/operation.js";
import { readEffects } from "./effects.js";
import type { Imported, ImportedRecord } from "./imported.js";
import { instantiate } from "./llvm-types.js";
import { atKey, Mistake } from "./mistake.js";
import type { Definition } from "./model.js";
import { parseOperands } from "./operand-spec.js";
import { bindPlain, bindToLlvm } from "./operands.js";
import { prose } from "./prose.js";
import type { Fields } from "./shard-schema.js";
import { readClaim } from "./support.js";
import { renderer } from "./template.js";
import type { Variant } from "./variants.js";

type TextKey = Exclude<keyof Fields, "operands" | "vars" | "omit">;

const IDENTIFIER = /^[A-Za-z_]\w*$/;

/** The entry that one variant of a form defines. Throws a `Mistake` that names the field at fault. */
export function define(
  { bindings, fields }: Variant,
  imported: Imported,
  family: string,
  source: Definition["source"],
): Definition {
  const render = renderer(bindings, fields.vars);
  const text = (key: TextKey, separator = " "): string => {
    const value = fields[key];
    return value === undefined
      ? ""
      : atKey(key, () => render(typeof value === "string" ? value : value.join(separator)).trim());
  };
  const required = (key: TextKey, what: string, separator?: string): string => {
    const value = text(key, separator);
    if (value === "") throw new Mistake(`\`${key}\` is ${key in fields ? "blank" : "missing"}`, `write ${what}`, [key]);
    return value;
  };
  const shaped = (key: TextKey, value: string, pattern: RegExp, example: string): string => {
    if (pattern.test(value)) return value;
    throw new Mistake(`"${value}" is not valid as \`${key}\``, `write it as in ${example}`, [key]);
  };
  const symbols = (key: TextKey): string[] =>
    text(key)
      .split(/[\s,]+/)
      .filter(Boolean)
      .map((name) => shaped(key, name, IDENTIFIER, "__my_name"));

  const name = required("id", "the entry's name").toLowerCase().replace(/\.|::/g, "_");
  const id = shaped("id", name, /^[a-z][a-z0-9]*(_[a-z0-9]+)*$/, "add_rn_f32");
  const record = findRecord(text("llvm"), imported);
  const instance = record && atKey("overload", () => instantiate(record, text("overload")));

  const operands = (key: "args" | "result"): Operand[] =>
    atKey(key, () => {
      const specs = parseOperands(text(key, ","));
      const bound = instance
        ? bindToLlvm(specs, key === "args" ? instance.params : instance.results)
        : bindPlain(specs);
      return bound.map((operand) => {
        const template =
          fields.operands && Object.hasOwn(fields.operands, operand.name) ? fields.operands[operand.name] : "";
        const description = prose(atKey("operands", () => render(template ?? "")));
        if (description !== "" || operand.fixed !== undefined) return Object.assign(operand, { description });
        throw new Mistake(`the operand \`${operand.name}\` has no description`, `say what it is under \`operands\``, [
          "operands",
        ]);
      });
    });

  const ptx = required("ptx", "the instruction that must come out", ";").split(";").map(prose).filter(Boolean);
  const instruction = shaped("ptx", ptx[0]?.split(" ", 1)[0] ?? "", /^[a-z][\w.:]*$/, "add.s32 $d, $a, $b");
  const safety = prose(required("safety", '"safe", or what a caller must ensure'));
  const definition: Definition = {
    id,
    key: shaped("key", text("key") || `ptx.${id}`, /^[a-z0-9_]+(\.[a-z0-9_]+)+$/, "integer.add.s32"),
    family,
    operation: prose(text("operation")) || id,
    llvm: instance?.llvm ?? null,
    args: operands("args"),
    results: operands("result"),
    ptx,
    instruction,
    effects: atKey("effects", () => readEffects(text("effects"), record, instruction)),
    ...readClaim(required("targets", "the targets, such as sm_80+"), text("minimum_ptx"), text("maximum_ptx")),
    summary: prose(required("summary", "one sentence on what the entry does")),
    description: prose(text("description")),
    safety: safety === "safe" ? null : safety,
    isa: prose(text("isa")),
    aliases: symbols("aliases"),
    externs: symbols("externs"),
    omit: Object.fromEntries(
      Object.entries(fields.omit ?? {})
        .sort()
        .map(([route, why]) => [route, prose(atKey("omit", () => render(why)))])
        .filter(([, why]) => why),
    ),
    source,
  };
  if (record?.builtin) definition.builtin = record.builtin;
  if (text("asm")) definition.asm = text("asm");
  if (text("target_option"))
    definition.targetOption = shaped("target_option", text("target_option"), IDENTIFIER, "texmode_independent");
  checkOperandUse(definition);
  checkSafety(definition);
  return definition;
}

function findRecord(symbol: string, { records, llvmVersion }: Imported): ImportedRecord | undefined {
  const record = records.get(symbol);
  if (record || symbol === "") return record;
  const help = didYouMean(symbol, records.keys(), "check the name, which has no overload suffix");
  throw new Mistake(`LLVM ${llvmVersion} has no intrinsic ${symbol}`, help, ["llvm"]);
}

/** An operand that the expected PTX does not mention would go unproven. */
function checkOperandUse({ args, results, ptx, asm = "" }: Operation): void {
  const operands = new Map<string, Operand>();
  for (const operand of args.concat(results)) {
    if (operands.has(operand.name))
      throw new Mistake(`two operands are named \`${operand.name}\``, "rename one", ["args"]);
    operands.set(operand.name, operand);
  }
  const constant = results.find((result) => result.immediate || result.fixed !== undefined);
  if (constant)
    throw new Mistake(`the result \`${constant.name}\` cannot be constant`, "remove `const` or `=` from it", [
      "result",
    ]);

  const used = new Set<string>();
  for (const [whole, name = "", element] of `${ptx.join(";")};${asm}`.matchAll(/\$(\w*)(?:\.(\d+))?/g)) {
    const type = operands.get(name)?.type;
    if (!type || (element && !(type.kind === "array" && Number(element) < type.length))) {
      throw new Mistake(`${whole} names no operand`, `the operands are: ${[...operands.keys()].join(", ") || "none"}`, [
        "ptx",
      ]);
    }
    used.add(name);
  }
  for (const { name, fixed } of operands.values()) {
    if (fixed === undefined && !used.has(name))
      throw new Mistake(`\`ptx\` does not use the operand \`${name}\``, `write $${name} where it stands`, ["ptx"]);
  }
}

function checkSafety({ args, results, effects, safety }: Definition): void {
  const touchesMemory = effects.includes("reads") || effects.includes("writes");
  if (safety === null && touchesMemory && args.some(({ type }) => type.kind === "pointer")) {
    throw new Mistake(
      "an entry that reads or writes through a pointer cannot be safe",
      "say what the pointer must point to",
      ["safety"],
    );
  }
  if (results.length === 0 && effects.length === 0) {
    throw new Mistake(
      "an entry with no result and no effect would be removed by any compiler",
      'state its effects, such as "volatile"',
      ["effects"],
    );
  }
}
