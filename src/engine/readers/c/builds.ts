// Each branch of an `#if` has a build that takes it, and a declaration is read in the builds of those that it meets.

import { Build, forcing, type Preprocessed, type Settings, View } from "./build.js";
import type { Branch, Directives } from "./directives.js";
import type { Effort } from "./effort.js";

const MAX_TRIES = 200;

export class Builds implements Preprocessed {
  /** No macro is defined in it, but `__cplusplus` outside a `.c` file. */
  readonly default: Build;

  joinsWords = false;
  private readonly byKey = new Map<string, Build>();
  private readonly joins = new Map<Build, Map<Build, Build>>();
  private readonly reached = new Map<Branch, Map<Branch, Build | undefined>>();

  constructor(
    readonly directives: Directives,
    readonly effort: Effort,
    readonly isC: boolean,
  ) {
    this.default = this.buildOf(new Map());
  }

  /**
   * Reads what stands in a branch: in the plainest build that has it, then in one for each branch that a reading meets,
   * and last with all their settings at once. What stands elsewhere in the file has no say in these.
   */
  explore<Result>(base: Branch, read: (view: View) => Result): { result: Result; build: Build }[] {
    const first = this.reach(base);
    const builds = new Set(first ? [first] : []);
    const readings: { result: Result; build: Build }[] = [];
    for (const build of builds) {
      const view = new View(build, base);
      readings.push({ result: read(view), build });
      for (const { branches } of view.met) {
        this.effort.spend(branches.length / 4);
        for (const branch of branches) builds.add(this.reach(branch, base) ?? build);
      }
    }
    if (builds.size < 3) return readings;
    const whole = [...builds].reduce((all, build) => this.joined(all, build));
    if (!builds.has(whole) && whole.takes(base)) readings.push({ result: read(new View(whole, base)), build: whole });
    return readings;
  }

  /** A build that takes both branches. There is none for `#if 0`, or for two that exclude each other. */
  reach(branch: Branch, base = this.directives.root): Build | undefined {
    if (!branch.conditional) return this.default;
    const known = this.reached.get(branch) ?? new Map<Branch, Build | undefined>();
    if (known.has(base)) return known.get(base);
    const isAlone = base === this.directives.root;
    const own = this.reach(isAlone ? branch.conditional.parent : branch);
    const other = isAlone ? own : this.reach(base);
    const start = own && other && this.joined(other, own);
    const build =
      start && (start.takes(branch) && start.takes(base) ? start : this.search(start.settings, branch, base));
    this.reached.set(branch, known.set(base, build));
    return build;
  }

  /** Tries other values for the macros that the conditions ask about, with the fewest changes first. */
  private search(start: Settings, branch: Branch, base: Branch): Build | undefined {
    const tries = new Map<string, Settings>().set(keyOf(start), start);
    let isOpen = false;
    for (const settings of tries.values()) {
      const build = new Build(settings, this);
      if (build.takes(branch) && build.takes(base)) return this.buildOf(settings);
      const isOwn = (name: string): number => Number(branch.condition.includes(name));
      for (const [name, values] of [...build.asked].sort(([a], [b]) => isOwn(b) - isOwn(a))) {
        isOpen ||= isOwn(name) > 0;
        for (const value of tries.size < MAX_TRIES ? values : []) {
          const next = new Map(settings).set(name, value);
          tries.set(keyOf(next), next);
        }
      }
    }
    // Values for a condition such as `VERSION >> 8 == 3` are hard to find, and its branch must not stay hidden.
    const isHard = isOpen && !/^\s*0\b/.test(branch.condition) && /[=<>]|&&.*&&/s.test(branch.condition);
    return isHard && !base.conditional ? this.buildOf(new Map(start).set(forcing(branch), 1n)) : undefined;
  }

  /** The build with the settings of both. Where they differ, the first has its way. */
  private joined(first: Build, second: Build): Build {
    if (first === second) return first;
    const known = this.joins.get(first) ?? new Map<Build, Build>();
    const build = known.get(second) ?? this.buildOf(new Map([...second.settings, ...first.settings]));
    this.joins.set(first, known.set(second, build));
    return build;
  }

  private buildOf(settings: Settings): Build {
    const key = keyOf(settings);
    const build = this.byKey.get(key) ?? new Build(settings, this);
    this.byKey.set(key, build);
    return build;
  }
}

function keyOf(settings: Settings): string {
  const lines = [...settings.keys()].map((name) => `${name},${settings.get(name)}`);
  return lines.sort().join("\n");
}
