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
}
