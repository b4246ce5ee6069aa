// Both sides took i0002. The draft would move, but its side also changed i0001, so the one finding is a conflict.
import { judgeLedger, mergeLedgers, renderSarif } from "intrinsic-ledger/ledger";

const row = (id, name, result = "u32") => `
[[entry]]
abi_id = "${id}"
status = "active"
catalog_id = "${name}"
operation_key = "math.${name}"
raw_rust_signature = { safe = true, arguments = ["u32"], result = "${result}" }
`;
const header = "schema = 1\nintrinsic_abi = 1\n";
const base = header + row("i0001", "abs");
const published = base + row("i0002", "neg");
const branch = header + row("i0001", "abs", "u64") + row("i0002", "not");

const merged = mergeLedgers({ base, ours: branch, theirs: published, published });
const report = merged.text === undefined ? merged : judgeLedger(merged.text, { published });
console.log(renderSarif(report));
