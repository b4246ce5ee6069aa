import { readFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../../support/sandbox.js";

export const referencePage = (page: string) => readFileSync(join(projectRoot, "docs/reference", page), "utf8");

/**
 * A section's code blocks. One whose first line is a comment that names a file is that file. An example that the section
 * links to is a file too, under the name in the link's text.
 */
export function blocksOf(page: string, heading: string) {
  const section = referencePage(page)
    .split(/^## /m)
    .find((text) => text.startsWith(heading));
  const blocks = [...(section ?? "").matchAll(/^```(\w+)\n([\s\S]*?)^```/gm)].map(([, language, code = ""]) => ({
    language,
    code,
    path: /^(?:\/\/|;|#) (\S+\.\w+)\n/.exec(code)?.[1],
  }));
  const linked = [...(section ?? "").matchAll(/\[`(\S+\.\w+)`\]\(\.\.\/\.\.\/(examples\/[^)]+)\)/g)].map(
    ([, path, example = ""]) => ({ path, code: readFileSync(join(projectRoot, example), "utf8") }),
  );
  return {
    files: Object.fromEntries(
      [...blocks, ...linked].flatMap(({ path, code }) => (path ? [[path, code]] : [])),
    ) as Record<string, string>,
    others: blocks.filter(({ path }) => !path).map(({ code }) => code),
  };
}
