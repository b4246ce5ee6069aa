import { join } from "node:path";
import { pathInside } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import { below } from "../core/files.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import type { Manual } from "../intrinsics/manual/model.js";
import { variantsOf } from "../intrinsics/manual/pages.js";
import { publish } from "../intrinsics/manual/publish.js";
import type { Source, Vendor } from "../intrinsics/manual/readers/vendor-file.js";
import { type Output, type RenderOptions, render } from "../intrinsics/manual/render.js";
import { openCatalog } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface ManualOptions extends ProjectOptions, RenderOptions {
  /** The folder to write in. Like `file`, it is relative to the current folder. */
  out: string;
  /** Default: `html`. */
  to?: Output;
  /** Read another vendor's `file`, and not the repository's catalog. */
  from?: Vendor;
  file?: string;
  /** For a `.td` file. */
  llvmTblgen?: string;
}

export interface ManualReport extends Report {
  /** The file to open. */
  start?: string;
  /** The names of the entries for which the source has no prose. */
  undocumented?: string[];
}

export function buildManual(project: OpenProject, options: ManualOptions): Promise<ManualReport> {
  return runGate("manual", async () => {
    const { out, to = "html" } = options;
    if (!out) throw new CannotCheck({ message: "the manual needs a folder", help: "add --out DIR" });
    refuseLinkOutOf(project.root, out);
    const source = await readSource(project, options);
    if ("findings" in source) return source;

    const { files, start, notes = [] } = await render(source.manual, to, options);
    const kept = await publish(out, to, files);
    const { entries, undocumented } = countEntries(source.manual);
    const bare = undocumented.length > 0 ? `, ${undocumented.length} with no description,` : "";
    const report = gateReport("manual", `${plural(entries, "entry")}${bare} in ${join(out, start)}`, {
      checked: { entries, undocumented: undocumented.length, files: files.size },
      notes: [
        ...source.notes,
        ...notes,
        ...kept.map((path) => `${join(out, path)} is no longer part of the manual, but was edited, so it stays`),
      ],
    });
    return { ...report, start: join(out, start), undocumented };
  });
}

/** The user may name a folder anywhere. But one that is named inside the repository must really lie there. */
function refuseLinkOutOf(root: string, out: string): void {
  const inside = below(root, out);
  if (inside !== undefined) pathInside(root, join(inside, "*"));
}

async function readSource(project: OpenProject, options: ManualOptions): Promise<Source | Report> {
  const { from, file } = options;
  if (from !== undefined && file !== undefined)
    return (await import("../intrinsics/manual/readers/vendor-file.js")).readVendor(from, file, options);
  if (from === undefined && file === undefined) return readOwnManual(project);
  const message = from ? `--from ${from} needs a file` : `${file} was given, but not whose file it is`;
  throw new CannotCheck({ message, help: "write --from amdgpu FILE or --from genx FILE" });
}

async function readOwnManual(project: OpenProject): Promise<Source | Report> {
  const opened = await openCatalog(project, "manual");
  return "findings" in opened ? opened : { manual: await opened.manual(), notes: opened.notes };
}

function countEntries({ chapters }: Manual): { entries: number; undocumented: string[] } {
  const variants = chapters.flatMap(variantsOf);
  return {
    entries: variants.length,
    undocumented: variants.filter((variant) => variant.undocumented).map(({ name }) => name),
  };
}
