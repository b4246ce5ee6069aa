/** One word of a shell script, with its quotes. It is the source of a regular expression. */
export const WORD = String.raw`(?:'[^']*'|"[^"]*"|\\.|[^\s;&|()'"\\])+`;

/** A word as the program gets it, where it holds no expansion. */
export function unquoted(word: string): string {
  return word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, (_, single, double, escaped) => single ?? double ?? escaped);
}

export function wordsOf(command: string): string[] {
  return (command.match(new RegExp(WORD, "g")) ?? []).map(unquoted);
}

/** Every value that the words give a flag, as `--flag=value` or as `--flag value`. */
export function valuesOf(words: readonly string[], flag: string): string[] {
  return words.flatMap((word, index) => {
    if (word === flag) return words[index + 1] ?? [];
    return word.startsWith(`${flag}=`) ? word.slice(flag.length + 1) : [];
  });
}
