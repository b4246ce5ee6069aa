import { parse } from "smol-toml";
import { scanToml } from "../../../core/toml-layout.js";

/** A valid shard's text, as it was saved, with an ID added to `withdrawn`. Nothing else in it changes. */
export function withdraw(text: string, id: string): string {
  const statements = scanToml(text);
  const list = statements.find(({ path }) => path.length === 1 && path[0] === "withdrawn");
  if (list) {
    const separator = (parse(text).withdrawn as unknown[]).length > 0 ? ", " : "";
    return `${text.slice(0, list.valueStart + 1)}"${id}"${separator}${text.slice(list.valueStart + 1)}`;
  }
  // A top-level key must stand before the first table.
  const start = statements[0]?.start ?? 0;
  const end = text.includes("\r\n") ? "\r\n" : "\n";
  return `${text.slice(0, start)}withdrawn = ["${id}"]${end}${text.slice(start)}`;
}
