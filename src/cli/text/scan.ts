import type { ScanReport } from "../../commands/scan.js";
import { listSome, plural } from "../../core/text.js";

const MOST_SHOWN = 10;

/** Each candidate in two lines. Those that are not recommended are cut short, unless `verbose`. */
export function scanText({ candidates, generated }: ScanReport, verbose: boolean): string {
  const shown = candidates.filter(({ recommended }, n) => verbose || recommended || n < MOST_SHOWN);
  const files = shown.flatMap(({ path, tables, rows, breaks, recommended, why }) => [
    `${recommended ? "*" : " "} ${path}: ${plural(rows, "row")} in ${plural(tables, "table")}, ${plural(breaks, "commit")} broke an ID`,
    `    ${why}`,
  ]);
  const hidden = candidates.length - shown.length;
  const outputs = generated.map(({ path, inputs }) =>
    inputs.length > 0 ? `${path} (from ${inputs.join(" and ")})` : path,
  );
  const sure = generated.filter((file) => file.sure).length;
  const what = [
    ...(candidates.some(({ recommended }) => recommended) ? ["those with a *"] : []),
    ...(sure > 0 ? [plural(sure, "generated file")] : []),
  ];
  const closing = [
    hidden > 0 && `${plural(hidden, "less likely file")}; --verbose shows them`,
    outputs.length > 0 && `${plural(outputs.length, "generated file")}: ${listSome(outputs, verbose ? Infinity : 3)}`,
    what.length > 0
      ? `To guard ${what.join(" and ")}, run: intrinsic-ledger init --scan`
      : "No file is plainly a table of stable IDs. To guard one all the same, run: intrinsic-ledger init --ledger FILE",
  ];
  return [files.join("\n"), closing.filter(Boolean).join("\n")].filter(Boolean).join("\n\n");
}
