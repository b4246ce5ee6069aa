import { readFileSync } from "node:fs";
import { packagePath } from "../../../core/package.js";

const PTX_ISA = "https://docs.nvidia.com/cuda/parallel-thread-execution/";

/** The ISA is not even in its capitals and spaces. */
const normal = (title: string): string => title.toLowerCase().replace(/\s+/g, "");

let anchors: ReadonlyMap<string, string> | undefined;

/** The address of the section with this title. Anchors follow no rule, so one that is not listed is never guessed. */
export function isaAddress(title: string): string | undefined {
  anchors ??= readAnchors();
  const anchor = anchors.get(normal(title));
  return anchor && `${PTX_ISA}#${anchor}`;
}

function readAnchors(): Map<string, string> {
  const text = readFileSync(packagePath("assets", "ptx", "isa-sections.json"), "utf8");
  return new Map(Object.entries<string>(JSON.parse(text)).map(([title, anchor]) => [normal(title), anchor]));
}
