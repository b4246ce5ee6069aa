import { groupBy } from "../../../core/group.js";

export const NO_CATEGORY = "Builtins with no category";

/** The first that matches a name, after `__builtin_` and `amdgcn_`, is its subject. */
const SUBJECTS: readonly (readonly [title: string, names: RegExp])[] = [
  ["R600-NI only builtins", /^r600_/],
  ["WMMA builtins", /^s?wmma/],
  ["MFMA builtins", /^s?mfma/],
  ["Dot product builtins", /^(f|s|u|su)?dot\d/],
  ["Conversion builtins", /^(cvt|sat_pk|ashr_pk)/],
  ["Raytracing builtins", /bvh/],
  ["Image builtins", /^(image|cube)/],
  ["Interpolation builtins", /^interp/],
  ["Prefetch builtins", /prefetch/],
  ["Atomic builtins", /atomic_(?!.*barrier)|^ds_(fadd|fmin|fmax|append|consume)/],
  ["GWS builtins", /^ds_gws/],
  ["Scheduling builtins", /^(sched|iglp|s_sleep|s_monitor|s_setprio)/],
  ["Barrier, wait and fence builtins", /barrier|^(s_wait|fence|asyncmark|wait_)/],
  [
    "Wave builtins",
    /^(wave_|(inverse_)?ballot|permlane|read(first)?lane|mbcnt|ds_(b?permute|swizzle)|[usf]i?cmp)|_dpp/,
  ],
  ["Buffer builtins", /buffer/],
  ["Memory builtins", /load|store|^(ds_read|is_|s_dcache)/],
  ["ABI builtins", /_ptr$|^(workgroup|workitem|cluster|grid|groupstaticsize|wavefrontsize|read_exec)/],
  ["Control builtins", /^(s_|endpgm|[gs]et_fpenv)/],
  ["Floating-point builtins", /^(div_|trig|rcp|sqrt|rsq|sin|cos|tanh|log|exp2|ldexp|frexp|fract|class|fmed3)/],
  ["Integer and bit builtins", /^(align|[us]bfe|m?q?sad|lerp|perm|bitop|prng|(pk_)?add_m)/],
];

interface Placed {
  name: string;
  /** Where its source puts it. */
  category: string;
  documentation?: object;
}

const subjectOf = ({ name }: Placed): string | undefined => {
  const rest = name.match(/^__builtin_(?:amdgcn_|(?=r600_))(.*)/)?.[1];
  return rest === undefined ? undefined : SUBJECTS.find(([, names]) => names.test(rest))?.[0];
};

const keyword = (title: string): string | undefined => title.toLowerCase().split(" ")[0];

/**
 * The builtins by chapter. Clang's comments mark where a section starts but not where it ends, and few builtins have a
 * documentation category, so the others are sorted by what their names say. A subject joins the category that starts
 * with the same word.
 */
export function byChapter<Member extends Placed>(builtins: readonly Member[]): [string, Member[]][] {
  const documented = [...new Set(builtins.filter((builtin) => builtin.documentation).map(({ category }) => category))];
  const chapterOf = (builtin: Member): string => {
    if (builtin.documentation) return builtin.category;
    const subject = subjectOf(builtin);
    if (subject) return documented.find((category) => keyword(category) === keyword(subject)) ?? subject;
    return SUBJECTS.some(([title]) => title === builtin.category) ? NO_CATEGORY : builtin.category;
  };
  const place = (title: string): string => (title === NO_CATEGORY ? "\uffff" : title.toLowerCase());
  return [...groupBy(builtins, chapterOf)].sort(([a], [b]) => (place(a) < place(b) ? -1 : 1));
}
