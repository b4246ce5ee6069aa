import { CannotCheck } from "../core/errors.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { plural, splitList } from "../core/text.js";
import { placeOutputs, withBanners } from "../engine/outputs/place.js";
import { type Emitter, emitAll } from "../intrinsics/bindings/emitter.js";
import { bindings } from "../intrinsics/bindings/index.js";
import { ROUTE_STAGES, routeOf } from "../intrinsics/catalog/routes.js";
import { shippedCatalog } from "../intrinsics/catalog/shipped-catalog.js";
import { publish } from "../intrinsics/manual/publish.js";
import { routesNamed } from "./route-flag.js";

export interface BindingsOptions {
  /** The folder to write in. */
  out?: string;
  /** Shipped families, separated by commas. Default: all, unless `intrinsic` is given. */
  family?: string;
  /** Single entries, by name or ABI ID, separated by commas. */
  intrinsic?: string;
  /** `all`, which is the default, or any of `cuda`, `llvm`, `rust` and `rust-table`, separated by commas. */
  route?: string;
}

/** Writes the bindings of the catalog that the package ships. It reads no repository. */
export function writeBindings({ out, family, intrinsic, route = "all" }: BindingsOptions): Promise<Report> {
  return runGate("bindings", async () => {
    if (!out) throw new CannotCheck({ message: "the bindings need a folder", help: "add --out DIR" });
    const emitters = emittersFor(route);
    const catalog = await shippedCatalog(
      (family ?? intrinsic) === undefined ? undefined : { families: namesIn(family), entries: namesIn(intrinsic) },
    );
    const outputs = placeOutputs(
      emitters.map((emitter) => withBanners(emitter.name, emitter.directory, emitAll(emitter, catalog))),
    );
    const files = new Map<string, Uint8Array>();
    for (const [path, output] of outputs) files.set(path, await output.bytes());
    const kept = await publish(out, "bindings", files, "the bindings");
    const entries = catalog.entries.length;
    return gateReport("bindings", `${plural(entries, "entry")} in ${plural(files.size, "file")} under ${out}`, {
      checked: { entries, files: files.size },
      notes: kept.map((path) => `${path} is no longer part of the bindings, but was edited, so it stays`),
    });
  });
}

function namesIn(flag: string | undefined): string[] {
  return flag === undefined ? [] : splitList(flag);
}

/** A compiler's name, as `probe --route` takes it, stands for the binding that it compiles. */
function bindingNamed(name: string): string {
  const stage = ROUTE_STAGES.find((stage) => stage === name);
  return stage ? routeOf(stage) : name;
}

function emittersFor(flag: string): Emitter[] {
  const known = bindings.map(({ name }) => name);
  const asked = routesNamed(flag, known, bindingNamed);
  // The crate is a front for the IR library.
  if (asked.includes("rust")) asked.push("llvm");
  return bindings.filter(({ name }) => asked.includes(name));
}
