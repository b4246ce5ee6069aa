import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { list } from "../../../src/index.js";
import { cudaOxideRepository } from "../../support/cuda-oxide.js";
import { prepared } from "../../support/prepared.js";
import { lacks } from "../../support/sandbox.js";
import { useBrowser } from "./browser.js";
import { browser, built, catalogFolder, deadLinks, filesOf, fixture, toyShard } from "./support.js";

describe.skipIf(lacks(browser))("the site in Chromium", () => {
  const open = useBrowser();

  const ownCatalog = prepared(() => catalogFolder(["dotprod", "mma"], { toy: toyShard() }));
  const siteOfOwn = prepared(async () => built({ repoRoot: (await ownCatalog()).root }));

  async function ownSite() {
    const { entries = [] } = await list({ repoRoot: (await ownCatalog()).root });
    const abiIdOf = (name: string) => entries.find(({ id }) => id === name)?.abi_id ?? "";
    return { site: await siteOfOwn(), entries, abiIdOf };
  }

  test("pointing at a thread lights up its elements in every operand's layout", async () => {
    const { site, abiIdOf } = await ownSite();
    const { page } = await open(site, `#${abiIdOf("mma_m16n8k16_f32_f16_f16_f32")}`);
    const lit = () => page.locator(".layout .lit:visible small").allTextContents();

    await page.locator(".layout:visible tbody tr").nth(9).locator("td").nth(1).hover();
    expect(await lit()).toEqual(["0–1", "4–5", "2–3", "6–7", "0–1", "2–3", "0–1", "2–3"]);
    const chooser = page.locator(".layout:visible input").first();
    expect(await chooser.inputValue()).toBe("5");
    await chooser.fill("31");
    expect(await page.locator(".layout:visible tr:last-child td:last-child.lit").count()).toBe(3);
  });

  test("search finds a part of any name, as one types", async () => {
    const { site, entries, abiIdOf } = await ownSite();
    const { page, results, search } = await open(site);

    expect(await search(abiIdOf("dp4a_u32"))).toEqual(["dp4a_u32"]);
    expect(await search("llvm.nvvm.idp4a")).toHaveLength(4);
    expect(await search("DP4A.S32")).toEqual(["dp4a_s32", "dp4a_s32_u32"]);
    expect(await search("__nv_idp4a_u_u")).toEqual(["dp4a_u32"]);
    expect(await search("small numbers")).toEqual(["toy_mul24"]);
    expect(await search("<b>(")).toEqual([]);

    await search("");
    await page.locator("[name=q]").pressSequentially("k16");
    const k16 = entries.filter(({ id }) => id.includes("k16")).map(({ id }) => id);
    expect(k16.length).toBeGreaterThan(10);
    expect((await results()).sort()).toEqual(k16.sort());
    expect(deadLinks(site.root, filesOf(site.root, ".html"))).toEqual([]);
  });

  test("filters say what runs on a GPU, live in the URL and outlast a reload", async () => {
    const { site, entries } = await ownSite();
    const { page, results } = await open(site);
    const status = () => page.locator("#results h1").textContent();

    for (const target of ["sm_61", "sm_90", "sm_90a", "sm_120f"]) {
      await page.selectOption("[name=target]", target);
      expect(await status()).toBe(`${entries.filter(({ targets }) => targets.includes(target)).length} entries`);
    }
    expect(await results()).toHaveLength(100);
    await page.click("text=Show more");
    expect((await results()).length).toBeGreaterThan(100);

    await page.selectOption("[name=family]", "toy");
    await page.selectOption("[name=target]", "sm_90a");
    await page.selectOption("[name=ptx]", "7.8");
    expect(await status()).toBe("No entry matches");
    await page.selectOption("[name=ptx]", "8.0");
    expect(new URL(page.url()).search).toBe("?family=toy&target=sm_90a&ptx=8.0");
    await page.reload();
    expect(await results()).toEqual(["toy_mul24"]);

    await page.click("#results a");
    await page.waitForURL(/toy_mul24.html/);
    await page.goBack();
    await expect.poll(results).toEqual(["toy_mul24"]);
  });

  test("a permanent link leads to its variant alone, and so does a reload", async () => {
    const { site, abiIdOf } = await ownSite();
    const { page, article } = await open(site, `#${abiIdOf("dp4a_u32_s32")}`);
    await page.waitForURL(/dp4a.html#i\d+$/);
    await page.reload();
    expect(await article()).toContain("dp4a.u32.s32 d, a, b, c;");
    expect(await article()).not.toContain("dp4a.s32.s32");

    await page.click(`#${abiIdOf("dp4a_s32")}`);
    expect(await article()).toContain("dp4a.s32.s32 d, a, b, c;");
    expect(await page.getAttribute("text=Permanent link", "href")).toBe(`../index.html#${abiIdOf("dp4a_s32")}`);
  });

  test("the keyboard alone searches, opens a page and changes the variant", async () => {
    const { site, abiIdOf } = await ownSite();
    const { page } = await open(site);
    await page.keyboard.type("/dp4a");
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await page.waitForURL(new RegExp(`dp4a.html#${abiIdOf("dp4a_s32_u32")}$`));

    await page.focus("tr.chosen a");
    await page.keyboard.press("ArrowDown");
    expect(await page.textContent(".shown code")).toBe("dp4a_u32");
    await page.keyboard.type("/mma");
    expect(await page.isVisible("article")).toBe(false);
    await page.keyboard.press("Escape");
    expect(await page.isVisible("article")).toBe(true);
  });

  test("a long table can be narrowed, and fits a dark phone", async () => {
    const { site, entries } = await ownSite();
    const last = entries.findLast(({ instruction }) => instruction.startsWith("mma.sync.aligned.m16n8k16"));
    const { page } = await open(site, `#${last?.abi_id}`, {
      viewport: { width: 360, height: 700 },
      colorScheme: "dark",
    });
    await page.waitForURL(/mma\//);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
    expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(18, 22, 29)");

    await page.fill(".narrow", "m16n8k16 bf16");
    const names = await page.locator(".variants tbody tr:visible .name").allTextContents();
    expect(names.length).toBeGreaterThan(0);
    for (const name of names) expect(name).toMatch(/m16n8k16.*bf16/);
  });

  test("with no script, every variant is in view", async () => {
    const { site } = await ownSite();
    const { page, article } = await open(site, "", { javaScriptEnabled: false });
    await page.goto(`${pathToFileURL(site.path("dotprod/dp4a.html"))}`);
    expect(await article()).toMatch(/dp4a\.s32\.s32 d.*dp4a\.u32\.s32 d/s);
  });

  test("markup in a shard is text on its page and in the results", async () => {
    const text = `</script><img src=x> <b>"bold"</b> &amp; it's \` alone`;
    const repo = await catalogFolder([], { toy: toyShard({ summary: text, description: text }, { title: text }) });
    const { page, search, article } = await open(await built({ repoRoot: repo.root }));
    await search("toy");
    expect(await page.textContent("#results p")).toBe(text);
    await page.keyboard.press("Enter");
    await page.waitForURL(/toy_mul24/);
    expect((await article()).split(text)).toHaveLength(4);
    expect(await page.locator("img, b").count()).toBe(0);
  });

  test("cuda-oxide's manual has search, filters and permanent links, and fits a phone", async () => {
    const site = await built({ repoRoot: cudaOxideRepository().root });
    const { page, results, search, article } = await open(site, "", { viewport: { width: 360, height: 700 } });
    expect(await search("old::dot_unsigned")).toEqual(["dot_unsigned"]);
    await search("");
    await page.selectOption("[name=target]", "sm_50");
    expect(await results()).toEqual(["lane", "meet"]);

    await search("i0002");
    await page.selectOption("[name=target]", "sm_61");
    await page.click("#results a");
    await page.waitForURL(/dp4a.html\?target=sm_61#i0002$/);
    expect(await article()).toContain("toy::dots::dot_unsigned");
    expect(await article()).not.toContain("toy::dots::dot_signed");
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  });

  test("another vendor's manual has search and a filter of its own", async () => {
    const { page, results, search } = await open(await built({ from: "genx", file: fixture("genx/definitions.py") }));
    expect(await search("mark_here")).toEqual(["llvm.genx.mark.here"]);
    await search("twice");
    await page.selectOption("[name=target]", "Odd");
    expect(await results()).toEqual(["llvm.genx.utwice"]);
  });
});
