import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { OFFLINE_FLAGS } from "../../../src/intrinsics/toolchain/chromium.js";
import type { Sandbox } from "../../support/sandbox.js";
import { browser } from "./support.js";

/** Keeps Chromium running for a suite, and gives the function that opens a site in it. */
export function useBrowser() {
  let running: Browser;
  beforeAll(async () => {
    const chromiumSandbox = process.getuid?.() !== 0;
    running = await chromium.launch({ executablePath: browser, args: [...OFFLINE_FLAGS], chromiumSandbox });
  });
  afterAll(() => running.close());

  /** The test fails on any console message, failed load or request that is not for a file. */
  return async function open(site: Sandbox, suffix = "", options: BrowserContextOptions = {}, file = "index.html") {
    const page = await running.newPage(options);
    const troubles: string[] = [];
    page.on("console", (message) => troubles.push(message.text()));
    page.on("pageerror", (error) => troubles.push(error.message));
    page.on("request", (request) => /^(file|data):/.test(request.url()) || troubles.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(troubles).toEqual([]);
    });
    await page.goto(pathToFileURL(site.path(file)) + suffix);
    const results = () => page.locator("#results li > a > code").allTextContents();
    const search = (text: string) => page.fill("[name=q]", text).then(results);
    const article = () => page.locator("article").innerText();
    return { page, results, search, article };
  };
}
