import { groupBy } from "../group.js";
import { scanToml } from "../toml-layout.js";

/** A statement's text in three parts: the comments above it and its key, its value, and the rest of its line. */
export interface Line {
  before: string;
  value: string;
  after: string;
}

/** The top of the file, a table, or an element of an array of tables with its own sub-tables. */
export interface Section {
  name: string;
  /** Whether it is an element of an array of tables. */
  element: boolean;
  /** By the table that each statement lies in, and then by its key. */
  tables: Map<string, Map<string, Line>>;
}

export const lineText = ({ before, value, after }: Line): string => before + value + after;
export const tableText = (table: Map<string, Line>): string => [...table.values()].map(lineText).join("");
export const sectionText = (tables: Section["tables"]): string => [...tables.values()].map(tableText).join("");

/** Cuts a valid TOML text into sections. The trailer is what follows its last statement. */
export function cutIntoSections(saved: string): { sections: Section[]; trailer: string } {
  const text = saved === "" || saved.endsWith("\n") ? saved : `${saved}\n`;
  let table = new Map<string, Line>();
  let depth = 0;
  const found: Section[] = [{ name: "", element: false, tables: new Map([["", table]]) }];
  let sectionPath: string | undefined;
  let at = 0;
  for (const { kind, path, valueStart, end } of scanToml(text)) {
    if (kind === "table") {
      const index = path.findIndex((step) => typeof step === "number");
      const element = index !== -1;
      const own = element ? path.slice(0, index + 1) : path;
      const name = (element ? path.slice(0, index) : path).join(".");
      if (own.join(".") !== sectionPath) found.push({ name, element, tables: new Map() });
      sectionPath = own.join(".");
      table = new Map();
      found.at(-1)?.tables.set(path.slice(own.length).join("."), table);
      depth = path.length;
    }
    const lineEnd = text.indexOf("\n", end) + 1;
    const line = {
      before: text.slice(at, valueStart),
      value: text.slice(valueStart, end),
      after: text.slice(end, lineEnd),
    };
    // The empty text is a key like any other, so the header cannot go by that.
    table.set(kind === "table" ? "[header]" : path.slice(depth).join("."), line);
    at = lineEnd;
  }
  return { sections: found, trailer: text.slice(at) };
}

/** Gives each section a key. An element of an array takes the key of the base's element that it is, or is an edit of. */
export function keySections(
  list: readonly Section[],
  base: ReadonlyMap<string, Section> = new Map(),
): Map<string, Section> {
  const inherited = matchElements(list, base);
  const keyed = new Map<string, Section>();
  for (const section of list) {
    const isNewElement = section.element && !inherited.has(section);
    let key = isNewElement ? keyOfNew(section) : (inherited.get(section) ?? section.name);
    while (keyed.has(key) || (isNewElement && base.has(key))) key += "\0";
    keyed.set(key, section);
  }
  return keyed;
}

/** The base's key for each element that has the same text; failing that the same `id`; or, with no `id`, the next turn. */
function matchElements(list: readonly Section[], base: ReadonlyMap<string, Section>): Map<Section, string> {
  const free = new Map([...base].filter(([, section]) => section.element));
  const keys = new Map<Section, string>();
  const byTurn = (section: Section): string | undefined => (idOf(section) ? undefined : section.name);
  for (const label of [byContent, byId, byTurn]) {
    const candidates = groupBy(free, ([, section]) => label(section));
    candidates.delete(undefined);
    for (const section of list) {
      if (!section.element || keys.has(section)) continue;
      const key = candidates.get(label(section))?.shift()?.[0];
      if (key === undefined) continue;
      free.delete(key);
      keys.set(section, key);
    }
  }
  return keys;
}

/** Two sides that add one `id` mean one thing. A template, though, may serve several elements. */
function keyOfNew(section: Section): string {
  const isTemplate = idOf(section)?.includes("{");
  return (isTemplate ? undefined : byId(section)) ?? byContent(section);
}

function idOf({ tables }: Section): string | undefined {
  return tables.get("")?.get("id")?.value;
}

function byId(section: Section): string | undefined {
  const id = idOf(section);
  return id && `${section.name}\0${id}`;
}

function byContent({ name, tables }: Section): string {
  return `${name}\0${sectionText(tables).trim()}`;
}
