/** The PTX versions that llc can emit, oldest first. */
export const PTX_VERSIONS: readonly string[] = (
  "3.2 4.0 4.1 4.2 4.3 5.0 6.0 6.1 6.2 6.3 6.4 6.5 7.0 7.1 7.2 7.3 7.4 7.5 7.6 7.7 7.8 " +
  "8.0 8.1 8.2 8.3 8.4 8.5 8.6 8.7 8.8 9.0"
).split(" ");

export interface Target {
  /** Such as `sm_90a`. */
  name: string;
  number: number;
  /** `a` code runs on that architecture alone; `f` code on later members of its family too. */
  variant: "" | "a" | "f";
  /** The oldest PTX version in which llc can name this target. */
  firstPtx: string;
}

/** A target on which an operation is claimed to work, and the oldest PTX version in which it does. */
export interface Support {
  target: string;
  ptx: string;
}

const FIRST_PTX =
  "20:3.2 21:3.2 30:3.2 32:4.0 35:3.2 37:4.1 50:4.0 52:4.1 53:4.2 60:5.0 61:5.0 62:5.0 70:6.0 72:6.1 75:6.3 " +
  "80:7.0 86:7.1 87:7.4 88:9.0 89:7.8 90:7.8 90a:8.0 100:8.6 100a:8.6 100f:8.8 101:8.6 101a:8.6 101f:8.8 " +
  "103:8.8 103a:8.8 103f:8.8 110:9.0 110a:9.0 110f:9.0 120:8.7 120a:8.7 120f:8.8 121:8.8 121a:8.8 121f:8.8";

/** Every target that we know, oldest first. */
export const TARGETS: readonly Target[] = FIRST_PTX.split(" ").map((item) => {
  const [name = "", firstPtx = ""] = item.split(":");
  const variant = name.endsWith("a") ? "a" : name.endsWith("f") ? "f" : "";
  return { name: `sm_${name}`, number: Number.parseInt(name, 10), variant, firstPtx };
});

/** Understands `sm_90a`, `SM_90a`, `sm90a`, `compute_90a`, `90a` and `9.0`. */
export function findTarget(spelling: string): Target | undefined {
  const name = spelling
    .trim()
    .toLowerCase()
    .replace(/^(?:(?:sm|compute)[_-]?)?(\d+)\.?(\d[af]?)$/, "sm_$1$2");
  return TARGETS.find((target) => target.name === name);
}

/** Understands `8.0`, `80`, `ptx80` and `+ptx80`. */
export function findPtxVersion(spelling: string): string | undefined {
  const version = spelling
    .trim()
    .toLowerCase()
    .replace(/^\+?(?:ptx[_ -]?)?(\d+)\.?(\d)$/, "$1.$2");
  return PTX_VERSIONS.includes(version) ? version : undefined;
}

export function comparePtx(a: string, b: string): number {
  return Number(a) - Number(b);
}

/**
 * What `sm_X+` means. For a plain target, it and every later one; for an `f` target, the `a` and `f` targets from
 * it to the end of its family. An `a` target has no successors.
 */
export function targetsFrom(first: Target): Target[] {
  if (first.variant === "a") return [first];
  const later = TARGETS.filter((target) => target.number >= first.number);
  return first.variant === ""
    ? later
    : later.filter((target) => target.variant !== "" && family(target) === family(first));
}

// sm_101 is the former name of sm_110, and is no member of the sm_100 family.
function family({ number }: Target): number {
  return number === 101 ? number : Math.floor(number / 10);
}

/** An `f` target comes before its `a` target, because `sm_100f+` covers both. */
const WIDEST_FIRST = TARGETS.toSorted(
  (a, b) => a.number - b.number || "fa".indexOf(a.variant) - "fa".indexOf(b.variant),
);

/** A set of targets as a shard would claim it, such as `sm_61+` or `sm_90a sm_100f+`. */
export function describeTargets(names: readonly string[]): string {
  const left = new Set(names);
  const terms: string[] = [];
  for (const first of WIDEST_FIRST) {
    if (!left.has(first.name)) continue;
    const later = targetsFrom(first);
    const gap = later.find((target) => !left.has(target.name));
    // A range takes in the `a` and `f` targets of its last number, so it must end before the number that has the gap.
    const run = gap ? later.filter((target) => first.variant === "" && target.number < gap.number) : later;
    for (const target of run) left.delete(target.name);
    terms.push(run.length <= 1 ? first.name : gap ? `${first.name}..sm_${run.at(-1)?.number}` : `${first.name}+`);
  }
  return terms.join(" ");
}

/** As LLVM's tools take a PTX version: `+ptx80`. */
export function ptxFeature(ptx: string): string {
  return `+ptx${ptx.replace(".", "")}`;
}
