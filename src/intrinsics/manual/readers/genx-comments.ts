/** A part of the comments between two definitions, from one heading to the next. */
export interface Passage {
  /** A section is underlined with dashes, and anything within one with carets. `loose` text has no heading. */
  kind: "section" | "heading" | "loose";
  title: string;
  /** reStructuredText. */
  body: string;
}

/** Reads the `###` comments in some source text, and the `##` ones in which internal intrinsics are described. */
export function readPassages(source: string): Passage[] {
  const lines = source.split("\n").map((line) => line.match(/^\s*#{2,3} ?(.*)/)?.[1]?.trimEnd() ?? "");
  const passages: { kind: Passage["kind"]; title: string; lines: string[] }[] = [
    { kind: "loose", title: "", lines: [] },
  ];
  const isRule = (line = ""): boolean => /^(-{3,}\S?|\^{3,})$/.test(line);
  lines.forEach((line, n) => {
    if (isRule(line)) return;
    const next = lines[n + 1];
    const current = passages.at(-1);
    if (line !== "" && isRule(next)) {
      passages.push({ kind: next?.startsWith("-") ? "section" : "heading", title: line.trim(), lines: [] });
    } else if (current?.kind !== "heading" && /^(``)?llvm\.\S.{0,200} :/.test(line)) {
      // Some descriptions open with a name and a summary, and no underline.
      passages.push({ kind: "heading", title: line.trim(), lines: [] });
    } else {
      current?.lines.push(line);
    }
  });
  return passages
    .map(({ kind, title, lines }) => ({ kind, title, body: lines.join("\n").replace(/^\n+/, "").trimEnd() }))
    .filter(({ kind, body }) => kind !== "loose" || body !== "");
}

/** Splits a heading such as "``llvm.genx.abs*.<return type>`` : take absolute value". */
export function splitTitle(title: string): { pattern: string; overloaded: string; summary: string } | undefined {
  const [, overloaded, summary = ""] =
    title.match(/^``(llvm\.[^`]*)`*\s*:?(.*)/) ?? title.match(/^(llvm\.[^:]*):(.*)/) ?? [];
  if (overloaded === undefined) return undefined;
  const pattern = (overloaded.match(/^[\w.*]+/)?.[0] ?? "").replace(/\.+$/, "");
  return { pattern, overloaded: overloaded.trim(), summary: summary.trim() };
}
