import { readTomlAsset } from "../../core/asset.js";
import { byText, memoize, once } from "../../core/memo.js";
import { compareText } from "../../core/text.js";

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

/** What a catalog's pinned llc can emit. Each list has the oldest first. */
export interface TargetTable {
  targets: readonly Target[];
  ptxVersions: readonly string[];
}

/** What a release of LLVM adds: PTX versions, and targets with the oldest PTX version of each. */
export interface TargetAdditions {
  ptx?: readonly string[];
  targets?: Readonly<Record<string, string>>;
}

type Release = TargetAdditions & { llvm: string };

const releases = once(() => readTomlAsset<{ release: Release[] }>("ptx/targets.toml").release);

const firstRelease = once(() => tableOf(releases().slice(0, 1)));

/** What every catalog has, whatever it pins. It is read when it is first used. */
export const BASE_TABLE: TargetTable = {
  get targets() {
    return firstRelease().targets;
  },
  get ptxVersions() {
    return firstRelease().ptxVersions;
  },
};

/** The table of an LLVM release, with what a lock adds to it. */
export function targetTableOf(llvm: string, own: TargetAdditions = {}): TargetTable {
  const isReached = (release: Release): boolean => Number.parseInt(release.llvm, 10) <= Number.parseInt(llvm, 10);
  const table = tableOf([...releases().filter((release, index) => index === 0 || isReached(release)), own]);
  return table === firstRelease() ? BASE_TABLE : table;
}

/** Equal tables are one object, since much is memoized by it. */
const sharedTable = byText((json): TargetTable => JSON.parse(json));

function tableOf(layers: readonly TargetAdditions[]): TargetTable {
  const firstPtx = new Map(layers.flatMap((layer) => Object.entries(layer.targets ?? {})));
  const targets = [...firstPtx]
    .map(([name, ptx]) => parseTarget(name, ptx))
    .sort((a, b) => a.number - b.number || compareText(a.variant, b.variant));
  const versions = new Set([...layers.flatMap((layer) => layer.ptx ?? []), ...firstPtx.values()]);
  return sharedTable(JSON.stringify({ targets, ptxVersions: [...versions].sort(comparePtx) }));
}

function parseTarget(name: string, firstPtx: string): Target {
  const variant = name.endsWith("a") ? "a" : name.endsWith("f") ? "f" : "";
  return { name, number: Number.parseInt(name.slice("sm_".length), 10), variant, firstPtx };
}

/** Understands `sm_90a`, `SM_90a`, `sm90a`, `compute_90a`, `90a` and `9.0`. */
export function findTarget(spelling: string, { targets }: TargetTable = BASE_TABLE): Target | undefined {
  const name = spelling
    .trim()
    .toLowerCase()
    .replace(/^(?:(?:sm|compute)[_-]?)?(\d+)\.?(\d[af]?)$/, "sm_$1$2");
  return targets.find((target) => target.name === name);
}

/** Understands `8.0`, `80`, `ptx80` and `+ptx80`. */
export function findPtxVersion(spelling: string, { ptxVersions }: TargetTable = BASE_TABLE): string | undefined {
  const version = spelling
    .trim()
    .toLowerCase()
    .replace(/^\+?(?:ptx[_ -]?)?(\d+)\.?(\d)$/, "$1.$2");
  return ptxVersions.includes(version) ? version : undefined;
}

export function comparePtx(a: string, b: string): number {
  return Number(a) - Number(b);
}

export function laterPtx(a: string, b: string): string {
  return comparePtx(a, b) >= 0 ? a : b;
}

/**
 * What `sm_X+` means. For a plain target, it and every later one; for an `f` target, the `a` and `f` targets from
 * it to the end of its family. An `a` target has no successors.
 */
export function targetsFrom(first: Target, { targets }: TargetTable = BASE_TABLE): Target[] {
  if (first.variant === "a") return [first];
  const later = targets.filter((target) => target.number >= first.number);
  return first.variant === ""
    ? later
    : later.filter((target) => target.variant !== "" && family(target) === family(first));
}

// sm_101 is the former name of sm_110, and is no member of the sm_100 family.
function family({ number }: Target): number {
  return number === 101 ? number : Math.floor(number / 10);
}

/** An `f` target comes before its `a` target, because `sm_100f+` covers both. */
const widestFirst = memoize(({ targets }: TargetTable) =>
  targets.toSorted((a, b) => a.number - b.number || "fa".indexOf(a.variant) - "fa".indexOf(b.variant)),
);

/**
 * A set of targets as a shard would claim it, such as `sm_61+` or `sm_90a sm_100f+`. Any that the table lacks come
 * last, each by its name.
 */
export function describeTargets(names: readonly string[], table: TargetTable = BASE_TABLE): string {
  const left = new Set(names);
  const terms: string[] = [];
  for (const first of widestFirst(table)) {
    if (!left.has(first.name)) continue;
    const later = targetsFrom(first, table);
    const gap = later.find((target) => !left.has(target.name));
    // A range takes in the `a` and `f` targets of its last number, so it must end before the number that has the gap.
    const run = gap ? later.filter((target) => first.variant === "" && target.number < gap.number) : later;
    for (const target of [first, ...run]) left.delete(target.name);
    if (run.length <= 1) terms.push(first.name);
    else terms.push(gap ? `${first.name}..sm_${run.at(-1)?.number}` : `${first.name}+`);
  }
  return [...terms, ...left].join(" ");
}

/** `describeTargets`, for targets that come with their floors. */
export function describeSupport(support: readonly Support[], table?: TargetTable): string {
  const names = support.map(({ target }) => target);
  return describeTargets(names, table);
}

/** As LLVM's tools take a PTX version: `+ptx80`. */
export function ptxFeature(ptx: string): string {
  return `+ptx${ptx.replace(".", "")}`;
}
