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
  element: boolean;
  /** By the table that each statement lies in, and then by its key. */
  tables: Map<string, Map<string, Line>>;
}

export const lineText = ({ before, value, after }: Line): string => before + value + after;
export const tableText = (table: Map<string, Line>): string => [...table.values()].map(lineText).join("");
export const sectionText = (tables: Section["tables"]): string => [...tables.values()].map(tableText).join("");

export function sections(saved: string): { sections: Section[]; trailer: string } {
  const text = saved === "" || saved.endsWith("\n") ? saved : `${saved}\n`;
  let table = new Map<string, Line>();
  let depth = 0;
  const found: Section[] = [{ name: "", element: false, tables: new Map([["", table]]) }];
  let owner: string | undefined;
  let at = 0;
  for (const { kind, path, valueStart, end } of scanToml(text)) {
    if (kind === "table") {
      const index = path.findIndex((step) => typeof step === "number");
      const own = index === -1 ? path : path.slice(0, index + 1);
      if (own.join(".") !== owner) {
        found.push({
          name: (index === -1 ? own : own.slice(0, -1)).join("."),
          element: index !== -1,
          tables: new Map(),
        });
      }
      owner = own.join(".");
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

/** Names each section. An element of an array takes the name of the base's element that it is, or is an edit of. */
export function identify(list: readonly Section[], base: ReadonlyMap<string, Section>): Map<string, Section> {
  const content = (section: Section): string => `${section.name}\0${sectionText(section.tables).trim()}`;
  const idOf = (section: Section): string | undefined => section.tables.get("")?.get("id")?.value;
  const free = new Map([...base].filter(([, section]) => section.element));
  const names = new Map<Section, string>();
  const claim = (label: (section: Section) => string | undefined): void => {
    const byLabel = groupBy(free, ([, section]) => label(section));
    byLabel.delete(undefined);
    for (const section of list.filter((section) => section.element && !names.has(section))) {
      const name = byLabel.get(label(section))?.shift()?.[0];
      if (name !== undefined && free.delete(name)) names.set(section, name);
    }
  };
  claim(content);
  claim((section) => idOf(section) && `${section.name}\0${idOf(section)}`);
  claim((section) => (idOf(section) ? undefined : section.name));

  const named = new Map<string, Section>();
  for (const section of list) {
    // Two sides that add one `id` mean one thing. A template, though, may serve several elements.
    const id = idOf(section)?.includes("{") ? undefined : idOf(section);
    let name = section.element
      ? (names.get(section) ?? (id ? `${section.name}\0${id}` : content(section)))
      : section.name;
    while (named.has(name) || (!names.has(section) && section.element && base.has(name))) name += "\0";
    named.set(name, section);
  }
  return named;
}
