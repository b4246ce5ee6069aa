// Writes the declarations of the library's two entries, and of whatever those lead to. That is a quarter of `src/`, and
// `tsc` would write them all. `npm run typecheck` checks the types.
import { dirname, resolve } from "node:path";
import ts from "typescript";
import { root } from "./steps.mjs";

const entries = process.argv.slice(2).map((path) => resolve(root, path));
const { config } = ts.readConfigFile(`${root}tsconfig.json`, ts.sys.readFile);
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root);
const program = ts.createProgram(entries, { ...options, noCheck: true, emitDeclarationOnly: true });

const wanted = new Set(entries);
for (const source of wanted) {
  const { emitSkipped, diagnostics } = program.emit(program.getSourceFile(source), (path, text) => {
    ts.sys.writeFile(path, text);
    const own = ts.preProcessFile(text).importedFiles.filter(({ fileName }) => fileName.startsWith("."));
    for (const { fileName } of own) wanted.add(resolve(dirname(source), fileName.replace(/\.js$/, ".ts")));
  });
  if (emitSkipped) throw new Error(`${source}: ${ts.flattenDiagnosticMessageText(diagnostics[0]?.messageText, "\n")}`);
}
