import type { Settle } from "./toml.js";

// A conflict is first written as comments around our side, so that the text is still valid TOML and can be worked on.
const HIDDEN = "#conflict:";
const HIDDEN_LINES = new RegExp(`^${HIDDEN}`, "gm");

export function hiddenConflict(labels: { ours: string; theirs: string }): Settle {
  const hide = (text: string): string => text.replace(/.*\n/g, (line) => HIDDEN + line);
  return (ours, theirs) =>
    `${hide(`<<<<<<< ${labels.ours}\n`)}${ours}${hide(`=======\n${theirs}>>>>>>> ${labels.theirs}\n`)}`;
}

/** Turns hidden conflicts into Git's markers. */
export function showConflicts(text: string): string {
  return text.replace(HIDDEN_LINES, "");
}

/** The line of each conflict's first marker. */
export function conflictLines(text: string): number[] {
  return text.split("\n").flatMap((line, index) => (line.startsWith("<<<<<<< ") ? index + 1 : []));
}
