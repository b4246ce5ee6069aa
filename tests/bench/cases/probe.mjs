import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cli, run } from "../bench.mjs";
import { catalogRepository } from "../catalog-repository.mjs";

export default function (bench) {
  const root = catalogRepository(bench.scratch());
  const report = (...args) => JSON.parse(run(cli(root, ...args, "--format", "json")));
  const llc = report("toolchain", "status").tools.find(({ name }) => name === "llc").path;
  const entries = new Map(report("list").entries.map((entry) => [entry.id, entry]));

  // The baseline only runs llc, with no matching. Every 20th entry stands for the rest, which would take minutes.
  const probes = join(root, "catalog/generated/probes");
  const sample = readdirSync(probes)
    .flatMap((file) => {
      const text = readFileSync(join(probes, file), "utf8");
      const types = text.match(/^%\w+ = type .*\n/gm) ?? [];
      return [...text.matchAll(/^define (%\w+ )?.*?@probe_(\w+)\(.*\n(?:.+\n)*?\}$/gm)].map(
        ([definition, type, id]) => [(types.find((line) => type && line.startsWith(type)) ?? "") + definition, id],
      );
    })
    .filter((_, index) => index % 20 === 0)
    .map(([definition, id]) => ({
      program: llc,
      args: [`-mcpu=${entries.get(id).targets[0]}`, "-mattr=+ptx88", "-mtriple=nvptx64-nvidia-cuda", "-o", "-"],
      input: definition,
    }));

  const batched = cli(root, "probe", "--all", "--skip-terminal");
  const seconds = (commands) => {
    const start = performance.now();
    for (const command of commands) run(command, { output: "ignore" });
    return (performance.now() - start) / 1000;
  };
  const rounds = Array.from({ length: bench.runs ?? 3 }, () => [
    (seconds(sample) * entries.size) / sample.length,
    seconds([batched]),
  ]);
  const [each, ours] = rounds.sort(([a, b], [c, d]) => a / b - c / d)[rounds.length >> 1];
  bench.row(`one llc for each of ${entries.size} entries, over probe --all --skip-terminal`, each / ours, "x", {
    atLeast: 20,
    detail: `${each.toFixed(0)} s, from a sample of ${sample.length}, against ${ours.toFixed(1)} s`,
  });
  bench.row("its peak memory", bench.peak(batched), "MB");
}
