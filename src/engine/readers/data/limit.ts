import { MAX_JSON_VALUES } from "../../../core/document.js";
import { InvalidInput } from "../../../core/errors.js";
import { plural } from "../../../core/text.js";

/** Gives a function that counts a file's values, and throws once they pass the limit. */
export function valueCounter(path: string): (more?: number) => number {
  let values = 0;
  return (more = 1) => {
    values += more;
    if (values <= MAX_JSON_VALUES) return values;
    const message = `the file holds more than the limit of ${plural(MAX_JSON_VALUES, "value")}`;
    throw new InvalidInput({ path, message, help: "check that this is the right file, or split it into several" });
  };
}
