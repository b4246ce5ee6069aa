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

const layerTable =
  project["docs/development/architecture.md"]?.split(/^## /m).find((part) => part.startsWith("Layers")) ?? "";
/** From the top down. A folder ends in a slash. */
const LAYERS = [...layerTable.matchAll(/^\| `([\w/-]+(?:\/|\.ts))` \|/gm)].map(([, name]) => `src/${name}`);
const layerOf = (path: string) => LAYERS.find((layer) => path.startsWith(layer));
const depth = (path: string) => LAYERS.indexOf(layerOf(path) ?? "");

type Import = [from: string, to: string];

/** Every import of one source file by another, be it static, dynamic or of types alone. */
function importsOf(files: Files): Import[] {
  return matching(files, SOURCE).flatMap(([path, text]) =>
    ts
      .preProcessFile(text)
      .importedFiles.filter(({ fileName }) => fileName.startsWith("."))
      .map(({ fileName }): Import => [path, posix.join(posix.dirname(path), fileName).replace(/\.js$/, ".ts")]),
  );
}
const imports = importsOf(project);
const spelt = ([from, to]: Import) => `${from} imports ${to}`;

const unplaced = (files: Files) => Object.keys(files).filter((path) => path.startsWith("src/") && !layerOf(path));
const emptyLayers = (files: Files) =>
  LAYERS.filter((layer) => !Object.keys(files).some((path) => path.startsWith(layer)));

test("the table of layers places every file, and names nothing that is gone", () => {
  expect(LAYERS.join(" ").replaceAll("src/", "")).toBe(
    [
      "cli/ index.ts ledger.ts library/ commands/ project/",
      ...["sources", "manual", "proofs", "bindings", "catalog", "toolchain", "ptx"].map((job) => `intrinsics/${job}/`),
      ...[
        "scan",
        "reconcile",
        "hooks",
        "outputs",
        "history",
        "judge",
        "policy",
        "merge",
        "formats",
        "readers",
        "ledger",
        "report",
        "git",
      ].map((job) => `engine/${job}/`),
      "core/",
    ].join(" "),
  );
  const strays = ["src/other/a.ts", "src/engine/other/a.ts", "src/engine/a.ts"];
  const files = Object.fromEntries([...strays, "src/engine/git/native/a.ts"].map((path) => [path, ""]));
  expect(unplaced(files)).toEqual(strays);
  expect(emptyLayers(files)).toEqual(LAYERS.filter((layer) => layer !== "src/engine/git/"));

  expect(unplaced(project)).toEqual([]);
  expect(emptyLayers(project)).toEqual([]);
});

const upward = (all: Import[]) => all.filter(([from, to]) => depth(to) < depth(from)).map(spelt);

test("imports point down the layers", () => {
  const made = importsOf({
    "src/engine/git/a.ts":
      'import type { Row } from "../ledger/model.js"; import "../../core/text.js"; import "./b.js";',
    "src/core/b.ts": 'export * from "../index.js"; await import("../cli/a.js"); type A = import("../project/a.js").A;',
  });
  expect(upward(made)).toEqual([
    "src/engine/git/a.ts imports src/engine/ledger/model.ts",
    ...["index", "cli/a", "project/a"].map((name) => `src/core/b.ts imports src/${name}.ts`),
  ]);
  expect(upward(imports)).toEqual([]);
});

const toolkitInEngine = (all: Import[]) =>
  all.filter(([from, to]) => from.startsWith("src/engine/") && to.startsWith("src/intrinsics/")).map(spelt);

test("the engine imports nothing from the toolkit", () => {
  const made = importsOf({
    "src/engine/git/a.ts": 'import type { B } from "../../intrinsics/ptx/b.js";',
    "src/intrinsics/ptx/b.ts": 'import "../../engine/git/a.js";',
  });
  expect(toolkitInEngine(made)).toEqual(["src/engine/git/a.ts imports src/intrinsics/ptx/b.ts"]);
  expect(toolkitInEngine(imports)).toEqual([]);
});

/** What a file loads when it runs: source files by their paths, and packages by their names. */
function loadedBy(path: string, text: string) {
  const compilerOptions = { module: ts.ModuleKind.ESNext, target: ts.ScriptTarget.ESNext, verbatimModuleSyntax: true };
  return ts
    .preProcessFile(ts.transpileModule(text, { compilerOptions }).outputText)
    .importedFiles.map(({ fileName }) =>
      fileName.startsWith(".") ? posix.join(posix.dirname(path), fileName).replace(/\.js$/, ".ts") : fileName,
    );
}

const OUTSIDE_WORLD = /^(src\/engine\/(git|history)\/|isomorphic-git|(node:)?(fs|child_process)\b)/;

function worldInJudge(files: Files) {
  const reached = new Set(matching(files, /^src\/engine\/judge\//).map(([path]) => path));
  const found: Import[] = [];
  for (const from of reached) {
    for (const to of loadedBy(from, files[from] ?? "")) {
      if (OUTSIDE_WORLD.test(to)) found.push([from, to]);
      else if (to in files) reached.add(to);
    }
  }
  return found.map(spelt);
}

test("the judge loads nothing of Git, the file system or history, even by way of another file", () => {
  const files = {
    "src/engine/judge/a.ts":
      'import type { A } from "../git/a.js"; import "../history/a.js"; import "../../core/a.js";',
    "src/core/a.ts": 'import "node:path"; await import("node:fs/promises");',
    "src/core/b.ts": 'import "node:fs";',
  };
  expect(worldInJudge(files)).toEqual([
    "src/engine/judge/a.ts imports src/engine/history/a.ts",
    "src/core/a.ts imports node:fs/promises",
  ]);
  expect(worldInJudge(project)).toEqual([]);
});

/** At least one circle out of every knot of imports. */
function circles(all: Import[]) {
  const found = new Set<string>();
  const visited = new Set<string>();
  const visit = (node: string, trail: string[]) => {
    if (trail.includes(node)) found.add([...trail.slice(trail.indexOf(node)), node].join(" > "));
    if (visited.has(node)) return;
    visited.add(node);
    for (const [from, to] of all) if (from === node) visit(to, [...trail, node]);
  };
  for (const [from] of all) visit(from, []);
  return [...found];
}

test("no files import each other in a circle", () => {
  const made = importsOf({
    "src/a.ts": 'import "./b.js"; import "./d.js";',
    "src/b.ts": 'import type { C } from "./c.js"; import "./d.js";',
    "src/c.ts": 'await import("./a.js");',
  });
  expect(circles(made)).toEqual(["src/a.ts > src/b.ts > src/c.ts > src/a.ts"]);
  expect(circles(imports)).toEqual([]);
});

/** The imports that cross from a folder to its sibling inside one layer, as imports between those two folders. */
function betweenSiblings(all: Import[]) {
  return all.flatMap(([from, to]): Import[] => {
    if (layerOf(from) !== layerOf(to)) return [];
    const [source, target] = [from, to].map((path) => posix.dirname(path).split("/"));
    const fork = source.findIndex((name, at) => name !== target[at]);
    if (fork < 0 || fork >= target.length) return [];
    return [[source.slice(0, fork + 1).join("/"), target.slice(0, fork + 1).join("/")]];
  });
}

test("no sibling folders import each other in a circle", () => {
  const made = importsOf({
    "src/core/a/one.ts": 'import "../b/deep/one.js"; import "../shared.js";',
    "src/core/b/two.ts": 'import "../a/two.js";',
    "src/core/index.ts": 'import "./a/one.js";',
  });
  expect(circles(betweenSiblings(made))).toEqual(["src/core/a > src/core/b > src/core/a"]);
  expect(circles(betweenSiblings(imports))).toEqual([]);
});

function oversizedLayers(files: Files) {
  const linesIn = (prefix: string) =>
    matching(files, SOURCE)
      .filter(([path]) => path.startsWith(prefix))
      .reduce((sum, [, text]) => sum + text.split("\n").length - 1, 0);
  return LAYERS.filter((layer) => linesIn(layer) * 5 >= linesIn("src/"));
}

test("no one job's folder holds a fifth of the source", () => {
  const lines = (count: number) => "\n".repeat(count);
  const files = {
    "src/cli/a.ts": lines(19),
    "src/engine/git/a.ts": lines(10),
    "src/engine/git/native/a.ts": lines(10),
    "src/core/a.ts": lines(61),
  };
  expect(oversizedLayers(files)).toEqual(["src/engine/git/", "src/core/"]);
  expect(oversizedLayers(project)).toEqual([]);
});

/** These two folders choose and implement the sources, and the policy's resolver only parses the key. */
const MAY_ASK = /^src\/(project\/|intrinsics\/sources\/|engine\/policy\/generators\.ts$)/;
const TESTING_OPERATORS = ["&&", "||", "??", "===", "!==", "==", "!="];

/** Whether the code around an expression branches on it, or on its presence. */
function isTested(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isParenthesizedExpression(parent)) return isTested(parent);
  if (ts.isIfStatement(parent) || ts.isWhileStatement(parent) || ts.isTypeOfExpression(parent)) return true;
  if (ts.isPrefixUnaryExpression(parent)) return parent.operator === ts.SyntaxKind.ExclamationToken;
  if (ts.isConditionalExpression(parent)) return parent.condition === node;
  if (ts.isBinaryExpression(parent)) return TESTING_OPERATORS.includes(parent.operatorToken.getText());
  if (ts.isPropertyAccessExpression(parent))
    return parent.name === node ? isTested(parent) : Boolean(parent.questionDotToken);
  if (ts.isCallExpression(parent)) return parent.expression.getText() === "Boolean";
  if (ts.isArrowFunction(parent) && ts.isCallExpression(parent.parent)) {
    return /\.(filter|find|some|every)$/.test(parent.parent.expression.getText());
  }
  return false;
}

/** Where a variable or a member of this name is tested, outside the files that may do so. */
function testsOf(name: string, files: Files, allowed: RegExp, counts = isTested) {
  return matching(files, SOURCE)
    .filter(([path, text]) => !allowed.test(path) && text.includes(name))
    .flatMap(([path, text]) => {
      const source = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
      const found: string[] = [];
      const visit = (node: ts.Node) => {
        if (ts.isIdentifier(node) && node.text === name && counts(node)) {
          found.push(`${path}:${source.getLineAndCharacterOfPosition(node.getStart()).line + 1}`);
        }
        node.forEachChild(visit);
      };
      visit(source);
      return found;
    });
}

const testsOfGenerator = (files: Files) => testsOf("generator", files, MAY_ASK);

test("only the project and its sources ask whether a repository is owned or guarded", () => {
  const asking = [
    "if (project.policy.generator) run();",
    "const owned = !policy.generator;",
    "const name = policy.generator ? a : b;",
    "const settled = passed && (policy.generator);",
    "const guarded = policy.generator !== undefined;",
    "const probe = policy.generator?.probe;",
    "const guarded = Boolean(policy.generator);",
    "sides.filter(({ policy }) => policy.generator);",
    "const { generator } = policy; if (generator) run();",
  ];
  const code = [...asking, "run(generator.command, policy.generator); // if (policy.generator)"].join("\n");
  const paths = ["commands/a.ts", "project/a.ts", "intrinsics/sources/a.ts", "engine/policy/generators.ts"];
  expect(testsOfGenerator(Object.fromEntries(paths.map((path) => [`src/${path}`, code])))).toEqual(
    asking.map((_, at) => `src/commands/a.ts:${at + 1}`),
  );
  expect(testsOfGenerator(project)).toEqual([]);
});

/** The readers and editors; and the shards' compiler, in which a `spec` is something else. */
const MAY_ASK_KIND =
  /^src\/(engine\/(formats\/|readers\/|merge\/|ledger\/conduct\.ts$|policy\/(table-spec|resolve)\.ts$)|intrinsics\/catalog\/shard\/)/;

/** To read a key that may be absent, or to compare two descriptions, is not to ask whether there is one. */
function asksPresence(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isPropertyAccessExpression(parent)) return parent.name === node && asksPresence(parent);
  if (ts.isBinaryExpression(parent) && /^[!=]==?$/.test(parent.operatorToken.getText())) {
    return [parent.left, parent.right].some((side) => /^(undefined|null)$/.test(side.getText()));
  }
  return isTested(node);
}

const testsOfKind = (files: Files) => testsOf("spec", files, MAY_ASK_KIND, asksPresence);

test("only the readers and editors ask which kind of ledger they have", () => {
  const asking = [
    "if (known?.spec) run();",
    "const specs = ledger.spec ? [ledger.spec] : [];",
    "const isOurs = !spec;",
    "const isTable = ledger.spec !== undefined;",
    "ledgers.filter(({ spec }) => spec);",
  ];
  const code = [...asking, "read(ledger.spec, spec?.start, one.spec === other.spec);"].join("\n");
  const paths = ["history/a.ts", "formats/a.ts", "ledger/conduct.ts", "policy/resolve.ts"];
  expect(testsOfKind(Object.fromEntries(paths.map((path) => [`src/engine/${path}`, code])))).toEqual(
    asking.map((_, at) => `src/engine/history/a.ts:${at + 1}`),
  );
  expect(testsOfKind(project)).toEqual([]);
});

/** Words of LLVM, TableGen and Protobuf, and a reason for an exclusion. Each is a family only on a line that speaks of one. */
const HOMONYMS = ["float", "half", "bits", "packed", "internal"];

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
