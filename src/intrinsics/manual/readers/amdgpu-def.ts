import { InvalidInput } from "../../../core/errors.js";
import { lineAt } from "../../../core/text.js";
import type { Builtin, Builtins } from "./amdgpu-model.js";
import { decodeTypes } from "./clang-types.js";
import { licenceNotice } from "./licence-notice.js";

const ATTRIBUTES: Readonly<Record<string, string>> = {
  n: "NoThrow",
  c: "Const",
  U: "Pure",
  r: "NoReturn",
  t: "CustomTypeChecking",
  T: "IgnoreSignature",
  u: "UnevaluatedArguments",
  E: "Constexpr",
};

const SKIPPED = /\s+|#(?:\\\n|[^\n])*|\/\*[\s\S]*?\*\//y;
const COMMENT = /(?:\/\/[^\n]*\n?)+/y;
const MACRO =
  /(?:TARGET_)?BUILTIN\s*\(\s*(\w+)\s*,\s*"([^"\n]*)"\s*,\s*"([^"\n]*)"\s*(?:,\s*"([^"\n]*)"\s*)?\)(?:[ \t]*\/\/[^\n]*)?/y;

/** Reads `BuiltinsAMDGPU.def`. Its ruled comments are the categories. */
export function readBuiltinsDef(text: string, path: string): Builtins {
  const builtins: Builtin[] = [];
  const categories = new Map<string, string>();
  let category = "Builtins";
  let remark: string | undefined;
  let at = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  };

  while (at < text.length) {
    const start = at;
    const refuse = (message: string, help: string): InvalidInput =>
      new InvalidInput({ path, line: lineAt(text, start), message, help });
    if (take(SKIPPED)) {
      remark = undefined;
      continue;
    }
    const comment = take(COMMENT)?.[0];
    if (comment) {
      const lines = comment
        .trimEnd()
        .split("\n")
        .map((line) => line.replace(/^\/\/ ?/, ""));
      const [title = "", ...about] = lines.filter((line) => !line.startsWith("=="));
      if (!lines[0]?.startsWith("==")) remark = lines.join(" ");
      else if (title.trim() !== "" && !/licen[cs]e/i.test(comment)) {
        category = title.trim().replace(/\.$/, "");
        if (about.length > 0) categories.set(category, `${categories.get(category) ?? ""}\n\n${about.join("\n")}`);
      }
      continue;
    }
    const [, name, types = "", attributes = "", features = ""] = take(MACRO) ?? [];
    if (name === undefined) {
      throw refuse(
        "this is not a whole BUILTIN(…) or TARGET_BUILTIN(…)",
        "give Clang's BuiltinsAMDGPU.def or BuiltinsAMDGPU.td; if this is it, it may be truncated",
      );
    }
    const prototype = decodeTypes(types);
    if (typeof prototype === "string") {
      throw refuse(
        `cannot decode the type string of ${name}: ${prototype}`,
        "correct it; Clang's Builtins.def lists the codes",
      );
    }
    const names = (attributes.match(/[A-Za-z](?::\d+:|<[\d,-]*>)?/g) ?? []).map((code) => ({
      name: ATTRIBUTES[code] ?? code,
    }));
    builtins.push({ name, ...prototype, argNames: [], attributes: names, features, category, remark });
    remark = undefined;
  }
  return { builtins, categories, introduction: "", licence: licenceNotice(text) };
}
