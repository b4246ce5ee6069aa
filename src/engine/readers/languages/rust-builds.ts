/** Where a variant stands: some steps after the last one that has a discriminant, or else after the enum's start. */
export interface Count<Written> {
  written?: Written;
  steps: number;
}

interface Build<Written> extends Count<Written> {
  /** The conditions that are not as they were first written. */
  flipped: readonly string[];
}

/** Up to the first, each mix of conditions is a build. Later ones are flipped one at a time, up to the second. */
const [MOST_MIXED, MOST_BUILDS] = [64, 256];

/**
 * Counts an enum's variants in each build. In `A, #[cfg(x)] B, C`, the last is 2 or 1. A build is added when its
 * condition is first met, so a later variant changes nothing for those before it.
 */
export class Builds<Written> {
  private readonly builds: Build<Written>[] = [{ steps: -1, flipped: [] }];
  /** Whether each condition was first written inside `not`. */
  private readonly negated = new Map<string, boolean>();

  /** Where the next variant stands in each build that has it. */
  add(conditions: readonly string[], written: Written | undefined): Count<Written>[] {
    const tests = conditions.map((condition) => this.testOf(condition));
    const having = this.builds.filter((build) => tests.every((test) => test(build)));
    for (const build of having) Object.assign(build, written ? { written, steps: 0 } : { steps: build.steps + 1 });
    return having.map((build) => ({ written: build.written, steps: build.steps }));
  }

  private testOf(condition: string): (build: Build<Written>) => boolean {
    const name = condition.replace(/^not\((.*)\)$/, "$1");
    const isNegated = name !== condition;
    if (!this.negated.has(name) && this.builds.length < MOST_BUILDS) {
      const forked = this.builds.slice(0, this.builds.length < MOST_MIXED ? undefined : 1);
      this.builds.push(...forked.map((build) => ({ ...build, flipped: [...build.flipped, name] })));
      this.negated.set(name, isNegated);
    }
    const isAsFirst = (this.negated.get(name) ?? isNegated) === isNegated;
    return ({ flipped }) => flipped.includes(name) !== isAsFirst;
  }
}
