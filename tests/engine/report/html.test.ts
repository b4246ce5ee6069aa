import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { gateReport } from "../../../src/core/report.js";
import { auditHistory, renderHtml } from "../../../src/index.js";
import { findChromium, OFFLINE_FLAGS } from "../../../src/intrinsics/toolchain/chromium.js";
import { ledgerText, row } from "../../support/ledger.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import { lacks, Sandbox } from "../../support/sandbox.js";

const SUBJECT = 'Drop </title></svg><img src=x> & "more"';

/** Three rows, a release, a retirement, and then a removal. */
function history() {
  const repo = Sandbox.repository();
  repo.commit({
    [LEDGER]: ledgerText([row(1), row(2), row(3)]),
    [POLICY]: 'schema = 1\n[history]\nreleases = ["v*"]\n',
  });
  repo.git("tag", "--annotate", "--message", "Release", "v1<b>");
  const retired = row(1, "op1", { status: "tombstone" });
  repo.commit({ [LEDGER]: ledgerText([retired, row(2), row(3), row(4)]) });
  const removal = repo.commit({ [LEDGER]: ledgerText([retired, row(2), row(4)]) }, SUBJECT);
  return { repo, removal };
}

test("both back ends date the releases, and the library gives the page that the command prints", async () => {
  const { repo } = history();
  const [commit, time] = repo.git("log", "-1", "--format=%H %ct", "v1<b>").split(" ");
  const date = new Date(Number(time) * 1000).toJSON().replace(".000", "");
  const printed = repo.cli("audit", "--format", "html");
  expect(printed.status).toBe(1);
  for (const backend of ["native", "isomorphic"] as const) {
    const report = await auditHistory({ repoRoot: repo.root, backend });
    expect(report.releases).toEqual([{ name: "v1<b>", commit, date }]);
    expect(renderHtml(report)).toBe(printed.stdout);
  }
});

test("an audit that could not be made gives a page that says why", () => {
  const { status, stdout } = history().repo.cli("audit", "absent", "--format", "html");
  expect(status).toBe(2);
  expect(stdout).toMatch(/Could not check.*check\/unverified.*absent/s);
});

test("a report with no timeline is refused", () => {
  expect(() => renderHtml(gateReport("check", "") as never)).toThrow(/timeline/);
});

describe.skipIf(lacks(findChromium()))("the page in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    const chromiumSandbox = process.getuid?.() !== 0;
    browser = await chromium.launch({ executablePath: findChromium(), args: [...OFFLINE_FLAGS], chromiumSandbox });
  });
  afterAll(() => browser.close());

  /** The test fails on any console message, and on any request but the page's own. */
  async function open(text: string) {
    const url = pathToFileURL(new Sandbox().write({ "audit.html": text }).path("audit.html")).href;
    const page = await browser.newPage();
    const troubles: string[] = [];
    page.on("console", (message) => troubles.push(message.text()));
    page.on("request", (request) => request.url() === url || troubles.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(troubles).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  test("a fault's mark lies where its band ends, and leads to its row and its commit", async () => {
    const { repo, removal } = history();
    const page = await open(repo.cli("audit", "--format", "html").stdout);
    const mark = page.locator(".mark.error circle");
    const [dot, band] = [await mark.boundingBox(), await page.locator("rect.removed").boundingBox()];
    if (!dot || !band) throw new Error("nothing is drawn");
    expect(dot.x + dot.width / 2).toBeCloseTo(band.x, 0);
    expect(dot.y + dot.height / 2).toBeCloseTo(band.y + band.height / 2, 0);
    expect(await page.locator("rect.retired").textContent()).toMatch(/^i0001 retired/);
    expect(await page.locator("g.release text").textContent()).toBe("v1<b>");

    await mark.click();
    const fault = await page.locator(":target").innerText();
    for (const part of ["ledger/entry-removed", "i0003 op3", removal, SUBJECT]) expect(fault).toContain(part);
    await page.click(":target dd a");
    expect(await page.locator("tr:target").isVisible()).toBe(true);
    expect(await page.locator("tr:target").innerText()).toContain("1 removed: i0003");
    expect(await page.locator("img, b").count()).toBe(0);

    const paper = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const light = await paper();
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await paper()).not.toBe(light);
  });

  test("50 tables of 10,000 sparse IDs make a small page, in which one changed ID still shows", async () => {
    const none = { added: [], retired: [], changed: [], removed: [], revived: [] };
    const added = Array.from({ length: 10_000 }, (_, n) => String(n < 9999 ? n : 2n ** 63n));
    const timeline = [{ added }, { changed: ["5000"] }].flatMap((change, n) =>
      Array.from({ length: 50 }, (_, table) => {
        const commit = { commit: String(n).repeat(40), date: `202${n}-01-01T00:00:00Z`, subject: "Change" };
        return { ...commit, path: "ids.json", table: `Table${table}`, rows: 10_000, ...none, ...change };
      }),
    );
    const text = renderHtml({ ...gateReport("audit", ""), timeline });
    expect(text.length).toBeLessThan(300_000);
    const page = await open(text);
    await page.setViewportSize({ width: 400, height: 800 });
    await page.click("nav >> text=Table49");
    expect((await page.locator(":target rect.changed").boundingBox())?.height).toBeGreaterThanOrEqual(1);
    expect(await page.locator(":target text.id").last().textContent()).toBe("9223372036854775808");
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(400);
  });
});
