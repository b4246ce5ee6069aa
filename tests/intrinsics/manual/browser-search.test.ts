import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { lacks } from "../../support/sandbox.js";
import { useBrowser } from "./browser.js";
import { browser, built, fixture, siteOf } from "./support.js";

const textOf = (page: Page, selector: string) => page.locator(selector).innerText();
const variants = (page: Page) => page.locator(".variants tbody tr:visible .name").allTextContents();

describe.skipIf(lacks(browser))("searching and filtering in Chromium", () => {
  const open = useBrowser();

  test("a line of code or a CUDA name finds its entry first", async () => {
    const { search } = await open(await siteOf("dotprod", "sreg", "barrier", "warp", "ldmatrix", "atomic"));
    const firsts = {
      "@%p1 dp4a.s32.u32 %r4, %r1, %r2, %r3;": "dp4a_s32_u32",
      "bar.sync 1, 64;": "bar_sync_count",
      "ldmatrix.sync.aligned.x4.m8n8.shared.b16": "ldmatrix_m8n8_x4_shared_b16",
      "%tid.x": "tid_x",
      "@llvm.nvvm.idp4a.s.u": "dp4a_s32_u32",
      "ptx_dp4a_u32(a, b, c)": "dp4a_u32",
      __syncthreads: "bar_sync",
      __ballot_sync: "vote_sync_ballot",
      "threadIdx.x": "tid_x",
      atomicAdd: expect.stringMatching(/^atom_.*add/),
    };
    for (const [query, id] of Object.entries(firsts)) expect((await search(query))[0], query).toEqual(id);
  });

  test("a GenX name may have type suffixes", async () => {
    const { search } = await open(await built({ from: "genx", file: fixture("genx/definitions.py") }));
    expect(await search("call <8 x i32> @llvm.genx.utwice.v8i32.i16(i16 %x)")).toEqual(["llvm.genx.utwice"]);
  });

  test("words find operations, and a hit on a name hides no other", async () => {
    const { search } = await open(await siteOf("dotprod", "shuffle", "warp", "ldmatrix", "mma"));
    expect((await search("warp shuffle"))[0]).toMatch(/^shfl/);
    for (const words of ["matrix multiply", "tensor core"]) expect((await search(words))[0]).toMatch(/^mma/);
    expect((await search("matrix")).slice(0, 20).join()).toMatch(/ldmatrix.*,mma_/);
  });

  test("a GPU becomes the filter, an exclusion gives its reason, and a typo gets near matches", async () => {
    const { page, search, results } = await open(await siteOf("dotprod", "cluster", "internal"));
    expect((await search("sm_61")).join()).not.toContain("mapa");
    expect(await search("H100")).toContain("mapa");
    expect(await textOf(page, "#results")).toContain("H100, which is sm_90a");
    await page.keyboard.press("Enter");
    expect([await page.inputValue("[name=target]"), await page.inputValue("[name=q]")]).toEqual(["sm_90a", ""]);

    expect(await search("llvm.nvvm.reflect")).toEqual([]);
    expect(await textOf(page, "#results")).toContain("left out of the catalog. Internal to the compiler.");

    expect(await search("dp4a_s23")).toEqual([]);
    await page.click("#results a:text-is('dp4a_s32')");
    await expect.poll(results).toContain("dp4a_s32");
  });

  test("narrowing a table shows a variant that is left, and says how many are", async () => {
    const { page, article } = await open(await siteOf("ldmatrix"), "", {}, "ldmatrix/ldmatrix.html");
    const opcode = "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16";
    await page.fill(".narrow", opcode);
    expect(await variants(page)).toEqual(["ldmatrix_m8n8_x4_trans_shared_b16"]);
    expect(await article()).toContain(`${opcode} {`);
    expect(await textOf(page, ".narrowed")).toMatch(/^1 of \d+ variants/);

    await page.fill(".narrow", "sm_80");
    expect(await variants(page)).toSatisfy((names) => names.length > 0 && names.every((name) => /m8n8/.test(name)));

    await page.fill(".narrow", "nothing like it");
    expect(await textOf(page, ".narrowed")).toMatch(/^None of/);
    expect(await article()).not.toContain("ldmatrix.sync.aligned.m");
  });

  test("the filters follow the reader to a result and a chapter, and narrow the variants", async () => {
    const { page, search, article } = await open(await siteOf("ldmatrix", "cluster"), "?target=sm_80&ptx=7.0");
    const filters = () => Promise.all([page.inputValue("[name=target]"), page.inputValue("[name=ptx]")]);
    await search("ldmatrix");
    await page.click("#results li a");
    await page.waitForURL(/ldmatrix\.html/);
    expect(await filters()).toEqual(["sm_80", "7.0"]);
    expect(await variants(page)).toSatisfy((names) => names.length > 0 && names.every((name) => /m8n8/.test(name)));

    await page.selectOption("[name=target]", "sm_70");
    expect(await article()).toContain("It does not run on sm_70 with PTX 7.0.");
    await page.click("nav >> text=Clusters");
    await page.waitForURL(/cluster\/index\.html/);
    expect([await filters(), await page.isVisible("article")]).toEqual([["sm_70", "7.0"], true]);
    expect(await search("mapa")).toEqual([]);
    expect(await textOf(page, "#results")).toMatch(/The filters hide \d+ entries/);

    await page.click(".brand");
    await page.waitForURL(/#content$/);
    expect([await filters(), await page.isVisible("article")]).toEqual([["sm_70", "7.0"], true]);
  });

  test("the variant outlasts skipping to the content, and Back from a search returns to it", async () => {
    const { page, article } = await open(await siteOf("dotprod"), "#i0003", {}, "dotprod/dp4a.html");
    await page.focus(".skip");
    await page.keyboard.press("Enter");
    expect(await page.evaluate("document.activeElement.id")).toBe("content");
    await page.reload();
    expect(await textOf(page, ".shown > code")).toBe("dp4a_u32");

    await page.locator("[name=q]").pressSequentially("dp2a");
    expect(await page.isVisible("article")).toBe(false);
    await page.evaluate("history.back()");
    await expect.poll(() => page.isVisible("article")).toBe(true);
    expect([await page.inputValue("[name=q]"), await article()]).toEqual(["", expect.stringContaining("dp4a.u32.u32")]);
  });

  test("an unknown ID or target in the address is named, and no other entry is shown for it", async () => {
    const site = await siteOf("dotprod");
    const home = await open(site, "?target=sm_999#i9999");
    expect(await textOf(home.page, "#notice")).toMatch(/no target “sm_999”.*no entry “i9999”/);

    const unknown = await open(site, "#i9999", {}, "dotprod/dp4a.html");
    expect(await textOf(unknown.page, "#notice")).toContain("no entry “i9999”");
    expect(await unknown.article()).not.toContain("dp4a.s32.s32");

    const elsewhere = await open(site, "?target=h100#i0005", {}, "dotprod/dp4a.html");
    await elsewhere.page.waitForURL(/dp2a\.html\?target=sm_90a#i0005$/);
  });

  test("a chapter's table fits a phone, and the support chart fits a laptop with its counts apart", async () => {
    const site = await siteOf("cluster", "fence", "convert");
    for (const chapter of ["cluster", "fence"]) {
      const { page } = await open(site, "", { viewport: { width: 360, height: 700 } }, `${chapter}/index.html`);
      const cut = await page.$$eval(".scroll", (boxes) => boxes.filter((b) => b.scrollWidth > b.clientWidth).length);
      expect(cut, chapter).toBe(0);
    }

    const { page } = await open(site, "", { viewport: { width: 1280, height: 800 } }, "support.html");
    expect(await page.$eval(".scroll", (box) => box.scrollWidth - box.clientWidth)).toBe(0);
    const margins = await page.$$eval(".heatmap .some a", (links) =>
      links.map((link) => {
        const digits = document.createRange();
        digits.selectNodeContents(link);
        return link.parentElement.clientWidth - digits.getBoundingClientRect().width;
      }),
    );
    expect(margins.length).toBeGreaterThan(0);
    expect(Math.min(...margins)).toBeGreaterThan(4);
  });
});
