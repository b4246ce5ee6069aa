import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";

/** The promised facts that no longer hold, and the new ones that would break a caller. */
export function breaks(promised: string[], facts: string[], isDemand = (_fact: string, _promised: string[]) => false) {
  return [
    ...promised.filter((fact) => !facts.includes(fact)).map((fact) => `gone: ${fact}`),
    ...facts.filter((fact) => !promised.includes(fact) && isDemand(fact, promised)).map((fact) => `demanded: ${fact}`),
  ];
}

/**
 * Holds facts against promised/NAME.txt. `npm run promise` accepts additions. It cannot accept a break: that takes an
 * edit of the file by hand, and a new major version.
 */
export async function expectPromised(name: string, found: string[], isDemand?: Parameters<typeof breaks>[2]) {
  const path = fileURLToPath(new URL(`promised/${name}.txt`, import.meta.url));
  const promised = existsSync(path) ? readFileSync(path, "utf8").split(/\r?\n/).filter(Boolean) : [];
  const facts = [...new Set(found)].sort();
  expect(breaks(promised, facts, isDemand), `this breaks tests/compatibility/promised/${name}.txt`).toEqual([]);
  await expect(`${facts.join("\n")}\n`, "to promise these additions, run: npm run promise").toMatchFileSnapshot(path);
}
