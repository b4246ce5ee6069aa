import { groupBy } from "../../../core/group.js";
import { byText } from "../../../core/memo.js";
import type { TableSpec } from "../../ledger/table.js";
import { type FindInclude, NO_INCLUDES, type SourceFile } from "../includes.js";
import { byPlace, type Item, ifValid, type TableReader } from "../reading.js";
import { type Load, Records } from "./tablegen-records.js";
import { itemsOf } from "./tablegen-rows.js";
import { type Definition, parseTableGen, preprocess, TABLEGEN } from "./tablegen-syntax.js";
import { type Token, tokenize } from "./tokens.js";

/** MLIR's cases, whose classes are seldom in the repository. */
const STAND_INS: [RegExp, string][] = [
  [/^I\d+Enum(Attr)?Case$/, "class _<string sym, int val, string s = sym> { int value = val; string str = s; }"],
  [/^I\d+BitEnum(Attr)?CaseBit$/, "class _<string sym, int pos, string s = sym> { int value = !shl(1, pos); }"],
  [/^I\d+BitEnum(Attr)?CaseNone$/, "class _<string sym, string s = sym> { int value = 0; }"],
];
const MAX_MACROS = 8;

/** Each record with a number is a row, in the table of the class that declares that number. */
export const tableGenReader: TableReader = {
  read(text, path, spec, include) {
    const file = { path, text };
    const tokens = tokenize(file, TABLEGEN);
    const items = buildsOf(tokens).flatMap((macros) => {
      const alone = readBuild(file, tokens, new Set(macros), spec, NO_INCLUDES);
      const needsMore = alone.isUnsettled && tokens.some((token) => token.text === "include");
      return (needsMore ? readBuild(file, tokens, new Set(macros), spec, include) : alone).items;
    });
    const rows = [...groupBy(items, ({ table, name }) => `${table}\n${name}`).values()].map(joinBuilds);
    return rows.sort(byPlace);
  },
};

/** The macros that each build defines: none, each alone, and all. An include guard is no choice. */
function buildsOf(tokens: readonly Token[]): string[][] {
  const named = (directive: RegExp): Set<string> =>
    new Set(tokens.flatMap(({ text }) => directive.exec(text)?.[1] ?? []));
  const defined = named(/^#define\s+(\w+)/);
  const macros = [...named(/^#ifn?def\s+(\w+)/)].filter((macro) => !defined.has(macro));
  return [[], ...macros.slice(0, MAX_MACROS).map((macro) => [macro]), ...(macros.length > 1 ? [macros] : [])];
}

function joinBuilds(namesakes: [Item, ...Item[]]): Item {
  const [first = namesakes[0], ...others] = namesakes.filter(({ unguarded }) => !unguarded);
  const idOf = ({ id, heldAs }: Item): string => String(id ?? heldAs);
  const otherIds = [...new Set(others.map(idOf))].filter((id) => id !== idOf(first));
  return otherIds.length > 0 ? { ...first, otherIds } : first;
}

function readBuild(
  file: SourceFile,
  tokens: readonly Token[],
  macros: Set<string>,
  spec: TableSpec,
  include: FindInclude,
): { items: Item[]; isUnsettled: boolean } {
  const parse = (source: SourceFile, own = tokenize(source, TABLEGEN) as readonly Token[]) =>
    parseTableGen(source, preprocess(source, own, macros));
  const loaded = new Set([file.path]);
  const load: Load = (name, from) => {
    const found = include(name, from);
    if (!found || loaded.has(found.path)) return undefined;
    loaded.add(found.path);
    return { path: found.path, statements: ifValid(() => parse(found)) ?? [] };
  };
  const standIn = byText((name) =>
    parse({ path: file.path, text: STAND_INS.find(([names]) => names.test(name))?.[1] ?? "" }),
  );
  const records = new Records(file, load, (name) => standIn(name)[0] as Definition | undefined);
  records.run(parse(file, tokens));
  const items = itemsOf(records.own, spec);
  for (const { name, span } of records.skipped) {
    const unguarded = "a statement whose records cannot be worked out";
    items.push({ table: "statements", name, unguarded, place: { span, id: { kind: "implied" } } });
  }
  return {
    items,
    isUnsettled: records.lacksClass || records.skipped.length > 0 || items.some(({ heldAs }) => heldAs),
  };
}
