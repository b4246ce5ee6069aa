import { inertMarkup } from "../inert.js";

/** HTML that we wrote. Any other value is text, and is escaped where it is used. */
export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | undefined | readonly Content[];

/** A template that escapes each value, in text and in quoted attributes alike. `false` and `undefined` leave nothing. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, n) => part + sourceOf(values[n])).join(""));
}

function sourceOf(content: Content): string {
  if (content === undefined || content === false) return "";
  if (content instanceof Markup) return content.source;
  if (typeof content === "object") return content.map(sourceOf).join("");
  return inertMarkup(String(content));
}
