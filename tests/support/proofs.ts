import { overlayFiles } from "./catalog.js";
import { Sandbox } from "./sandbox.js";

type Fields = Record<string, string | string[]>;

/** A form whose prose is filled in. */
export function form(fields: Fields) {
  const names = `${fields.args ?? ""},${fields.result ?? ""}`.matchAll(/(?:^|,) *(?:const |inout )?(\w+)/g);
  const all = { summary: "A test entry.", safety: "Anything.", ...fields };
  const lines = Object.entries(all).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return ["[[form]]", ...lines, ...[...names].map(([, name]) => `operands.${name} = "An operand."`), ""].join("\n");
}

/** A catalog with no ledger, whose one family `test` has these forms. */
export function project(...forms: (Fields | string)[]) {
  const shard = forms.map((fields) => (typeof fields === "string" ? fields : form(fields))).join("\n");
  return Sandbox.repository().write(overlayFiles([], { test: shard }));
}

export const SHARD = "catalog/overlay/test.toml";
export const EVIDENCE = "catalog/evidence/test.json";

export const mul24 = {
  id: "mul24",
  llvm: "llvm.nvvm.mul24.i",
  args: "a, b",
  result: "d",
  ptx: "mul24.lo.s32 $d, $a, $b",
  targets: "all",
};

export const shuffle = {
  id: "shuffle",
  llvm: "llvm.nvvm.shfl.sync.idx.i32p",
  args: "mask, a, lane, clamp",
  result: "d, p",
  ptx: "shfl.sync.idx.b32 $d|$p, $a, $lane, $clamp, $mask",
  targets: "sm_30+",
  minimum_ptx: "6.0",
};

export const reduce = {
  id: "reduce",
  llvm: "llvm.nvvm.cp.async.bulk.tensor.reduce.add.tile.1d",
  args: "source, map, x, hint = 0, hinted = 0",
  ptx: "cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.tile.bulk_group [$map, {$x}], [$source]",
  targets: "sm_90+",
  minimum_ptx: "8.0",
};

export const movmatrix = {
  id: "movmatrix",
  args: "a: u32",
  result: "d: u32",
  ptx: "movmatrix.sync.aligned.m8n8.trans.b16 $d, $a",
  effects: "convergent",
  targets: "sm_75+",
  minimum_ptx: "7.8",
};

/** It has one target, so proving it both ways is quick. */
export const wgmmaWait = {
  id: "wgmma_wait",
  llvm: "llvm.nvvm.wgmma.wait_group.sync.aligned",
  args: "const n in 0..8",
  ptx: "wgmma.wait_group.sync.aligned $n",
  targets: "sm_90a",
};

export function rules(report: { findings: readonly { rule: string; catalog_id?: string }[] }) {
  return report.findings.map(({ rule, catalog_id }) => `${rule} ${catalog_id ?? ""}`.trim());
}
