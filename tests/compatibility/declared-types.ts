import ts from "typescript";

/**
 * What a module exports, one fact a line: `DiffOptions.to?: string`. A type that is not exported is spelt out where it
 * is used, and each member of a union has its own line. So a rename inside the package changes nothing, and an addition
 * only adds lines.
 */
export function declaredTypes(file: string) {
  const options = { strict: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2023, types: [] };
  const program = ts.createProgram([file], { ...options, lib: ["lib.es2023.d.ts"] });
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(file) as ts.SourceFile) as ts.Symbol;
  const exported = checker.getExportsOfModule(module).map((alias) => {
    const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
    const isType = symbol.flags & ts.SymbolFlags.Type;
    return {
      name: alias.name,
      type: isType ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol),
    };
  });
  const names = new Map(exported.map(({ name, type }) => [type, name]));
  const isForeign = (symbol?: ts.Symbol) =>
    symbol?.declarations?.some((node) => program.isSourceFileDefaultLibrary(node.getSourceFile()));
  // The build strips these from the declarations.
  const isInternal = (symbol: ts.Symbol) => symbol.getJsDocTags().some(({ name }) => name === "internal");

  function mention(path: string, type: ts.Type): string[] {
    if (type.isTypeParameter() && type.getDefault()) return mention(path, type.getDefault() as ts.Type);
    const name = names.get(type) ?? names.get(genericOf(type));
    return name ? [`${path}: ${name}`] : spell(path, type);
  }

  /** `Ledger<Of = Row>` for `Ledger<Row>`, which a user writes as plain `Ledger`. */
  function genericOf(type: ts.Type): ts.Type {
    const { target } = type as ts.TypeReference;
    const given = target ? checker.getTypeArguments(type as ts.TypeReference) : [];
    return target?.typeParameters?.every((parameter, at) => parameter.getDefault() === given[at]) ? target : type;
  }

  function spell(path: string, type: ts.Type): string[] {
    if (type.isUnion() && !(type.flags & ts.TypeFlags.Boolean)) return type.types.flatMap((one) => mention(path, one));
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) {
      return [`${path}: ${checker.typeToString(type)}`];
    }
    const inner = (type as ts.TypeReference).target ? checker.getTypeArguments(type as ts.TypeReference) : [];
    if (checker.isTupleType(type)) return inner.flatMap((one, at) => mention(`${path}[${at}]`, one));
    if (checker.isArrayType(type)) {
      return mention(type.symbol.name === "Array" ? `${path}[]` : `${path}[readonly]`, inner[0] as ts.Type);
    }
    if (type.symbol?.flags & ts.SymbolFlags.Interface && isForeign(type.symbol)) {
      if (type.symbol.name !== "Promise") return [`${path}: ${checker.typeToString(type)}`];
      return mention(`${path}<awaited>`, inner[0] as ts.Type);
    }
    const members = type.getProperties().filter((member) => !isForeign(member) && !isInternal(member));
    return [
      ...members.flatMap((member) => slot(`${path}.${member.name}`, member, member.flags & ts.SymbolFlags.Optional)),
      ...checker.getIndexInfosOfType(type).flatMap((index) => mention(`${path}[key]`, index.type)),
      ...type.getCallSignatures().flatMap((call) => [
        ...call.parameters.flatMap((parameter, at) => {
          const optional = checker.isOptionalParameter(parameter.valueDeclaration as ts.ParameterDeclaration);
          return slot(`${path}(${at})`, parameter, optional);
        }),
        ...mention(`${path}()`, call.getReturnType()),
      ]),
    ];
  }

  function slot(path: string, symbol: ts.Symbol, optional: unknown) {
    const type = checker.getTypeOfSymbol(symbol);
    if (!optional) return mention(path, type);
    const isNullable = type.isUnion() && type.types.some(({ flags }) => flags & ts.TypeFlags.Null);
    return [...mention(`${path}?`, checker.getNonNullableType(type)), ...(isNullable ? [`${path}?: null`] : [])];
  }

  return exported.flatMap(({ name, type }) => spell(name, type));
}
