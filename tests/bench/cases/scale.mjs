import assert from "node:assert/strict";
import { cli, run } from "../bench.mjs";
import { catalogRepository, cold, withoutOutputs } from "../catalog-repository.mjs";

export default function (bench) {
  const roots = [10, 1].map((times) => catalogRepository(bench.scratch(), times));
  const [many, few] = roots.map((root) => JSON.parse(run(cli(root, "check", "--format", "json"))).checked.entries);
  assert.equal(many, 10 * few);

  const check = (root) => cold(cli(root, "check"));
  const generate = (root) => withoutOutputs(cold(cli(root, "generate")));
  for (const [name, command] of Object.entries({ check, generate })) {
    const [large, small] = roots.map(command);
    bench.ratio(`${name} with no cache, ${many} entries over ${few}, time`, large, small, { atMost: 12, runs: 3 });
    const [largePeak, smallPeak] = [bench.peak(large), bench.peak(small)];
    const detail = `${largePeak.toFixed(0)} MB against ${smallPeak.toFixed(0)} MB`;
    bench.row("the same, memory", largePeak / smallPeak, "x", { atMost: 10, detail });
  }
}
