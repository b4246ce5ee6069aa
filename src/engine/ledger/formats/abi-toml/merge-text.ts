import type { Fault } from "../../../../core/finding.js";
import { mapSides, type Sides, winner } from "../../../../core/merge/sides.js";
import { type Statement, scanToml } from "../../../../core/toml-layout.js";
import type { StoredLedger } from "../../merge.js";
import type { AbiRow } from "../../model.js";

/** A row's text, with the comments and blank lines above it, given the ID and the status that it is to have. */
type RowText = (row: AbiRow) => string;

interface Layout {
  header: string;
  /** By `operation_key`. */
  rows: Map<string, RowText>;
  /** What follows the last row. */
  trailer: string;
}

/** Joins the rows' own texts, so that comments and spelling survive, and no byte changes that need not. */
export function mergedText(
  rows: readonly AbiRow[],
  versions: Sides<StoredLedger<AbiRow> | undefined>,
  publishedVersion: StoredLedger<AbiRow> | undefined,
): string | Fault {
  const help = "resolve the ledger by hand, and stage it";
  const layouts = mapSides(versions, (version) => version && layOut(version));
  if (!layouts.ours || !layouts.theirs) return { message: "only rows written as [[entry]] tables can be merged", help };
  const published = publishedVersion && layOut(publishedVersion);
  const choose = (part: (layout: Layout) => string | undefined): string | undefined => {
    const texts = mapSides(layouts, (layout) => layout && part(layout));
    return chooseText(texts, published && part(published));
  };

  const header = choose((layout) => layout.header);
  if (header === undefined) return { message: "both sides changed the comments at the top of the ledger", help };
  const newline = header.endsWith("\r\n") ? "\r\n" : "\n";
  const oldTrailer = layouts.base?.trailer.trim() ? layouts.base.trailer : undefined;
  const parts = [header];
  let trailerSeen = false;
  for (const row of rows) {
    let text = choose((layout) => layout.rows.get(row.operationKey)?.(row));
    if (text === undefined) {
      return { message: `both sides changed the comments or the layout of ${row.abiId}`, help, abi_id: row.abiId };
    }
    // Each side appended below the old closing comment, and so each has it above its first new row.
    if (oldTrailer && text.startsWith(oldTrailer) && !layouts.base?.rows.has(row.operationKey)) {
      if (trailerSeen) text = text.slice(oldTrailer.length);
      trailerSeen = true;
    }
    parts.push(published?.rows.has(row.operationKey) ? text : text.replace(/\r?\n/g, newline));
  }
  const trailer = choose((layout) => layout.trailer) ?? layouts.ours.trailer + layouts.theirs.trailer;
  if (trailer) parts.push(trailer);
  // A part that ended its own file may have no line end.
  return parts.map((part, n) => (n === parts.length - 1 || part.endsWith("\n") ? part : part + newline)).join("");
}

/** The text of one part of the ledger; `undefined` if the sides changed it in different ways. */
function chooseText(texts: Sides<string | undefined>, published: string | undefined): string | undefined {
  const { base, ours, theirs } = texts;
  if (ours === undefined || theirs === undefined) return ours ?? theirs;
  const side = winner(texts, sameLines);
  if (side && !sameLines(ours, theirs)) return texts[side];
  if (!side && base !== undefined) return undefined;
  // They have the same lines, or both added the same row. The published bytes are then the ones to keep.
  return published === theirs ? theirs : ours;
}

function sameLines(a: string | undefined, b: string | undefined): boolean {
  const plain = (text?: string): string | undefined => text?.replace(/^\ufeff|\r(?=\n)/g, "").trimEnd();
  return a === b || plain(a) === plain(b);
}

/** `undefined` if the rows stand in an inline list. */
function layOut({ text, ledger }: StoredLedger<AbiRow>): Layout | undefined {
  const statements: Statement[][] = ledger.rows.map(() => []);
  let end = 0;
  for (const statement of scanToml(text)) {
    const [table, index] = statement.path;
    if (table !== "entry") end = lineEnd(text, statement.end);
    else if (typeof index === "number") statements[index]?.push(statement);
    else return undefined;
  }
  const header = text.slice(0, end);
  const rows = new Map<string, RowText>();
  ledger.rows.forEach((row, index) => {
    const own = statements[index] ?? [];
    const start = end;
    end = lineEnd(text, own.at(-1)?.end ?? end);
    rows.set(row.operationKey, rowText(text, row, own, start, end));
  });
  return { header, rows, trailer: text.slice(end) };
}

function rowText(text: string, stored: AbiRow, statements: readonly Statement[], start: number, end: number): RowText {
  return (row) => {
    let result = "";
    let at = start;
    for (const { path, valueStart, end: valueEnd } of statements) {
      const field = path[2] === "abi_id" ? "abiId" : path[2] === "status" ? "status" : undefined;
      if (!field || row[field] === stored[field]) continue;
      const quote = text[valueStart];
      result += `${text.slice(at, valueStart)}${quote}${row[field]}${quote}`;
      at = valueEnd;
    }
    return result + text.slice(at, end);
  };
}

function lineEnd(text: string, offset: number): number {
  return text.indexOf("\n", offset) + 1 || text.length;
}
