import { afterEach, expect, test, vi } from "vitest";
import { clearProgress, progress } from "../../src/cli/progress.js";

afterEach(() => {
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
});

test.each([
  [false, []],
  [true, ["\r\x1b[Kprobing 1 of 9", "\r\x1b[K"]],
])("progress is drawn, seldom, and erased, only on a terminal: %s", (isTTY, expected) => {
  const written: string[] = [];
  vi.stubEnv("TERM", "xterm");
  vi.stubGlobal("process", { ...process, stderr: { isTTY, write: (text: string) => written.push(text) } });
  vi.spyOn(Date, "now").mockReturnValue(1000);
  const update = progress("probing");
  update(1, 9);
  update(2, 9);
  clearProgress();
  expect(written).toEqual(expected);
});
