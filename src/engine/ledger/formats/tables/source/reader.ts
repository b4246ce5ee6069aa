import type { TableSpec } from "../../../table.js";
import type { Item, TableReader } from "../reading.js";
import { Constants } from "./constants.js";
import { type Declaration, statementsOf } from "./declarations.js";
import { withoutDisabled } from "./disabled.js";
import { readEnumerators, type Surroundings } from "./enumerators.js";
import { Macros } from "./macros.js";
import { readMembers } from "./members.js";
import { tokenize } from "./tokens.js";

/** Reads the enums or the structs of a C, C++ or FlatBuffers file. Either format also reads what `tables` names. */
export const sourceReader: TableReader = {
  read(text, path, spec) {
    const isFlatBuffers = /\.fbs$/i.test(path);
    const statements = statementsOf(withoutDisabled(tokenize(text, path)), text, path, isFlatBuffers);
    const declarations = statements.filter((statement) => statement.kind === "declaration");
    const names = tableNames(declarations, spec.tables ?? []);
    const file: Surroundings = { macros: new Macros(path), constants: new Constants(), isFlatBuffers };
    return statements.flatMap((statement) => {
      if (statement.kind === "declaration") return readDeclaration(statement, names.get(statement), spec, file);
      if (statement.kind === "directive") file.macros.follow(statement.token);
      else {
        const { scope, name, value } = statement;
        file.constants.set(scope, name, file.constants.evaluate(file.macros.expand(value), scope));
      }
      return [];
    });
  },
};

function readDeclaration(
  declaration: Declaration,
  name: string | undefined,
  spec: TableSpec,
  file: Surroundings,
): Item[] {
  const { keyword, body } = declaration;
  const table = name ?? `{${body.find(({ kind }) => kind === "word")?.text}}`;
  const isNamed = spec.tables?.includes(table);
  if (keyword === "enum" || (keyword === "union" && file.isFlatBuffers)) {
    // An enum that is not guarded is read all the same, since another may use its values.
    return readEnumerators(declaration, table, file).map((item) =>
      Object.assign(item, { kind: keyword === "enum" ? "enum" : undefined }),
    );
  }
  return isNamed || name
    ? readMembers(declaration, table, file).map((item) => Object.assign(item, { kind: "struct" }))
    : [];
}

/**
 * The shortest name for each declaration. Of several with one name, the outermost keeps it and the others take their
 * scopes before it, so that a new `Experimental::OpCode` does not rename `OpCode`. The policy may use any longer form.
 */
function tableNames(declarations: readonly Declaration[], wanted: readonly string[]): Map<Declaration, string> {
  const names = new Map<Declaration, string>();
  const taken = new Set<string>();
  for (const declaration of declarations.toSorted((a, b) => a.scope.length - b.scope.length)) {
    const { scope } = declaration;
    const forms = declaration.names.flatMap((name) =>
      [name, ...scope].map((_, length) => [...scope.slice(scope.length - length), name].join("::")),
    );
    const free = forms.filter((form) => !taken.has(form));
    const name = free.find((form) => wanted.includes(form)) ?? free[0] ?? secondDefinition(forms[0], taken);
    if (name === undefined) continue;
    names.set(declaration, name);
    taken.add(name);
  }
  return names;
}

/** The two branches of an `#if` may each define one name. */
function secondDefinition(name: string | undefined, taken: ReadonlySet<string>): string | undefined {
  if (name === undefined) return undefined;
  return taken.has(`${name}#2`) ? `${name}#${taken.size + 1}` : `${name}#2`;
}
