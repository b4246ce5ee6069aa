import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { CannotCheck } from "../../core/errors.js";
import { describeEnd, runProcess } from "../../core/process.js";
import { withScratchFolder } from "../../core/scratch.js";
import { findProgram } from "./find.js";

const VARIABLE = "INTRINSIC_LEDGER_CHROMIUM";
const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge", "chrome"];
const USUAL_PLACES = [
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
];

/** A browser that only shows local files has no reason to touch the network. */
export const OFFLINE_FLAGS: readonly string[] = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

const PRINT_LIMIT_MS = 30 * 60_000;

/** The program that a flag or the variable names; else the first Chromium on `PATH` or in a usual place. */
export function findChromium(named: string | undefined = process.env[VARIABLE] || undefined): string | undefined {
  if (named !== undefined) return named;
  return NAMES.map(findProgram).find(Boolean) ?? USUAL_PLACES.find(existsSync);
}

export function requireChromium(named?: string): string {
  const program = findChromium(named);
  if (program !== undefined) return program;
  throw new CannotCheck({
    message: "a PDF is printed by Chromium, and none was found",
    help: `install Chromium or Chrome, or name one with --chromium or ${VARIABLE}; the other outputs need none`,
  });
}

/** Bookmarks come from the headings, and need a tagged PDF, which is slower to make. */
export function printToPdf(program: string, html: string, { bookmarks }: { bookmarks: boolean }): Promise<Uint8Array> {
  return withScratchFolder(async (folder) => {
    const [input, output] = [join(folder, "manual.html"), join(folder, "manual.pdf")];
    writeFileSync(input, html);
    const args = [
      "--headless",
      ...OFFLINE_FLAGS,
      // Chromium refuses to start its sandbox as root.
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      `--user-data-dir=${join(folder, "profile")}`,
      "--no-pdf-header-footer",
      bookmarks ? "--generate-pdf-document-outline" : "--disable-pdf-tagging",
      `--print-to-pdf=${output}`,
      pathToFileURL(input).href,
    ];
    const ran = await runProcess(program, args, { timeoutMs: PRINT_LIMIT_MS });
    if (ran.status === 0 && existsSync(output)) return readFileSync(output);
    throw new CannotCheck({
      message: `${program} printed no PDF: it ${describeEnd(ran)}`,
      excerpt: ran.stderr.split("\n").filter(Boolean).slice(-5),
      help: "name a working Chromium with --chromium; a confined one, such as a snap, needs a TMPDIR that it may read",
    });
  });
}
