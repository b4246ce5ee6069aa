import { expect, test } from "vitest";
import { outlinerOf } from "../../../src/engine/history/outline.js";
import { Graph } from "../../../src/engine/judge/graph.js";
import { Dice } from "../../model/dice.js";

/** A history that grows at random, with a cache that lasts through it. */
function scene(dice: Dice) {
  const parents = new Map<string, string[]>([["c0", []]]);
  const results = new Map();
  const cache = { read: ({ subject }) => results.get(subject), write: ({ subject }, it) => results.set(subject, it) };
  const repository = {
    shallowCuts: async () => new Set(),
    resolve: async (id) => id,
    async commits({ include, exclude }) {
      const [wanted, hidden] = [include, exclude].map((tips) => new Graph(parents).ancestorsOf(tips));
      return [...parents].flatMap(([id, own]) => (wanted.has(id) && !hidden.has(id) ? { id, parents: own } : []));
    },
  };
  const recent = () => dice.pick([...parents.keys()].slice(-4));
  const grow = () => parents.set(`c${parents.size}`, [...new Set([recent(), ...(dice.chance(0.3) ? [recent()] : [])])]);
  return { parents, cache, repository, recent, grow };
}

test("an outline has what a gate asks for, and says of its commits what the whole history does", async () => {
  let leftOut = 0;
  for (let seed = 1; seed <= 150; seed++) {
    const dice = new Dice(seed);
    const { parents, cache, repository, recent, grow } = scene(dice);
    for (let round = 0; round < 6; round++) {
      for (let n = round === 0 ? 25 : 3; n > 0; n--) grow();
      const whole = new Graph(parents);
      const [main, head, release] = [recent(), recent(), dice.pick([...parents.keys()])];
      const [line, landed] = [whole.linesOf([main]), whole.ancestorsOf([main])];
      const [change, named] = [dice.pick([...line]), dice.pick([...landed])];
      const needs = { tips: [...new Set([main, release, head])], main, floor: main, lines: [release] };
      const outline = await (await outlinerOf(repository, cache, needs)).with([change], [named]);

      const kept = [...outline.parents.keys()];
      const among = (commits: Set<string>) => kept.filter((id) => commits.has(id));
      const unpublished = [...whole.ancestorsOf([head, release])].filter((id) => !landed.has(id));
      const exact = [named, ...unpublished, ...[...whole.linesOf([release, named])].filter((id) => !line.has(id))];
      expect(kept).toContain(change);
      expect(exact.map((id) => outline.parents.get(id))).toEqual(exact.map((id) => parents.get(id)));
      expect(among(outline.linesOf([main]))).toEqual(among(line));
      expect(kept.map((id) => among(outline.ancestorsOf([id])))).toEqual(
        kept.map((id) => among(whole.ancestorsOf([id]))),
      );
      leftOut += landed.size - among(landed).length;
    }
  }
  expect(leftOut).toBeGreaterThan(1000);
});
