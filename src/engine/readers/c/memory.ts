// Most of a file is the same in its next version, so what was made of each piece of text is kept.
import { isDeepStrictEqual } from "node:util";
import { byCopiedText } from "../../../core/memo.js";
import type { World } from "./scope.js";

/** What a reading asked: for the macro at an offset, or with none for the meaning of a name. */
interface Question {
  name: string;
  offset?: number;
  answer: unknown;
}

/** A text may be read in a few ways, as in several builds. */
const MAX_READINGS = 6;
const MAX_QUESTIONS_A_CHARACTER = 8;

/** Runs `read` only if no earlier reading of the text, in the same context, would get the same answers from the world. */
export function remembering<Context, Result>(
  read: (text: string, world: World, context: Context) => Result,
): (text: string, world: World, context: Context) => Result {
  type Reading = { context: Context; questions: Question[]; result: Result };
  const memoryOf = byCopiedText((text) => ({ text, readings: [] as Reading[] }));
  return (slice, world, context) => {
    const { text, readings } = memoryOf(slice);
    for (const known of readings) {
      if (known.context === context && known.questions.every((question) => stillHolds(question, world)))
        return known.result;
    }
    const questions: Question[] = [];
    const note = <Answer>(name: string, offset: number | undefined, answer: Answer): Answer => {
      questions.push({ name, offset, answer });
      return answer;
    };
    const watched: World = {
      effort: world.effort,
      macro: (name, offset) => note(name, offset, world.macro(name, offset)),
      meaning: (name) => note(name, undefined, world.meaning(name)),
    };
    const result = read(text, watched, context);
    if (questions.length <= MAX_QUESTIONS_A_CHARACTER * text.length) readings.unshift({ context, questions, result });
    readings.splice(MAX_READINGS);
    return result;
  };
}

function stillHolds(question: Question, world: World): boolean {
  const { name, offset } = question;
  const answer = offset === undefined ? world.meaning(name) : world.macro(name, offset);
  if (answer === question.answer) return true;
  if (!isDeepStrictEqual(answer, question.answer)) return false;
  question.answer = answer;
  return true;
}
