import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { marked } from "marked";
import ts from "typescript";
import { expect, test } from "vitest";
import { projectRoot, Sandbox } from "./support/sandbox.js";

type Files = Record<string, string>;

const project: Files = Object.fromEntries(
  new Sandbox(projectRoot)
    .git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    .split("\0")
    .filter((path) => path && existsSync(join(projectRoot, path)))
    .map((path) => [path, readFileSync(join(projectRoot, path), "latin1")]),
);
const matching = (files: Files, pattern: RegExp) => Object.entries(files).filter(([path]) => pattern.test(path));
const SOURCE = /^src\/.*\.ts$/;

const layerTable = project["docs/architecture.md"]?.split(/^## /m).find((part) => part.startsWith("Layers")) ?? "";
const LAYERS = [...layerTable.matchAll(/^\| `(\w+)(?:\/|\.ts)` \|/gm)].map(([, name]) => name);

function upwardImports(files: Files) {
  const depth = (path: string) => LAYERS.indexOf(path.match(/^src\/(\w+)/)?.[1]);
  return matching(files, SOURCE).flatMap(([path, text]) => {
    if (depth(path) < 0) return [`${path} is in no layer`];
    return ts
      .preProcessFile(text)
      .importedFiles.filter(({ fileName }) => fileName.startsWith("."))
      .map(({ fileName }) => posix.join(posix.dirname(path), fileName))
      .filter((target) => depth(target) < depth(path))
      .map((target) => `${path} imports ${target}`);
  });
}

test("imports point down the layers", () => {
  expect(LAYERS.join(" ")).toBe("cli index workflows report policy emit toolchain catalog ledger ptx git core");
  expect(upwardImports(project)).toEqual([]);
  expect(
    upwardImports({
      "src/git/a.ts": 'import type { Row } from "../ledger/model.js"; import "../core/text.js"; import "./b.js";',
      "src/git/b.ts":
        'export * from "../index.js"; await import("../ptx/parse.js"); type A = import("../emit/a.js").A;',
      "src/other/c.ts": "",
    }),
  ).toEqual([
    "src/git/a.ts imports src/ledger/model.js",
    ...["index", "ptx/parse", "emit/a"].map((name) => `src/git/b.ts imports src/${name}.js`),
    "src/other/c.ts is in no layer",
  ]);
});

/** Two of LLVM's types, and a reason for an exclusion. Each is a family only on a line that speaks of one. */
const HOMONYMS = ["float", "half", "internal"];

/**
 * Many families are named by ordinary words, which messages, comments and variables may use. So this looks for a name
 * as a whole string, as a shard's or an output's file name, or anywhere in a string if no sentence could hold it.
 */
function namedFamilies(files: Files, families: string[]) {
  const isNamed = (family: string, literal: string, line: string) =>
    literal === family
      ? !HOMONYMS.includes(family) || /famil/i.test(line)
      : new RegExp(/[_\d]/.test(family) ? `\\b${family}\\b` : `\\b${family}\\.(toml|json|ll|rs|h|md)\\b`).test(literal);
  return matching(files, SOURCE).flatMap(([path, text]) => {
    const source = ts.createSourceFile(path, text, ts.ScriptTarget.Latest);
    const lines = text.split("\n");
    const found: string[] = [];
    const visit = (node: ts.Node) => {
      if (ts.isLiteralExpression(node) || ts.isTemplateLiteralToken(node)) {
        const { line } = source.getLineAndCharacterOfPosition(node.getStart(source));
        const named = families.filter(
          (name) => node.text.includes(name) && isNamed(name, node.text, lines[line] ?? ""),
        );
        found.push(...named.map((name) => `${path}:${line + 1} names ${name}`));
      }
      node.forEachChild(visit);
    };
    visit(source);
    return found;
  });
}

test("no code names a family", () => {
  const families = readdirSync(join(projectRoot, "catalog/overlay")).map((file) => file.replace(/\.toml$/, ""));
  expect(namedFamilies(project, families)).toEqual([]);

  const lines = [
    'const cache = { type: "float", message: "a warp has no cache" }; // cp_async',
    'if (entry.family === "float") skip();',
    'const special = ["warp"];',
    "read(`overlay/cache.toml`);",
    "/^cp_async/.test(name);",
  ];
  expect(namedFamilies({ "src/a.ts": lines.join("\n") }, ["cache", "cp_async", "float", "warp"])).toEqual(
    ["2 names float", "3 names warp", "4 names cache", "5 names cp_async"].map((found) => `src/a.ts:${found}`),
  );
});

const MACHINE_PATH = /(?<![\w.~$})*/-])\/(?:root|work|(?:home|Users|tmp)\/[\w.-]+)\/|\b[A-Z]:\\+Users\\/;
const REGISTRY_HOST = /\/\/[\w.@:-]*(?:registry|mirror|proxy|conda|pypi|pythonhosted|artifactory)|"resolved":\s"/;

function localFacts(files: Files) {
  return Object.entries(files).flatMap(([path, text]) =>
    [MACHINE_PATH, REGISTRY_HOST].flatMap((pattern) => text.match(pattern)?.map((found) => `${path}: ${found}`) ?? []),
  );
}

test("no file holds a path of one machine, or a registry's host", () => {
  expect(localFacts(project)).toEqual([]);
  const [path, host] = [["", "home", "me", "llc"].join("/"), ["https:", "", "registry.example.com"].join("/")];
  expect(localFacts({ path, host, fine: "~/.cache/root/a src/work/b /usr/lib/llvm-22" })).toHaveLength(2);
});

function linksAndAnchors(page: string) {
  const links: string[] = [];
  const anchors: string[] = [];
  marked.walkTokens(marked.lexer(page), (token) => {
    if (token.type === "link" || token.type === "image") links.push(token.href);
    if (token.type === "html") links.push(...[...token.raw.matchAll(/(?:href|src)="(.*?)"/g)].map((match) => match[1]));
    if (token.type !== "heading") return;
    // GitHub's rule.
    const slug = token.text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
    anchors.push(anchors.includes(slug) ? `${slug}-1` : slug);
  });
  return { links: links.filter((link) => !/^[a-z]+:/.test(link)), anchors };
}

function deadLinks(files: Files) {
  const exists = (target: string) =>
    target in files || Object.keys(files).some((path) => path.startsWith(`${target}/`));
  return matching(files, /^(README|(docs|examples)\/.*)\.md$/).flatMap(([path, text]) =>
    linksAndAnchors(text)
      .links.filter((link) => {
        const [file, anchor] = decodeURI(link).split("#");
        const target = file ? posix.join(posix.dirname(path), file).replace(/\/$/, "") : path;
        if (!exists(target)) return true;
        return anchor && target.endsWith(".md") && !linksAndAnchors(files[target] ?? "").anchors.includes(anchor);
      })
      .map((link) => `${path}: ${link}`),
  );
}

test("every relative link in the README and the docs resolves", () => {
  expect(deadLinks(project)).toEqual([]);
  expect(
    deadLinks({
      "README.md": "[a](docs/a.md#the-check-gate) [b](docs/) [c](docs/a.md#gone)\n\n| x |\n|---|\n| ![d](d.png) |",
      "docs/a.md": "# The `check` gate\n[up](../README.md) [here](#nowhere) `[code](none.md)`",
    }),
  ).toEqual(["README.md: docs/a.md#gone", "README.md: d.png", "docs/a.md: #nowhere"]);
});
