import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { lacks } from "../../support/sandbox.js";
import { useBrowser } from "./browser.js";
import { browser, built, fixture, siteOf } from "./support.js";

const operations = (page: Page) => page.locator("article tr:visible td:first-child > a").allTextContents();
const scrolled = (page: Page) => page.evaluate<number>("Math.round(scrollY)");

/** Keeps a script from loading until the returned function is called. */
async function holdBack(page: Page, name: string) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(`**/assets/${name}`, (route) => released.then(() => route.continue()));
  return release;
}

describe.skipIf(lacks(browser))("reading the site in Chromium", () => {
  const open = useBrowser();

  test("a chapter lists what runs on the chosen GPU or platform", async () => {
    const { page, article } = await open(await siteOf("ldmatrix"), "?target=sm_80", {}, "ldmatrix/index.html");
    expect(await operations(page)).toEqual(["ldmatrix"]);
    expect(await article()).toMatch(/1 of 2 operations for sm_80.*\d+ of 36/s);
    await page.selectOption("[name=target]", "");
    expect(await operations(page)).toEqual(["ldmatrix", "stmatrix"]);

    const intel = await open(await built({ from: "genx", file: fixture("genx/definitions.py") }), "?q=twice");
    await intel.page.click("#results a");
    await intel.page.click(".crumb a");
    await intel.page.waitForURL(/\/index\.html$/);
    await intel.page.selectOption("[name=target]", "Odd");
    expect(await intel.article()).toMatch(/operations for Odd.*twice.*1 of 2/s);
  });

  test("a page reads without the index, and keeps what is typed meanwhile", async () => {
    const site = await siteOf("dotprod");
    const { page, article, results } = await open(site);
    const [releaseIndex, releaseState] = [await holdBack(page, "entries.js"), await holdBack(page, "state.js")];
    await page.goto(`${pathToFileURL(site.path("dotprod/dp4a.html"))}#i0003`, { waitUntil: "commit" });
    await page.fill("[name=q]", "dp2a");
    releaseState();
    await expect.poll(() => page.textContent("#results h1")).toBe("Loading the index…");
    expect(await page.inputValue("[name=q]")).toBe("dp2a");

    await page.fill("[name=q]", "");
    expect(await article()).toContain("dp4a.u32.u32 d, a, b, c;");
    await page.fill("[name=q]", "dp2a_hi");
    releaseIndex();
    await expect.poll(results).toContain("dp2a_hi_s32");
  });

  test("Back and reload keep the longer list, the variant box and the place on the page", async () => {
    const { page, search, results } = await open(await siteOf("mma"), "", { viewport: { width: 900, height: 500 } });
    await search("mma");
    await page.click("text=Show more");
    const link = page.locator("#results li > a").nth(150);
    await link.scrollIntoViewIfNeeded();
    const place = await scrolled(page);
    await link.click();
    await page.waitForURL(/mma\//);
    expect(await scrolled(page)).toBe(0);

    await page.fill(".narrow", "m16n8k16");
    const narrowed = await page.textContent(".narrowed");
    await page.evaluate("scrollTo(0, 700)");
    await page.reload();
    await expect.poll(() => scrolled(page)).toBe(700);
    expect([await page.inputValue(".narrow"), await page.textContent(".narrowed")]).toEqual(["m16n8k16", narrowed]);

    await page.goBack();
    await expect.poll(async () => (await results()).length).toBe(198);
    await expect.poll(() => scrolled(page)).toBe(place);
  });

  test("a table of variants is one tab stop", async () => {
    const { page } = await open(await siteOf("ldmatrix"), "", {}, "ldmatrix/ldmatrix.html");
    await page.focus(".narrow");
    for (const key of ["Tab", "ArrowDown"]) await page.keyboard.press(key);
    expect(await page.locator("tbody tr:nth-child(2).chosen a:focus").count()).toBe(1);
    await page.keyboard.press("Tab");
    expect(await page.textContent(":focus")).toBe("Permanent link");
  });

  test("on a phone, tables are whole and break no word", async () => {
    const site = await siteOf("cluster", "mma", "tensor_copy", "convert_narrow");
    const { page } = await open(site, "", { viewport: { width: 390, height: 800 } });
    for (const path of ["index.html", "mma/index.html", "tensor_copy/cp-async-bulk-tensor.html"]) {
      await page.goto(`${pathToFileURL(site.path(path))}`);
      const cut = await page.$$eval(
        ".scroll",
        (boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).length,
      );
      const broken = await page.$$eval("td a, td a code, td:first-child > code", (nodes) =>
        nodes
          .flatMap((node) => [...node.childNodes].filter((child) => child.nodeType === child.TEXT_NODE))
          .flatMap((text) =>
            [...text.textContent.matchAll(/[a-z\d]+/gi)].flatMap(({ 0: word, index }) => {
              const range = document.createRange();
              range.setStart(text, index);
              range.setEnd(text, index + word.length);
              return range.getClientRects().length > 1 ? word : [];
            }),
          ),
      );
      expect({ path, cut, broken }).toEqual({ path, cut: 0, broken: [] });
    }
  });
});
