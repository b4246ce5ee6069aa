/** The text with the line ends of another, as a checkout may have converted them. */
export function withLineEndsOf(model: string | undefined, text: string): string {
  if (!model?.includes("\n") || model.includes("\r\n") === text.includes("\r\n")) return text;
  return text.replace(/\r?\n/g, model.includes("\r\n") ? "\r\n" : "\n");
}

export function sameLines(a: string | undefined, b: string | undefined): boolean {
  return a === b || a?.replaceAll("\r\n", "\n") === b?.replaceAll("\r\n", "\n");
}
