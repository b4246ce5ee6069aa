import { defineRule } from "../../rule.js";
import type { LedgerStep } from "./step.js";

export const headerChanged = defineRule<LedgerStep>({
  id: "ledger/header-changed",
  severity: "error",
  summary: "The `schema` or `intrinsic_abi` of a published ledger changed.",
  why: "The ABI version is part of every intrinsic's symbol, so changing it renames them all.",
  fix: "Restore the header. Start a new ABI version in a new file, such as `abi-v2.toml`, beside the old one.",
  check({ path, ledger, published }) {
    if (!ledger || !published) return [];
    return [
      { key: "schema", before: published.schema, after: ledger.schema },
      { key: "intrinsic_abi", before: published.intrinsicAbi, after: ledger.intrinsicAbi },
    ]
      .filter(({ before, after }) => before !== after)
      .map(({ key, before, after }) => ({
        path,
        line: ledger.headerLine?.(key) ?? 1,
        facts: [key, before, after],
        values: { before: `${key} = ${before}`, after: `${key} = ${after}` },
        message: `${key} changed from ${before} to ${after}`,
        help: `restore \`${key} = ${before}\`; a new ABI is a new file, abi-v${published.intrinsicAbi + 1}.toml`,
      }));
  },
});
