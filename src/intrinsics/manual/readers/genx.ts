import { InvalidInput } from "../../../core/errors.js";
import { plural } from "../../../core/text.js";
import { type Block, heading, type Manual, paragraph } from "../model.js";
import { slugger } from "../slugs.js";
import { type Passage, readPassages, splitTitle } from "./genx-comments.js";
import { type GenxSource, genxEntry } from "./genx-entry.js";
import { withOperandNotes } from "./genx-operands.js";
import { licenceNotice } from "./licence-notice.js";
import { readPythonData } from "./python-data.js";
import { rstBlocks, rstText } from "./rst-prose.js";
import { type VendorEntry, type VendorTopic, vendorTopic } from "./vendor.js";

/** The intrinsics that one comment describes, or one that no comment does. */
interface Group {
  passage?: Passage;
  title?: ReturnType<typeof splitTitle>;
  entries: VendorEntry[];
}

interface Section {
  title: string;
  introduction: Block[];
  notes: Block[];
  groups: Group[];
}

/** Reads vc-intrinsics' `Intrinsic_definitions.py`. */
export function genxManual(source: GenxSource, fileName: string): Manual {
  const sections = readSections(source);
  const [slugOf, anchorOf] = [slugger(), slugger()];
  const count = sections.flatMap(({ groups }) => groups).reduce((sum, { entries }) => sum + entries.length, 0);
  return {
    title: "GenX intrinsics",
    edition: `From vc-intrinsics' ${fileName}: ${plural(count, "intrinsic")}.`,
    introduction: [
      paragraph(
        "A type that starts with ",
        { code: "any" },
        " is overloaded: the caller chooses it, and it is spelt at the end of the intrinsic's name.",
      ),
    ],
    chapters: sections.map(({ title, introduction, notes, groups }) => ({
      slug: slugOf(title),
      title,
      introduction,
      notes,
      topics: groups.map((group) => vendorTopic(withOperandNotes(topicOf(group, groups)), "LLVM", anchorOf)),
    })),
    appendices: [],
    targets: { label: "platform", values: source.platforms },
    ptxVersions: [],
    licence: licenceNotice(source.text),
  };
}

/** The platforms in their order, which `Intrinsics.py` has and the definitions lack. */
export function readPlatforms(text: string, path: string): string[] {
  const list = text.match(/^platform_list\s*=\s*\[[^\]]*\]/m)?.[0];
  const literal = list === undefined ? undefined : readPythonData(`${list}\n`, path, "platform_list");
  return literal?.kind === "list"
    ? literal.items.flatMap((item) => (item.kind === "scalar" ? `${item.value}` : []))
    : [];
}

function readSections(source: GenxSource): Section[] {
  const { text, path } = source;
  const definitions = readPythonData(text, path, "Imported_Intrinsics");
  if (definitions?.kind !== "dict") {
    const help = "give vc-intrinsics' Intrinsic_definitions.py";
    throw new InvalidInput({ path, message: "the file assigns no dictionary to Imported_Intrinsics", help });
  }
  let section: Section = { title: "General intrinsics", introduction: [], notes: [], groups: [] };
  const sections = [section];
  const addLooseText = ({ kind, title, body }: Passage): void => {
    if (kind === "section") {
      section = { title, introduction: rstBlocks(body), notes: [], groups: [] };
      sections.push(section);
    } else if (body !== "") {
      section.notes = section.notes.concat(title ? heading(title.replaceAll("``", "")) : [], rstBlocks(body));
    }
  };

  let end = definitions.from;
  for (const [key, definition] of definitions.pairs) {
    const gap = text.slice(end, key.from);
    end = definition.to;
    const entry = genxEntry(key, definition, source);
    const passages = readPassages(gap);
    const passage = passages.at(-1)?.kind === "section" ? undefined : passages.pop();
    passages.forEach(addLooseText);
    const previous = passage ? undefined : section.groups.at(-1);
    const followsDirectly = !/\n\s*\n/.test(gap);
    if (previous?.passage && (followsDirectly || describes(previous, entry.name))) previous.entries.push(entry);
    else section.groups.push({ passage, title: splitTitle(passage?.title ?? ""), entries: [entry] });
  }
  readPassages(text.slice(end, definitions.to)).forEach(addLooseText);
  return sections.filter(({ groups, introduction, notes }) => groups.length + introduction.length + notes.length > 0);
}

/** A block describes the definitions directly below it. Past a blank line, it must also name them, or match them. */
function describes({ passage, title }: Group, name: string): boolean {
  const parts = title?.pattern.split("*") ?? [];
  let at = 0;
  const matches = parts.every((part) => {
    const word = part.replace(/^\.|\.$/g, "");
    at = name.indexOf(word, at);
    return at !== -1;
  });
  return (parts.length > 1 && matches) || (passage?.body.includes(`${name}\``) ?? false);
}

/** A line on one intrinsic of a block, such as "* ``llvm.genx.smax.<type>`` : signed maximum". */
const OWN_SUMMARY = /^[* ]*``(llvm\.genx[\w.]*?)(?:\.?<[^`]*)?`` *: *(\S.*)/gm;

function topicOf({ passage, title, entries }: Group, neighbours: readonly Group[]): VendorTopic {
  const body = passage?.body ?? "";
  const first = entries[0]?.name ?? "";
  // Several blocks can have one pattern, and then it tells none from another.
  const isUnique = (pattern: string): boolean =>
    neighbours.filter((group) => group.title?.pattern === pattern).length === 1;
  const pattern = title?.pattern.includes("*") && isUnique(title.pattern) ? title.pattern : `${first}, …`;
  const summaries = new Map(Array.from(body.matchAll(OWN_SUMMARY), ([, name, summary]) => [name, summary]));
  const overloads =
    title && title.overloaded !== title.pattern ? [paragraph("Full name: ", { code: title.overloaded })] : [];
  return {
    name: entries.length === 1 ? first : pattern,
    summary: rstText(title ? title.summary : (passage?.title ?? "")),
    description: [...overloads, ...rstBlocks(body)],
    entries: entries.map((entry) => ({ ...entry, summary: rstText(summaries.get(entry.name) ?? "") })),
  };
}
