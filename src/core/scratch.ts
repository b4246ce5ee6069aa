import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";

/** Lends a temporary folder, which is removed afterwards, on Ctrl-C too. */
export async function withScratchFolder<T>(
  use: (folder: string) => Promise<T>,
  prefix: string = join(tmpdir(), "intrinsic-ledger-"),
): Promise<T> {
  const folder = mkdtempSync(prefix);
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  const forget = onExit(remove, { alwaysLast: true });
  try {
    return await use(folder);
  } finally {
    forget();
    remove();
  }
}
