import fc from "fast-check";
import { expect, test } from "vitest";
import { overlapFinder } from "../../../src/engine/merge/sorted.js";

const range = fc.tuple(fc.nat(60), fc.nat(20)).map(([first, length]) => [first, first + length] as const);

test("the ranges that overlap another are those that a pass over all of them finds", () => {
  fc.assert(
    fc.property(fc.array(range, { maxLength: 40 }), range, (ranges, [first, last]) => {
      const overlapping = ranges.filter(([start, end]) => start <= last && first <= end);
      expect(overlapFinder(ranges, (own) => own)(first, last)).toEqual(overlapping.sort((a, b) => a[0] - b[0]));
    }),
    { seed: 1 },
  );
});
