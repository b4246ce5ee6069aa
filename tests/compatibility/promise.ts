import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { projectRoot } from "../support/sandbox.js";

/** The promised facts that no longer hold, and the new ones that would break a caller. */
export function breaks(promised: string[], facts: string[], isDemand = (_fact: string, _promised: string[]) => false) {
  return [
    ...promised.filter((fact) => !facts.includes(fact)).map((fact) => `gone: ${fact}`),
    ...facts.filter((fact) => !promised.includes(fact) && isDemand(fact, promised)).map((fact) => `demanded: ${fact}`),
  ];
}

type IsDemand = Parameters<typeof breaks>[2];

const fileOf = (name: string) => join(projectRoot, `tests/compatibility/promised/${name}.txt`);

/** The lines of promised/NAME.txt, which must all hold. To break one takes an edit of the file, and a changelog entry. */
function expectKept(name: string, facts: string[], isDemand?: IsDemand) {
  const promised = readFileSync(fileOf(name), "utf8").split(/\r?\n/).filter(Boolean);
  expect(breaks(promised, facts, isDemand), `this breaks tests/compatibility/promised/${name}.txt`).toEqual([]);
  return promised;
}

/** For commands, rules and keys, which the docs list in full. `npm run promise` accepts additions, and no break. */
export async function expectAllPromised(name: string, found: string[], isDemand?: IsDemand) {
  const facts = [...new Set(found)].sort();
  expectKept(name, facts, isDemand);
  const hint = "to promise these additions, run: npm run promise";
  await expect(`${facts.join("\n")}\n`, hint).toMatchFileSnapshot(fileOf(name));
}

/**
 * For types and JSON, of which only what the user docs show is promised. The file is written by hand, so any other
 * member may change freely: when you document one, add its line.
 */
export function expectShownPromised(name: string, facts: string[], isDemand?: IsDemand) {
  const shown = namesInDocs();
  const isUnshown = (fact: string) => fact.match(/(?<=^[^:]*\.)\w+/g)?.some((member) => !shown.has(member));
  const promised = expectKept(name, facts, isDemand);
  expect(promised.filter(isUnshown), `promised/${name}.txt has members that no user doc shows`).toEqual([]);
}

/** Every word that the user docs set as code. */
function namesInDocs() {
  const pages = readdirSync(join(projectRoot, "docs"), { recursive: true, encoding: "utf8" })
    .filter((page) => page.endsWith(".md") && !page.endsWith("architecture.md"))
    .map((page) => join("docs", page));
  const code = ["README.md", ...pages].flatMap(
    (page) => readFileSync(join(projectRoot, page), "utf8").match(/```[\s\S]*?```|`[^`]+`/g) ?? [],
  );
  return new Set(code.join(" ").match(/\w+/g));
}
