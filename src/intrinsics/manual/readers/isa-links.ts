import { readFileSync } from "node:fs";
import { once } from "../../../core/memo.js";
import { packagePath } from "../../../core/package.js";

const PTX_ISA = "https://docs.nvidia.com/cuda/parallel-thread-execution/";

/** The ISA's titles are not consistent in their capitals and spaces. */
const normal = (title: string): string => title.toLowerCase().replace(/\s+/g, "");

const anchors = once((): ReadonlyMap<string, string> => {
  const text = readFileSync(packagePath("assets", "ptx", "isa-sections.json"), "utf8");
  return new Map(Object.entries<string>(JSON.parse(text)).map(([title, anchor]) => [normal(title), anchor]));
});

/** The address of the section with this title. Anchors follow no rule, so one that is not listed is never guessed. */
export function isaAddress(title: string): string | undefined {
  const anchor = anchors().get(normal(title));
  return anchor && `${PTX_ISA}#${anchor}`;
}
