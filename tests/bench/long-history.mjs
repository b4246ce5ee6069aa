import { git, run } from "./bench.mjs";

export const LEDGER = "intrinsics/abi-v1.toml";

/** About 240 bytes a row, as in cuda-oxide's ledger. */
const rowText = (n) => `
[[entry]]
abi_id = "i${String(n).padStart(4, "0")}"
status = "active"
catalog_id = "tensor_copy_shared_variant_${n}"
operation_key = "memory.tensor.copy.shared.variant_${n}"
raw_rust_signature = { safe = false, arguments = ["*mut u8", "u32", "u64"], result = "u32" }
`;

export const ledgerText = (rows) =>
  `schema = 1\nintrinsic_abi = 1\n${Array.from({ length: rows }, (_, n) => rowText(n + 1)).join("")}`;

/** Makes a repository whose ledger starts with `rows` rows, and gains one in each of its later versions. */
export function longHistory(root, { commits, versions, rows = 857 }) {
  const data = (text) => `data ${text.length}\n${text}\n`;
  const stream = [];
  let ledger = ledgerText(rows - 1);
  for (let n = 0, version = 0; n < commits; n++) {
    stream.push(
      `commit refs/heads/main\ncommitter Bench <bench@example.com> ${1_700_000_000 + n * 60} +0000\n${data(`Commit ${n}`)}`,
    );
    if (n * versions >= version * commits) {
      ledger += rowText(rows + version++);
      stream.push(`M 100644 inline ${LEDGER}\n${data(ledger)}`);
    } else stream.push(`M 100644 inline src/part${n % 20}/file${n % 7}.rs\n${data(`// ${n}`)}`);
  }
  git(root, "init", "--quiet", "--initial-branch=main");
  run({ program: "git", args: ["fast-import", "--quiet"], cwd: root, input: stream.join("") });
  git(root, "reset", "--quiet", "--hard");
  return root;
}
