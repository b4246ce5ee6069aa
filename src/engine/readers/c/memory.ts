// One text is read in several builds, in several files that include it, and in several excerpts. What was made of it is kept.
import { isDeepStrictEqual } from "node:util";
import { byCopiedText } from "../../../core/memo.js";
import { standardMacros } from "./macros.js";
import type { Meaning, World } from "./scope.js";

/** What a reading asked: for the macro at an offset, or with none for the meaning of a name. */
interface Question {
  name: string;
  offset?: number;
  answer: unknown;
}

interface Reading<Result> {
  context: string;
  /** The words that no directive named. Most questions are of these, and each is quick to ask again. */
  plainWords: readonly string[];
  questions: readonly Question[];
  result: Result;
}

/** A text may be read in a few ways, as in several builds. */
const MAX_READINGS = 16;
const MAX_QUESTIONS = 10_000;

/** Runs `read` only if no earlier reading of the text, in the same context, would get the same answers from the world. */
export function remembering<Result>(
  read: (text: string, world: World, context: string) => Result,
): (text: string, world: World, context: string) => Result {
  const memoryOf = byCopiedText((text) => ({ text, readings: [] as Reading<Result>[] }));
  return (slice, world, context) => {
    const { text, readings } = memoryOf(slice);
    const known = readings.find((reading) => reading.context === context && stillHolds(reading, world));
    if (known) return known.result;

    const plainWords = new Set<string>();
    const questions: Question[] = [];
    const askedMeanings = new Set<string>();
    const watched: World = {
      effort: world.effort,
      isPlain: world.isPlain,
      macro(name, offset) {
        if (plainWords.has(name) || world.isPlain(name)) {
          plainWords.add(name);
          return standardMacros().get(name);
        }
        const answer = world.macro(name, offset);
        questions.push({ name, offset, answer });
        return answer;
      },
      meaning(name) {
        const answer = world.meaning(name);
        if (!askedMeanings.has(name)) questions.push({ name, offset: undefined, answer });
        askedMeanings.add(name);
        return answer;
      },
    };
    const result = read(text, watched, context);
    if (questions.length <= MAX_QUESTIONS + text.length)
      readings.unshift({ context, plainWords: [...plainWords], questions, result });
    readings.splice(MAX_READINGS);
    return result;
  };
}

function stillHolds({ plainWords, questions }: Reading<unknown>, world: World): boolean {
  return (
    plainWords.every(world.isPlain) &&
    questions.every((question) => {
      const { name, offset } = question;
      // Two macros are the same exactly if their texts are, and `macroOf` then gives one object.
      if (offset !== undefined) return world.macro(name, offset) === question.answer;
      const answer = world.meaning(name);
      if (!isSameMeaning(answer, question.answer as Meaning | undefined)) return false;
      question.answer = answer;
      return true;
    })
  );
}

/** The last that was found to be the same as each. A thousand structs may ask for one enum that was read anew. */
const twins = new WeakMap<Meaning, Meaning>();

export function isSameMeaning(one: Meaning | undefined, other: Meaning | undefined): boolean {
  if (one === other || !one || !other) return one === other;
  if (twins.get(other) === one) return true;
  const isSame = isDeepStrictEqual(one, other);
  if (isSame) twins.set(other, one);
  return isSame;
}
