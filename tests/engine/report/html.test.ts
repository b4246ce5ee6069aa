import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Locator } from "playwright-core";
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

const enumOf = (name: string, rows: string) => `enum ${name} {\n${rows.replaceAll(" ", ",\n")}\n};\n`;

/** SUB moves for good, and MUL moves and is put back. One commit is dated before its parent, and v1.1 lies off main. */
function datedHistory() {
  const repo = Sandbox.repository();
  const commit = (day: string, ops: string, tag?: string) => {
    const text = enumOf("Op", ops) + enumOf("Quiet", "ON=1 OFF=2") + enumOf("Still", "UP=1 DOWN=2");
    repo.write({ "ops.h": text }).git("add", "--all");
    repo.run("git", ["commit", "--message", `On ${day}`], { GIT_COMMITTER_DATE: `${day}T12:00:00Z` });
    if (tag) repo.git("tag", tag);
  };
  repo.write({ [POLICY]: 'schema = 1\n[history]\nreleases = ["v*"]\n[[ledger]]\npath = "ops.h"\nallocate = "any"\n' });
  commit("2020-01-01", "ADD=1001 SUB=1002 MUL=1003", "v1.0");
  repo.git("checkout", "--quiet", "--detach");
  commit("2021-03-01", "ADD=1001 SUB=1002 MUL=1003 FIX=1004", "v1.1");
  repo.git("checkout", "--quiet", "main");
  commit("2023-01-01", "ADD=1001 SUB=1002 MUL=1003 DIV=1004");
  commit("2022-01-01", "ADD=1001 SUB=1009 MUL=1003 DIV=1004", "v2.0");
  commit("2022-01-02", "ADD=1001 SUB=1009 MUL=1010 DIV=1004");
  commit("2022-01-03", "ADD=1001 SUB=1009 MUL=1003 DIV=1004 REM=1002", "v3.0");
  commit("2024-01-01", "ADD=1001 SUB=1009 MUL=1003 DIV=1004 REM=1002 NEG=1011");
  return { repo, text: repo.cli("audit", "--format", "html").stdout };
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

test("an ID's uses follow its table's new name", async () => {
  const repo = Sandbox.repository();
  const since = repo.commit({ "ops.h": enumOf("Op", "ADD=1 SUB=2 MUL=3") });
  const until = repo.commit({ "ops.h": enumOf("Opcode", "ADD=1 SUB=2") });
  expect((await auditHistory({ repoRoot: repo.root, ledger: "ops.h" })).ids).toMatchObject([
    { table: "Opcode", catalog_id: "ADD", today: "active", since },
    { table: "Opcode", catalog_id: "SUB", today: "active", since },
    { table: "Opcode", catalog_id: "MUL", today: "gone", since, until },
  ]);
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
  async function open(text: string, options: BrowserContextOptions = {}) {
    const url = pathToFileURL(new Sandbox().write({ "audit.html": text }).path("audit.html")).href;
    const page = await browser.newPage(options);
    const troubles: string[] = [];
    page.on("console", (message) => troubles.push(message.text()));
    page.on("pageerror", (error) => troubles.push(error.message));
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
    const fault = await page.locator(":target").textContent();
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

  test("the project, its commit and the totals come first, then what stands; quiet tables are folded", async () => {
    const { repo, text } = datedHistory();
    const page = await open(text, { javaScriptEnabled: false });
    const header = (await page.innerText("header")).replace(/\s+/g, " ");
    expect(header).toContain(`${basename(repo.root)} Failed`);
    expect(header).toContain(repo.git("log", "-1", "--format=at %h %cs %s"));
    expect(header).toContain("3 errors stand 1 no longer stands 10 rows 3 tables 6 commits 4 releases");
    expect((await page.locator("h2").allInnerTexts())[0]).toBe("What still stands");
    expect(await page.innerText("#standing")).toMatch(/SUB was 1002.*v1.0 to v1.1 \(2 releases\)/s);
    expect(await page.innerText("#standing")).not.toContain("MUL");
    expect(await page.textContent("#past")).toContain("MUL was 1003");
    expect(await page.locator("svg:visible").count()).toBe(1);

    // With no script there is no search box, and the same rows are in each table's list.
    expect(await page.isVisible("input")).toBe(false);
    await page.click("summary >> text=7 IDs");
    expect(await page.innerText(".uses:visible")).toMatch(/1002\s+SUB\s+moved to 1009/);
  });

  test("its commits, dates and releases are Git's, and each mark lies at its date, clear of the others", async () => {
    const { repo, text } = datedHistory();
    const page = await open(text);
    const cells = (rows: string, wanted: number[]) =>
      page.$$eval(rows, (all, at) => all.map((row) => at.map((n) => row.cells[n].textContent).join(" ")), wanted);
    const lines = (...args: string[]) => repo.git(...args).split("\n");
    expect(await cells(".table[open] .steps tbody tr", [0, 1, 4])).toEqual(
      lines("log", "--reverse", "--format=%h %cs %s"),
    );
    expect(await cells(".releases tbody tr", [0, 1, 2])).toEqual(
      lines("tag", "--format=%(refname:short) %(committerdate:short) %(objectname:short)"),
    );

    const middleOf = async (shape: Locator) => {
      const { x, y, width, height } = await shape.boundingBox();
      return { x: x + width / 2, y: y + height / 2, width };
    };
    const tick = async (day: string) => (await middleOf(page.locator(".table[open] .date", { hasText: day }))).x;
    const [left, right] = [await tick("2021-01"), await tick("2023-01")];
    const [from, to] = [Date.UTC(2021), Date.UTC(2023)];
    const placeOf = (commit: string) =>
      left + ((Date.parse(repo.git("log", "-1", "--format=%cI", commit)) - from) / (to - from)) * (right - left);
    const dots = [];
    for (const mark of await page.locator(".mark").all()) {
      const commit = await page.textContent(`${await mark.getAttribute("href")} > dl code`);
      const dot = await middleOf(mark.locator("circle"));
      expect(Math.abs(dot.x - placeOf(commit))).toBeLessThan(1);
      for (const other of dots) expect(Math.hypot(dot.x - other.x, dot.y - other.y)).toBeGreaterThan(dot.width - 1);
      dots.push(dot);
    }
    expect(dots).toHaveLength(4);
    for (const tag of lines("tag")) {
      const line = page.locator(".table[open] g.release", { hasText: tag }).locator("path");
      expect(Math.abs((await middleOf(line)).x - placeOf(tag))).toBeLessThan(1);
    }
  });

  test("a look-up gives an ID's or a name's meaning in each release and today, as Git has them", async () => {
    const { repo, text } = datedHistory();
    const page = await open(text);
    const find = async (query: string) => {
      await page.fill("input", query);
      return page.$$eval("#found tbody tr", (rows) =>
        rows.map((row) => [...row.cells].map((cell) => cell.textContent)),
      );
    };
    const tags = repo.git("tag").split("\n");
    for (const query of ["1002", "1004", "MUL", "SUB"]) {
      const found = await find(query);
      for (const tag of [...tags, "HEAD"]) {
        const isIn = (run: string) => {
          const [first, last = first] = run.replace(/ \(.*/, "").split(" to ");
          return first <= tag && tag <= last;
        };
        const told = found.filter(([, , today, runs]) =>
          tag === "HEAD" ? today === "in use" : runs.split(", ").some(isIn),
        );
        const rows = repo.git("show", `${tag}:ops.h`).match(/\w+=\d+/g);
        expect(told.map(([id, name]) => `${name}=${id}`)).toEqual(rows.filter((row) => row.split("=").includes(query)));
      }
    }
    expect(await find("0x3ea")).toEqual(await find("1002"));
    expect((await find("fi"))[0].slice(0, 3)).toEqual(["1004", "FIX", "gone; the ID is DIV"]);
    expect(await find("<img>")).toEqual([]);
    expect(await page.innerText("#found")).toContain("No table has had");
  });

  test("at 390 px, with everything open, no ID or date is broken, and nothing is wider than the screen", async () => {
    const page = await open(datedHistory().text, { viewport: { width: 390, height: 800 } });
    await page.$$eval("details", (all) => all.map((one) => one.setAttribute("open", "")));
    const lines = await page.$$eval("td code, td time", (all) => all.map((one) => one.getClientRects().length));
    expect(new Set(lines)).toEqual(new Set([1]));
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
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
    expect(await page.locator("svg:visible").count()).toBe(0);
    await page.click("text=50 tables with no finding");
    await page.click("summary >> text=Table49");
    expect((await page.locator(".table[open] rect.changed").boundingBox())?.height).toBeGreaterThanOrEqual(1);
    expect(await page.locator(".table[open] text.id").last().textContent()).toBe("9223372036854775808");
    const [label, svg] = await Promise.all(
      ["text.id", "svg"].map((part) => page.locator(`.table[open] ${part}`).last().boundingBox()),
    );
    expect(label?.x).toBeGreaterThan((svg?.x ?? 0) - 1);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(400);
  });
});
