/**
 * The page number of each named destination in a PDF that Chromium printed. Chromium has no `target-counter()`, so the
 * contents get their numbers from a first printing. Its PDFs keep the page tree and the destinations uncompressed.
 */
export function readDestinations(pdf: Uint8Array): Map<string, number> {
  const text = Buffer.from(pdf.buffer, pdf.byteOffset, pdf.length).toString("latin1");
  const kids = new Map<string, string[]>();
  for (const [, node = "", list = ""] of text.matchAll(
    /(?<=\n)(\d+) 0 obj\s*<<\/Type \/Pages\b[^[]{0,200}\[([^\]]*)\]/g,
  )) {
    kids.set(node, list.match(/\d+(?= 0 R)/g) ?? []);
  }
  const leaves = (node: string): string[] => kids.get(node)?.flatMap(leaves) ?? [node];
  const root = text.match(/\/Type \/Catalog\s*\/Pages (\d+) 0 R/)?.[1];
  const numbers = new Map(leaves(root ?? "").map((node, n) => [node, n + 1]));

  const destinations = new Map<string, number>();
  for (const [, name = "", node = ""] of text.matchAll(/\/([\w.-]+) \[(\d+) 0 R \/XYZ/g)) {
    const number = numbers.get(node);
    if (number !== undefined) destinations.set(name, number);
  }
  return destinations;
}
