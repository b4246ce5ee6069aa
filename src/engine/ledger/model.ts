export interface Signature {
  safe: boolean;
  arguments: readonly string[];
  result: string;
}

export interface Row {
  abiId: string;
  status: "active" | "tombstone";
  catalogId: string;
  operationKey: string;
  signature: Signature;
}

export interface Ledger {
  path: string;
  schema: number;
  intrinsicAbi: number;
  rows: readonly Row[];
  /** The line on which `rows[index]` starts. */
  lineOf(index: number): number;
  /** @internal The line of `schema` or `intrinsic_abi`. */
  headerLine?(key: string): number;
}

/** Dot-separated words of lowercase letters, digits and underscores. */
export const OPERATION_KEY = /^[a-z0-9_]+(?:\.[a-z0-9_]+)*$/;

/** As Rust would write it: `unsafe fn(*mut u32, u32) -> u32`. */
export function describeSignature({ safe, arguments: args, result }: Signature): string {
  return `${safe ? "" : "unsafe "}fn(${args.join(", ")}) -> ${result}`;
}

/** `i0030 (dp4a_s32)`. */
export function describeRow({ abiId, catalogId }: Pick<Row, "abiId" | "catalogId">): string {
  return `${abiId} (${catalogId})`;
}

/** Equal for two rows that give one ID to one operation. */
export function idAndKey({ abiId, operationKey }: Row): string {
  return `${abiId} ${operationKey}`;
}
