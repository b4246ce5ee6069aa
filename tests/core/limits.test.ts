import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { ownedRepository, SHARD } from "../support/owned.js";
import { LEDGER, POLICY } from "../support/paths.js";
import { bin, type Sandbox } from "../support/sandbox.js";

const EVIDENCE = "catalog/evidence/dotprod.json";
const numbers = (count: number) => `[${[...Array(count).keys()]}]`;

/** The caps are far above what a refusal takes, and far below what the work that was refused would. */
function capped(repo: Sandbox, ...args: string[]) {
  const node = [process.execPath, "--max-old-space-size=200", bin, ...args];
  return repo.run("sh", ["-c", 'ulimit -c 0; ulimit -t 20; exec "$@"', "sh", ...node]);
}

const CASES: [message: string, path: string, spoil: (text: string) => string][] = [
  ["limit of 1 MiB", SHARD, (text) => `x = [${"{},".repeat(1e6)}]\n${text}`],
  ["limit of 32 levels", POLICY, (text) => `${text}x = ${"[".repeat(1e5)}${"]".repeat(1e5)}\n`],
  ["limit of 32 levels", POLICY, (text) => `${text}[${"a.".repeat(1e5)}a]\n`],
  ["limit of 32 levels", LEDGER, (text) => `${text}${'"a" . '.repeat(1e5)}a = 1\n`],
  ["limit of 256 levels", "catalog/imported.json", (text) => text.replace('"params":', `$&${"[".repeat(5e6)}`)],
  ["limit of 1,000,000 values", EVIDENCE, () => `["\\\\", "\\"", ${"{},".repeat(5e6)}{}]`],
  [
    "limit of 20000 combinations",
    SHARD,
    (text) => `${text}[[form]]\naxes = { ${[..."abcd"].map((name) => `${name} = ${numbers(999)}`)} }\n`,
  ],
  ["up to 1,000 values", SHARD, (text) => `${text}[[form]]\naxes.a = ${numbers(19_000)}\n`],
  ["up to 1,000 items", SHARD, (text) => `${text}[[form]]\nrows = [${"{},".repeat(19_000)}]\n`],
  ["unknown key `k0`", SHARD, (text) => [...Array(7e4).keys()].map((n) => `k${n} = 1\n`).join("") + text],
  ["unknown key `x`", LEDGER, (text) => `x = "${"a".repeat(2e7)}"\n${text}`],
  ["unknown key `x`", LEDGER, (text) => `x = 1${"\n".repeat(1e6)}${text}`],
];

test("a file past a limit, or with a huge line, is refused in little memory and time", async () => {
  const repo = await ownedRepository();
  for (const [message, path, spoil] of CASES) {
    const text = repo.read(path);
    const { status, output } = capped(repo.write({ [path]: spoil(text) }), "check");
    expect.soft(status, message).toBe(path === POLICY ? 2 : 1);
    expect.soft(output).toContain(path);
    expect.soft(output).toContain(message);
    repo.write({ [path]: text });
  }
});

test("a file that a flag names is not read if it is huge, or no file", async () => {
  const repo = (await ownedRepository()).write({ huge: "" });
  truncateSync(repo.path("huge"), 3 * 2 ** 30);
  for (const command of ["check --policy", "extract --intrinsics-json", "manual --out site --from genx"]) {
    expect(capped(repo, ...command.split(" "), "huge").output).toContain("larger than the limit");
    expect(capped(repo, ...command.split(" "), "catalog").output).toContain("catalog is not a file");
  }
});
