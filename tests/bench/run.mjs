// Usage: run.mjs [--runs N] [--json] [CASE…]
// Each file in cases/ is a case: its default export takes a `Bench` and reports rows. Exit 1 if a target is missed.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { Bench } from "./bench.mjs";

const { values, positionals } = parseArgs({
  options: { runs: { type: "string" }, json: { type: "boolean" } },
  allowPositionals: true,
});
const known = readdirSync(new URL("cases", import.meta.url))
  .map((file) => file.replace(/\.mjs$/, ""))
  .sort();
const unknown = positionals.filter((name) => !known.includes(name));
if (unknown.length > 0 || !/^[1-9]\d*$/.test(values.runs ?? "1")) {
  console.error(`usage: run.mjs [--runs N] [--json] [CASE…]\nthe cases are: ${known.join(", ")}`);
  process.exit(2);
}

const machine = `Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`;
if (!values.json) console.log(`${machine}; each time is a median`);
const rows = [];
for (const name of positionals.length > 0 ? positionals : known) {
  if (!values.json) console.log(`\n${name}`);
  const bench = new Bench(values.runs && Number(values.runs), (row) => {
    rows.push({ case: name, ...row });
    if (!values.json) console.log(`  ${describe(row)}`);
  });
  try {
    await (await import(`./cases/${name}.mjs`)).default(bench);
  } finally {
    bench.cleanUp();
  }
}
if (values.json) console.log(JSON.stringify({ machine, rows }, null, 2));
process.exitCode = rows.some(({ met }) => met === false) ? 1 : 0;

function describe({ label, value, unit, atMost, atLeast, met, detail }) {
  const target = atMost ? `at most ${atMost}` : atLeast && `at least ${atLeast}`;
  const figure = `${value.toFixed(unit === "MB" ? 0 : 1)} ${unit}`;
  return [`${label}: ${figure}`, detail && `(${detail})`, target && `${met ? "meets" : "MISSES"} ${target}`]
    .filter(Boolean)
    .join(" ");
}
