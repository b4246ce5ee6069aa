import { workTree } from "../../../src/core/work-tree.js";
import { loadCatalog } from "../../../src/intrinsics/catalog/load.js";
import { indexOf } from "../../../src/intrinsics/manual/find-entry.js";
import { variantOf } from "../../../src/intrinsics/manual/readers/catalog.js";
import { Matcher } from "../../../src/intrinsics/manual/search/matcher.js";
import { canonical } from "../../corpus/spelling.js";
import { LEDGER } from "../../support/paths.js";
import { projectRoot } from "../../support/sandbox.js";

export const tree = workTree(projectRoot);
export const { catalog } = await loadCatalog(tree, { directory: "catalog", ledger: LEDGER });
export const index = indexOf(catalog, variantOf);
export const matcher = new Matcher(index);

export const firstNames = (query: string, most: number) =>
  matcher
    .search(query)
    .entries.slice(0, most)
    .map(({ name }) => name);

const instructions = new Map(catalog.entries.map(({ id, ptx }) => [id, ptx]));

/** An instruction, or the special register that it reads. The search's own rules play no part in it. */
const spelling = (line: string) => /^mov\b.*(%[a-z_]{3}[\w.]*)/.exec(line)?.[1] ?? canonical(line.split(/[\s;]/)[0]);

/** Whether the first entry that a line of PTX finds has that instruction. */
export const findsItsEntry = (line: string) =>
  (instructions.get(firstNames(line, 1)[0]) ?? []).some((own) => spelling(own) === spelling(line));
