// A file's declarations in their order, each read in the builds that matter to it.
import { InvalidInput } from "../../../core/errors.js";
import { countBelow, type Span } from "../layout.js";
import { type Build, View } from "./build.js";
import type { Builds } from "./builds.js";
import { readStatements } from "./declarations.js";
import type { Conditional } from "./directives.js";
import { expand } from "./macros.js";
import { isSameMeaning, remembering } from "./memory.js";
import type { Chunk, Segment } from "./outline.js";
import { type Declared, type Meaning, Scope, type World } from "./scope.js";
import type { Sighting } from "./tables.js";
import { tokenize } from "./tokens.js";

/** A chunk in one build. */
interface Reading {
  declared: Declared;
  segments: readonly Segment[];
  /** Where each segment starts in the text that was read. */
  starts: readonly number[];
  met: readonly Conditional[];
}

/** A chunk that declares a name, after the others that do. */
interface Declarer {
  chunk: Chunk;
  /** What each of its builds declares; none, if it may have builds that were not read. */
  builds: readonly Declared[];
  earlier?: Declarer;
}

/** `undefined` if it depends on the build. */
export function fixedMeaning({ builds }: Pick<Declarer, "builds">, key: string): Meaning | undefined {
  const meaning = builds[0]?.meanings.get(key);
  for (let at = 1; at < builds.length; at++)
    if (!isSameMeaning(builds[at]?.meanings.get(key), meaning)) return undefined;
  return meaning;
}

/** Whether any earlier one is the same, as when a file is included twice. */
function isOnly(last: Declarer, key: string): boolean {
  const meaning = last.earlier && fixedMeaning(last, key);
  for (let earlier = last.earlier; earlier; earlier = earlier.earlier)
    if (!meaning || fixedMeaning(earlier, key) !== meaning) return false;
  return true;
}

export function scopeIn(world: World, isCpp = false): Scope {
  return new Scope(world, { tables: [], meanings: new Map() }, isCpp);
}

/** The context is the namespace, after a `+` if the language is C++. */
const declaredIn = remembering((text, world, context: string): Declared => {
  const names = context.replace("+", "").split("::").slice(0, -1);
  const scope = names.reduce((outer, name) => outer.enter(name), scopeIn(world, context !== ""));
  const tokens = tokenize(text);
  world.effort.spend(tokens.length);
  readStatements(
    expand(tokens, (token) => world.macro(token.text, token.start), world.effort),
    scope,
  );
  return scope.declared;
});

const CLASS_HEAD = /^(?:template\s*<[^{;]*>\s*)?(?:class|struct|union)\b([\w\s]*)[:<{]/;
const END_OF_CLASS = /.(?= |::)/g;

export class Program {
  /** The names that each reading has looked up, with where it stands in the file. */
  readonly lookUps: { at: number; names: string[] }[] = [];
  private readonly declarers = new Map<string, Declarer>();
  /** The included classes that nothing has named yet. */
  private readonly unread = new Map<string, Chunk[]>();
  private readonly readings = new Map<Chunk, Map<Build, Reading>>();

  constructor(
    readonly builds: Builds,
    private readonly isCpp: boolean,
  ) {}

  /** Reads the file's next chunk, and gives what each build has of it. */
  add(chunk: Chunk): Sighting[] {
    const found = this.builds.explore(chunk.branch, (view) => this.read(chunk, view));
    this.declare(
      chunk,
      found.map(({ result }) => result.declared),
    );
    return found.map(({ result, build }) => ({
      declared: result.declared,
      source: chunk,
      branch: chunk.branch,
      isDefault: build === this.builds.default,
      start: chunk.segments[0].start,
      locate: (span) => locate(span, result),
    }));
  }

  /** Takes a chunk of an included file. Classes are most of such files, and each is read only when it is named. */
  include(chunk: Chunk): void {
    const head = chunk.segments.at(-1)?.text.endsWith("};")
      ? CLASS_HEAD.exec(chunk.segments[0].text.slice(0, 999))
      : undefined;
    if (!head) this.readIncluded(chunk);
    for (const word of head?.[1]?.match(/\w+/g) ?? []) {
      const name = chunk.namespace + word;
      if (!this.unread.get(name)?.push(chunk)) this.unread.set(name, [chunk]);
    }
  }

  /** For what stands `at` an offset: the world after a number of directives, and before a chunk; by default, at the end. */
  worldAt(view: View, at: number, orderAt: (offset: number) => number = () => Infinity, before?: Chunk): World {
    const names: string[] = [];
    this.lookUps.push({ at, names });
    const noted = (name: string): string => {
      names.push(name);
      return name;
    };
    return {
      effort: this.builds.effort,
      isPlain: (name) => !this.builds.directives.definitions.has(noted(name)),
      macro: (name, offset) => view.macro(noted(name), orderAt(offset)),
      meaning: (key) => {
        if (this.unread.size > 0)
          for (const chunks of this.classesIn(key)) for (const chunk of chunks.splice(0)) this.readIncluded(chunk);
        const last = this.declarers.get(noted(key));
        const hasOne = last && isOnly(last, key);
        for (let declarer = last; declarer; declarer = declarer.earlier) {
          const { chunk } = declarer;
          if (before && chunk.index >= before.index) continue;
          // A build that lacks a name's only declaration would not compile.
          const isSure = hasOne && view.build.takes(chunk.branch);
          if (!isSure && !view.takes(chunk.branch)) continue;
          const meaning =
            fixedMeaning(declarer, key) ??
            this.builds.effort.nested(() => this.read(chunk, view)).declared.meanings.get(key);
          if (meaning) return meaning;
        }
        return undefined;
      },
    };
  }

  /** Whether an included file defines a name, or has a class that may. */
  isFromInclude(name: string): boolean {
    const { definitions, root } = this.builds.directives;
    let declarer = this.declarers.get(name);
    while (declarer && !declarer.chunk.segments[0].isIncluded) declarer = declarer.earlier;
    const isMacro = definitions.get(name)?.some(({ file }) => file !== root.file);
    return Boolean(declarer || isMacro) || this.classesIn(name).length > 0;
  }

  /** Other builds are read when they are asked for. What is past a limit only leaves its names unknown. */
  private readIncluded(chunk: Chunk): void {
    const build = this.builds.reach(chunk.branch);
    try {
      const reading = build && this.builds.effort.nested(() => this.readAnew(chunk, build));
      if (reading) this.declare(chunk, [reading.declared], reading.met.length > 0);
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      this.builds.effort.spend(0);
    }
  }

  /** For `a::B::c`: what is still unread of the included classes that may be `a` or `a::B`. */
  private classesIn(key: string): Chunk[][] {
    const found: Chunk[][] = [];
    for (END_OF_CLASS.lastIndex = 0; END_OF_CLASS.test(key); ) {
      const chunks = this.unread.get(key.slice(0, END_OF_CLASS.lastIndex));
      if (chunks) found.push(chunks);
    }
    return found;
  }

  private declare(chunk: Chunk, builds: readonly Declared[], mayVary = false): void {
    const first: Declarer = { chunk, builds: mayVary ? [] : builds, earlier: undefined };
    const add = (_: Meaning, key: string): void => {
      const earlier = this.declarers.get(key);
      if (earlier?.chunk !== chunk) this.declarers.set(key, earlier ? { ...first, earlier } : first);
    };
    for (const { meanings } of builds) meanings.forEach(add);
  }

  private read(chunk: Chunk, view: View): Reading {
    const reading = this.readings.get(chunk)?.get(view.build) ?? this.readAnew(chunk, view.build);
    for (const conditional of reading.met) view.note(conditional);
    return reading;
  }

  private readAnew(chunk: Chunk, build: Build): Reading {
    const view = new View(build, chunk.branch);
    const segments = chunk.segments.filter(({ branch }) => view.takes(branch));
    let length = 0;
    const starts = segments.map(({ text }) => {
      length += text.length + 1;
      return length - text.length - 1;
    });
    this.builds.effort.spend(length / 20 + chunk.segments.length / 4);
    const world = this.worldAt(
      view,
      chunk.segments[0].start,
      (offset) => segments[indexAt(starts, offset)]?.order ?? 0,
      chunk,
    );
    const text =
      segments.length === 1 ? (segments[0] as Segment).text : segments.map((segment) => segment.text).join("\n");
    const declared = declaredIn(text, world, this.isCpp ? `+${chunk.namespace}` : chunk.namespace);
    const reading = { declared, segments, starts, met: view.met };
    if (view.met.length > 0) this.readings.set(chunk, (this.readings.get(chunk) ?? new Map()).set(build, reading));
    return reading;
  }
}

function indexAt(starts: readonly number[], offset: number): number {
  return starts.length === 1 ? 0 : countBelow(starts, offset + 1) - 1;
}

/** Moves a span from the text that was read to the file. */
function locate({ start, end }: Span, { segments, starts }: Reading): Span & { isIncluded?: boolean } {
  const from = indexAt(starts, start);
  const to = indexAt(starts, end - 1);
  const first = segments[from] as Segment;
  const last = segments[to] as Segment;
  if (first.isIncluded) return { start: first.start, end: first.end, isIncluded: true };
  return {
    start: first.start + start - (starts[from] as number),
    end: last.isIncluded ? last.end : last.start + end - (starts[to] as number),
  };
}
