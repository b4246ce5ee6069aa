const MOST_LINES = 200;

/** The comment that opens a file, if it speaks of a licence or a copyright: its lines up to the second rule. */
export function licenceNotice(text: string): string | undefined {
  const comment: string[] = [];
  for (const line of text.trimStart().split("\n", MOST_LINES)) {
    // In C, `#` before a word starts a directive, and no comment.
    const words = line.match(/^(?:\/\/|#(?![a-z]))(.*)/)?.[1];
    if (words === undefined) break;
    const isClosingRule = words.includes("===") && comment.some((kept) => /licen[cs]e|copyright \(/i.test(kept));
    if (isClosingRule) break;
    const isRuleOrShebang = /==[-=]|^!/.test(words);
    if (!isRuleOrShebang) comment.push(words.replace(/^ /, "").trimEnd());
  }
  const notice = comment.join("\n").trim();
  return /licen[cs]e|copyright/i.test(notice) ? notice : undefined;
}
