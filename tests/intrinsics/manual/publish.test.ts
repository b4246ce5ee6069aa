import { readdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { publish } from "../../../src/intrinsics/manual/publish.js";
import { Sandbox } from "../../support/sandbox.js";

const write = (box: Sandbox, files: Record<string, string>, output = "html") =>
  publish(box.path("out"), output, new Map(Object.entries(files)));

test("a second run replaces and removes its own files, and no others", async () => {
  const box = new Sandbox().write({ "out/CNAME": "mine" });
  await write(box, { "index.html": "1\n", "old/a.html": "a", "edited.html": "b" });
  await write(box, { "manual.pdf": "pdf" }, "pdf");
  box.write({ "out/edited.html": "my notes", "out/copy.html": "a", "out/index.html": "1\r\n" });

  expect(await write(box, { "index.html": "2\n" })).toEqual(["edited.html"]);
  expect(box.read("out/index.html")).toBe("2\n");
  const left = readdirSync(box.path("out")).filter((name) => !name.endsWith(".json"));
  expect(left.sort()).toEqual(["CNAME", "copy.html", "edited.html", "index.html", "manual.pdf"]);
});

test("someone else's file in the way stops the whole run", async () => {
  const box = new Sandbox().write({ "out/README.md": "mine" });
  await expect(write(box, { "a.md": "a", "README.md": "ours" })).rejects.toMatchObject({
    fault: { excerpt: ["README.md"] },
  });
  expect(readdirSync(box.path("out"))).toEqual(["README.md"]);
  expect(box.read("out/README.md")).toBe("mine");
});

test("a page that was edited is not overwritten", async () => {
  const box = new Sandbox();
  await write(box, { "index.html": "1" });
  box.write({ "out/index.html": "edited" });
  await expect(write(box, { "index.html": "2" })).rejects.toThrow("nothing was written");
  expect(box.read("out/index.html")).toBe("edited");
});

test("neither a symlink nor the manifest leads out of the folder", async () => {
  const box = new Sandbox().write({ "elsewhere/keep": "x", "out/other": "" });
  symlinkSync(box.path("elsewhere"), box.path("out/assets"));
  await expect(write(box, { "assets/site.css": "a" })).rejects.toThrow("refusing to write");

  await write(box, { keep: "x" });
  box.replace("out/.intrinsic-ledger-html.json", '"keep"', '"../elsewhere/keep"');
  await expect(write(box, { "index.html": "1" })).rejects.toThrow("refusing to write");
  expect(readdirSync(box.path("elsewhere"))).toEqual(["keep"]);
});

test("a file is no folder", async () => {
  await expect(write(new Sandbox().write({ out: "" }), { a: "a" })).rejects.toThrow("is not a folder");
});
