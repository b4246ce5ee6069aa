import { groupBy } from "../../../core/group.js";
import { type Statement, scanToml } from "../../../core/toml-layout.js";
import type { RowPlace } from "../../readers/layout.js";

/** Where each row of a valid ledger stands. Its ID is the digits after the `i`. Rows in an inline list share its text. */
export function rowPlaces(text: string, count: number): RowPlace[] {
  const statements = scanToml(text).filter(({ path }) => path[0] === "entry");
  const byRow = groupBy(statements, ({ path }) => path[1]);
  return Array.from({ length: count }, (_, index) => {
    const own = byRow.get(index) ?? statements;
    const span = { start: (own[0] as Statement).start, end: (own.at(-1) as Statement).end };
    const id = own.find(({ path }) => path[2] === "abi_id");
    if (!id) return { span, id: { kind: "implied" } };
    return { span, id: { kind: "written", span: { start: id.valueStart + 2, end: id.end - 1 } } };
  });
}
