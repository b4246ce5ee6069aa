// What a file's path and text say of it, before any reader has run.
import { formatOfExtension } from "../readers/extensions.js";

export interface Signs {
  /** About how many lines could be rows. */
  lines: number;
  /** Its format exists to give out IDs. */
  isSchema: boolean;
  isPublic: boolean;
  /** It is compiled and not included, or is named as a file of settings or of internals is. */
  isPrivate: boolean;
  hasTellingName: boolean;
  /** The words by which a comment promises that IDs stay. */
  promise?: string;
}

const PUBLIC = /(^|\/)(include|inc|public|u?api|abi|protos?|schemas?|specs?|registry|idl)\//i;
const INTERNAL = /(^|[/_.-])(internal|private|priv|impl|detail)s?([/_.-]|$)|(conf|config|settings)\.\w+$/i;
const TELLING =
  /(^|[^a-z])(ids?|op_?codes?|ops?|abi|api|stable|registry|grammar|schema|syscalls?|bytecode|byte-code|protocol|wire|format|codes|icd|ddi)([^a-z]|$)|(Ids?|Op[cC]odes?|Constants)\./;
const PROMISE =
  /append[- ]only|only (ever )?(append|add)\b[^.\n]{0,40}\b(end|bottom)|\b(new|always|must)\b[^.\n]{0,30}\b(add|append|go|put)\w*\b[^.\n]{0,40}\b(at|to) the (end|bottom)|(add|append|put) (any )?new\b[^.\n]{0,40}\b(at|to) the (end|bottom)|(do not|don't|never|must not|cannot|should not) (be |ever )?(re-?order|re-?number|re-?use|re-?assign|change|remove|modif)\w*\b[^.\n]{0,40}\b(ids?|values?|numbers?|order|enum|entries|opcodes?)\b|(ids?|values?|numbers?|order|opcodes?)\b[^.\n]{0,40}\b((must|should) (not|never) (be )?(change|re-?use|re-?order|re-?number)|(must|should) (remain|stay|be) (stable|unchanged)|are (stable|frozen|persisted|serialized))\w*|stable (ids?|abi|names?|numbers?)|abi[- ](stab|compat)\w+/i;
const COMMENT = /(?:\/\/|\/\*|^[ \t]*\*|#|--)[ \t!/*].*/gm;

/** Blocks that are tables in most languages, and single lines that give a name a number. */
const BLOCKS =
  /\b(?:enum|message|table|union)\b[^;{}()]{0,200}\{[^}]*|^const \([^)]*|^class \w+\([\w.]*(?:Enum|Flag)\):(?:\n[ \t].*|\n)*/gm;
const STRUCTS = /\bstruct\b[^;{}()]{0,200}\{[^}]*/g;
const NUMBERED =
  /^[ \t]*(?:#[ \t]*define[ \t]+\w+[ \t]+[(_\d-]|(?:\w+ ){0,4}[A-Zk]\w*(?: ?: ?\w+)?[ \t]*= ?\(?-?\d|[A-Z_]{1,40}\(\w+[,)]|def \w+ ?:.*[<,] ?\d)/gm;
const NUMBERED_DATA = /^.{0,200}?[\w"'\]][ \t]*[=:,\t][ \t]*["']?(?:0x|\d)|^\d+[ \t,]+\w/gm;
const DATA = [undefined, "json", "yaml", "toml", "xml", "csv"];

/** Whether a file is worth opening. With an extension that no reader has, its name must speak for it. */
export function mayHoldIds(path: string): boolean {
  if (/(^|[/.-])lock\.\w+$|\.d\.ts$/.test(path)) return false;
  const isProse = /\.(md|rst|html?|adoc|png|jpg|svg|pdf|cmake|sh|js|java|bin|patch)$/i.test(path);
  return formatOfExtension(path) !== undefined || (!isProse && (/\.tbl$/.test(path) || TELLING.test(nameOf(path))));
}

export function signsOf(path: string, text: string): Signs {
  const format = formatOfExtension(path);
  const isPublic = PUBLIC.test(path) && !INTERNAL.test(path);
  const hasTellingName = TELLING.test(nameOf(path));
  const isPrivate = /\.(c|cc|cpp|cxx|cu)$/.test(path) || INTERNAL.test(path);
  const count = (pattern: RegExp): number =>
    (text.match(pattern) ?? []).reduce((sum, own) => sum + own.split(/[,;\n]\s*/).length, 0);
  const hasLayouts = format === "c" && !isPrivate && (isPublic || hasTellingName);
  const lines = DATA.includes(format)
    ? (text.match(NUMBERED_DATA)?.length ?? 0)
    : count(BLOCKS) + count(NUMBERED) + (hasLayouts ? count(STRUCTS) : 0);
  const promise = lines > 1 ? PROMISE.exec(text.match(COMMENT)?.join("\n") ?? "")?.[0] : undefined;
  const isSchema = format === "proto" || format === "flatbuffers";
  return { lines, isSchema, isPublic, isPrivate, hasTellingName, promise: promise && structuredClone(promise) };
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
