// MERGES=10000 runs that many in all, and prints the share that were mended.
import { expect, test } from "vitest";
import { judgeLedger, mergeLedgers, parseLedger } from "../../../src/ledger.js";
import { Dice } from "../../model/dice.js";
import { lacks, Sandbox } from "../../support/sandbox.js";
import { type Habit, type Line, SYNTAXES, type Syntax } from "./syntaxes.js";

const EACH = Math.ceil(Number(process.env.MERGES ?? 600) / Object.keys(SYNTAXES).length);

/** The ID of each row by its turn, how that is written, and what any ID of the table is like. */
const HABITS: Record<Habit, [(turn: number) => number, (id: number) => string, (id: number) => boolean]> = {
  count: [(turn) => turn + 1, String, (id) => id > 0],
  implicit: [(turn) => turn, () => "", (id) => id >= 0],
  hex: [(turn) => turn + 7, (id) => `0x${id.toString(16).toUpperCase().padStart(4, "0")}`, (id) => id > 0],
  tens: [(turn) => turn * 10 + 10, String, (id) => id % 10 === 0],
  bits: [(turn) => 2 ** turn, String, (id) => Number.isInteger(Math.log2(id))],
  shifts: [(turn) => 2 ** turn, (id) => `1 << ${Math.log2(id)}`, (id) => Number.isInteger(Math.log2(id))],
  negative: [(turn) => -turn - 1, String, (id) => id < 0],
  byte: [(turn) => turn + 249, String, (id) => id < 256],
  ranges: [(turn) => (turn === 0 ? 1000 : turn), String, (id) => id < 20 || id === 1000],
};

interface Version {
  title: string;
  lines: Line[];
}

/** A base, and two sides that each add rows, some under the same names, and edit comments. */
function randomCase(syntax: Syntax, seed: number) {
  const dice = new Dice(seed);
  const [table, habit] = [`T${seed}`, dice.pick(syntax.habits)];
  const [idAt, spell, fits] = HABITS[habit];
  let notes = 0;
  const note = (chance: number) => (syntax.comment && dice.chance(chance) ? `note${notes++}.` : undefined);
  const line = (letter: string, turn: number): Line => {
    const [id, detail] = [idAt(turn), dice.pick([0, 0, 0, 1, 2])];
    return { name: `${table}_${letter}`, id, value: spell(id), detail, above: note(0.2), beside: note(0.15) };
  };
  const base: Version = { title: "title.", lines: [..."ABCD"].slice(0, dice.pick([3, 4])).map(line) };
  const isOrdered = habit === "implicit" || syntax.path === "abi-v1.toml";
  const edit = (): Version => {
    const lines = base.lines.map((old) => ({ ...old, above: note(0.05) ?? old.above }));
    for (const letter of new Set([1, 2, 3].slice(dice.pick([0, 1, 2])).map(() => dice.pick([..."GHJKLMNPQRSUVW"])))) {
      const at = isOrdered || dice.chance(0.8) ? lines.length : dice.pick([...lines.keys()]);
      lines.splice(at, 0, line(letter, lines.length));
    }
    return { title: note(0.1) ?? base.title, lines };
  };
  const [hasCount, hasLastComma] = [habit === "count" && dice.chance(0.5), syntax.comment && dice.chance(0.5)];
  const newline = dice.pick(["\n", "\n", "\n", "\r\n"]);
  const indent = /\.(csv|toml|yaml|td)$/.test(syntax.path) ? "" : "  ";
  const write = ({ title, lines }: Version) => {
    const rows = lines.map((own, n) => {
      const separator = n < lines.length - 1 || hasLastComma ? (syntax.separator ?? "") : "";
      const [above, beside] = [
        own.above && `${indent}${syntax.comment(own.above)}\n`,
        own.beside && ` ${syntax.comment(own.beside)}`,
      ];
      return `${above ?? ""}${indent}${syntax.row(own, table)}${separator}${beside ?? ""}\n`;
    });
    const facts = { isByte: habit === "byte", count: hasCount ? lines.length + 1 : undefined };
    return `${syntax.comment ? `${syntax.comment(title)}\n\n` : ""}${syntax.file(rows.join(""), table, facts)}`.replaceAll(
      "\n",
      newline,
    );
  };
  return { table, base, main: edit(), branch: edit(), write, spell, fits, hasCount, isOursMain: dice.chance(0.5) };
}

/** The merged text, once it is known to be right; or else the reason for the conflict. */
function mergeOnce(syntax: Syntax, seed: number): { text?: string; why?: string } {
  const { table, base, main, branch, write, spell, fits, hasCount, isOursMain } = randomCase(syntax, seed);
  const options = { path: syntax.path, table: syntax.path === "abi-v1.toml" ? undefined : (syntax.table ?? {}) };
  const [published, draft] = [write(main), write(branch)];
  const [ours, theirs] = isOursMain ? [published, draft] : [draft, published];
  const { text, findings, outcome } = mergeLedgers({ ...options, base: write(base), ours, theirs, published });
  const story = [`seed ${seed}`, published, draft, text ?? findings[0].message].join("\n=====\n");
  expect(outcome, story).toBe(text ? "pass" : "fail");
  if (!text) return { why: findings[0].message };

  const plain = text.replaceAll("\r\n", "\n");
  const ids = new Map(
    parseLedger(text, options).rows.map((row) => [row.catalogId.toUpperCase(), Number(row.abiId.replace("i", ""))]),
  );
  for (const line of main.lines) {
    expect(plain, story).toContain(syntax.row(line, table));
    expect(ids.get(line.name), story).toBe(line.id);
  }
  for (const line of branch.lines) {
    const id = ids.get(line.name) as number;
    expect(plain, story).toContain(syntax.row({ ...line, id, value: spell(id) }, table));
    expect(fits(id), story).toBe(true);
  }
  const names = new Set([...main.lines, ...branch.lines].map(({ name }) => name));
  expect(new Set([...names].map((name) => ids.get(name))).size, story).toBe(names.size);
  if (hasCount && /count/.test(published)) expect(plain, story).toMatch(new RegExp(`count\\W+${names.size + 1}\\b`));

  // A comment stays, and once, unless a side replaced it.
  const [old, ...now] = [write(base), published, draft].map((own) => own.match(/note\d+\./g) ?? []);
  const due = now.flat().filter((note) => !old.includes(note) || now.every((own) => own.includes(note)));
  expect((text.match(/note\d+\./g) ?? []).sort(), story).toEqual([...new Set(due)].sort());
  expect(new Set(text.match(/\r?\n/g)).size, story).toBe(1);
  expect(judgeLedger(text, { ...options, published }).findings, story).toEqual([]);
  return { text };
}

for (const [name, syntax] of Object.entries(SYNTAXES)) {
  test.skipIf(lacks(syntax.tool ?? syntax.parse))(`a random merge of ${name} is a conflict, or loses nothing`, () => {
    const results = Array.from({ length: EACH }, (_, seed) => mergeOnce(syntax, seed));
    const texts = results.flatMap(({ text }) => text ?? []);
    const reasons = results.flatMap(({ why }) => why ?? []);
    if (process.env.MERGES) console.log(`${name}: ${texts.length} of ${EACH} mended`);
    expect(texts.length).toBeGreaterThan(EACH / 2);
    // Every conflict is one that the two sides really have, or else a macro would be cut off from its group.
    expect(
      reasons.filter((why) => !/on both sides|in different ways|no ID is free|would go|\*.* has no place/.test(why)),
    ).toEqual([]);

    for (const text of texts) expect(() => syntax.parse?.(text), text).not.toThrow();
    if (syntax.parse) return;
    const files = texts.map((_, n) => `m${n}${syntax.path}`);
    const folder = new Sandbox().write(Object.fromEntries(files.map((file, n) => [file, texts[n]])));
    const { status, output } = folder.run(syntax.tool, syntax.args(files, folder));
    expect(status, output).toBe(0);
  });
}
