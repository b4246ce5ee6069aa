import { once } from "../../../core/memo.js";
import type { SourceFile } from "../includes.js";
import type { Span } from "../layout.js";
import { inside, lookUp, type Scope } from "./tablegen-scope.js";
import type { Binding, Definition, Expression, Statement } from "./tablegen-syntax.js";
import { asType, flat, type Instance, ofLiteral, ofString, operate, type Slot, type Value } from "./tablegen-values.js";
import { refusal } from "./tokens.js";

/** Finds the statements of an included file. */
export type Load = (name: string, from: string) => { path: string; statements: Statement[] } | undefined;

const MAX_STEPS = 5_000_000;
const STEPS_PER_RECORD = 20;
const MAX_DEPTH = 200;

/** Makes the records of a file, as `llvm-tblgen` does. A field is evaluated only when it is asked for. */
export class Records {
  /** Those of the file itself. */
  readonly own: Instance[] = [];
  /** Its statements that could not be expanded. */
  readonly skipped: { name: string; span: Span }[] = [];
  /** Whether it names a class that no file declares. */
  lacksClass = false;
  private readonly classes = new Map<string, [Definition, Scope]>();
  private readonly globals = new Map<string, Value>();
  private path: string;
  private steps = 0;
  private depth = 0;

  constructor(
    private readonly file: SourceFile,
    private readonly load: Load,
    /** Stands in for a class that no file declares. */
    private readonly standIn: (name: string) => Definition | undefined,
  ) {
    this.path = file.path;
  }

  run(statements: readonly Statement[], scope: Scope = { lets: [] }): void {
    for (const statement of statements) this.step(() => this.runOne(statement, scope));
  }

  private runOne(statement: Statement, scope: Scope): void {
    if (statement.keyword === "let") {
      const lets = statement.lets.map((binding): [Binding, Scope] => [binding, scope]);
      this.run(statement.body, { ...scope, lets: [...scope.lets, ...lets] });
    } else if ("parents" in statement) {
      if (statement.keyword === "def") this.define(statement, scope);
      else if (statement.keyword === "defm") this.expand(statement, scope);
      else this.classes.set(`${statement.keyword} ${statement.name?.text}`, [statement, scope]);
    } else {
      const { keyword, name, bodies, value: written } = statement;
      const isRanges = keyword === "foreach" && written.form === "{";
      const value = this.evaluate(isRanges ? { ...written, form: "[" } : written, scope);
      if (keyword === "include") this.include(value.string ?? "", scope);
      else if (keyword === "defvar")
        scope.variables?.set(name, { value: () => value }) ?? this.globals.set(name, value);
      else if (keyword === "if" && value.number !== undefined)
        this.run(bodies[value.number ? 0 : 1] ?? [], inside(scope));
      else if (keyword === "foreach" && value.list) {
        for (const item of isRanges ? flat(value.list) : value.list)
          this.step(() =>
            this.run(bodies[0] ?? [], { ...inside(scope, name, item), origin: scope.origin ?? written.span }),
          );
      } else this.skip(`${keyword} ${name || value.text}`, scope.origin ?? written.span);
    }
  }

  private include(name: string, scope: Scope): void {
    const [from, found] = [this.path, this.load(name, this.path)];
    this.path = found?.path ?? from;
    this.run(found?.statements ?? [], scope);
    this.path = from;
  }

  private skip(name: string, span: Span): void {
    if (this.path === this.file.path) this.skipped.push({ name, span });
  }

  private define(definition: Definition, scope: Scope): void {
    this.charge(STEPS_PER_RECORD);
    const name = this.nameOf(definition, scope);
    const record = { ...blank(definition.span, scope), name };
    const own = { ...inside(scope), record };
    for (const parent of definition.parents) this.inherit(record, parent, scope);
    for (const [binding, outer] of scope.lets) this.set(binding, record, outer);
    for (const binding of definition.fields) this.set(binding, record, own);
    scope.finish?.(record);
    if (name) this.globals.set(name, { text: name, record });
    if (this.path === this.file.path) this.own.push(record);
  }

  /** In a multiclass, a name that does not say where `NAME` goes has it in front. */
  private nameOf({ name }: Definition, scope: Scope): string | undefined {
    const hasName = ({ text, parts }: Expression): boolean => text === "NAME" || parts.some(hasName);
    const prefix = name && !hasName(name) ? lookUp("NAME", scope)?.string : "";
    const value = name && this.evaluate(name, scope);
    return value && (prefix ?? "") + (value.string ?? value.text);
  }

  private expand(definition: Definition, scope: Scope, name = this.nameOf(definition, scope) ?? ""): void {
    const isMixin = ({ text }: Expression, at: number): boolean => at > 0 && !this.classes.has(`multiclass ${text}`);
    const finish = (record: Instance): void => {
      for (const mixin of definition.parents.filter(isMixin)) this.inherit(record, mixin, scope);
      for (const [binding, outer] of scope.lets) this.set(binding, record, outer);
      scope.finish?.(record);
    };
    const origin = scope.origin ?? definition.span;
    for (const parent of definition.parents.filter((one, at) => !isMixin(one, at))) {
      const [multiclass, home] = this.classes.get(`multiclass ${parent.text}`) ?? [];
      if (!multiclass || !home) {
        this.skip(`defm ${name || parent.text}`, origin);
        continue;
      }
      const own = { ...inside(home, "NAME", ofString(name)), origin, finish };
      this.bind(multiclass, parent, scope, own);
      this.step(() => this.expand(multiclass, own, name));
      this.run(multiclass.body, own);
    }
  }

  /** Gives each of a class's parameters, in the class's scope `own`, its argument or its default. */
  private bind(declared: Definition | undefined, { text: owner, parts }: Expression, outer: Scope, own: Scope): Slot[] {
    const named = new Map(parts.flatMap(({ form, text, parts: [value] }) => (form === "=" ? [[text, value]] : [])));
    const parameters: Binding[] =
      declared?.parameters ?? parts.map(({ form, text }, at) => ({ name: form === "=" ? text : `argument ${at + 1}` }));
    return parameters.map(({ name, type, value }, at) => {
      const given = parts[at] && parts[at].form !== "=" ? parts[at] : named.get(name);
      const slot = { name, type, owner, value: this.lazily(given ?? value, given ? outer : own, type) };
      own.variables?.set(name, slot);
      return slot;
    });
  }

  private inherit(record: Instance, parent: Expression, outer: Scope): void {
    const [declared = this.standIn(parent.text), home = { lets: [] }] = this.classes.get(`class ${parent.text}`) ?? [];
    this.lacksClass ||= !declared;
    const own = { ...inside(home, "NAME", ofString(record.name ?? "")), record, isClass: true };
    const parameters = this.bind(declared, parent, outer, own);
    for (const base of declared?.parents ?? []) this.step(() => this.inherit(record, base, own));
    record.classes.push(parent.text);
    for (const parameter of parameters) record.parameters.push(parameter);
    for (const [binding] of home.lets) this.set(binding, record, own);
    for (const binding of declared?.fields ?? []) this.set(binding, record, own);
  }

  private set(
    { keyword, name, type: declared, bits, value: written, span }: Binding,
    record: Instance,
    scope: Scope,
  ): void {
    const earlier = keyword === "defvar" ? undefined : record.fields.get(name);
    const { type = declared, owner = record.classes.at(-1) ?? "def" } = earlier ?? {};
    const whole = this.lazily(written, scope, bits ? undefined : type);
    const inPart = (): Value => {
      const [rest, part] = [this.step(() => earlier?.value()), whole()];
      return { text: `${rest?.text ?? "?"} {${bits}} = ${part.text}`, isOwn: rest?.isOwn || part.isOwn };
    };
    const slots = keyword === "defvar" ? scope.variables : record.fields;
    const slot: Slot = { name, type, owner, value: bits ? once(inPart) : whole, span };
    slots?.set(name, slot);
  }

  private lazily(written: Expression | undefined, scope: Scope, type = ""): () => Value {
    this.charge(1);
    return once(() => {
      const found = written ? this.evaluate(written, scope) : { text: "?" };
      return asType(written && !scope.isClass ? { ...found, isOwn: true, span: written.span } : found, type);
    });
  }

  private evaluate(written: Expression, scope: Scope): Value {
    const value = this.step(() => this.compute(written, scope));
    this.charge(value.text.length >> 5);
    return value;
  }

  private compute(written: Expression, scope: Scope): Value {
    const { form, text, parts } = written;
    if (form === "literal") return ofLiteral(text);
    if (form === "bare") return lookUp(text, scope) ?? ofString(text);
    if (form === "name") return lookUp(text, scope) ?? this.globals.get(text) ?? { text };
    // The branch that an `!if` does not take may never end.
    const lazy = parts.map((part) => once(() => this.evaluate(part, scope)));
    const condition = form === "!if" ? lazy[0]?.() : undefined;
    const chosen = condition?.number === undefined ? undefined : lazy[condition.number ? 1 : 2]?.();
    if (chosen) return { ...chosen, isOwn: chosen.isOwn || condition?.isOwn, span: undefined };
    const operands = lazy.map((operand) => operand());
    const isOwn = operands.some((operand) => operand.isOwn);
    const spelled = operands.map((operand) => operand.text).join(", ");
    if (form === "class") {
      const record = { ...blank(written.span, scope), isInline: true };
      this.inherit(record, written, scope);
      return { text: `${text}<${spelled}>`, record, isOwn };
    }
    if (form === "field")
      return { text: `${spelled}.${text}`, ...operands[0]?.record?.fields.get(text)?.value(), isOwn, span: undefined };
    const isBits = form === "{" && parts.every((part) => /^[01]$/.test(part.text));
    const value = isBits ? ofLiteral(`0b${parts.map((part) => part.text).join("")}`) : operate(form, text, operands);
    return { text: `${form}${text}(${spelled})`, ...value, isOwn, span: undefined };
  }

  /** A few lines can call for any amount of work. */
  private step<T>(work: () => T): T {
    this.depth++;
    this.charge(1);
    const result = work();
    this.depth--;
    return result;
  }

  private charge(steps: number): void {
    this.steps += steps;
    if (this.steps <= MAX_STEPS && this.depth <= MAX_DEPTH) return;
    const message = `its records take more than the limit of 5,000,000 steps, or ${MAX_DEPTH} levels, to work out`;
    throw refusal(this.file, 0, message, "keep the records that hold IDs in a file of their own");
  }
}

function blank(span: Span, { origin }: Scope): Instance {
  return { classes: [], parameters: [], fields: new Map(), span: origin ?? span, isImplied: Boolean(origin) };
}
