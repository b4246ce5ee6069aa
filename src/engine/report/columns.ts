/** Lines whose cells are aligned. A column of numbers is aligned on the right, with its heading. */
export function columns(rows: readonly (readonly (string | number)[])[]): string {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, index) => {
      widths[index] = Math.max(widths[index] ?? 0, String(cell).length);
    });
  }
  const pad = (cell: string | number, index: number): string =>
    typeof rows.at(-1)?.[index] === "number"
      ? String(cell).padStart(widths[index] ?? 0)
      : String(cell).padEnd(widths[index] ?? 0);
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
