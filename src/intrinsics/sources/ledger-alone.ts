import { CannotCheck } from "../../core/errors.js";
import { gateReport } from "../../core/report.js";
import type { IntrinsicSource } from "./source.js";

/** A repository that keeps its IDs and no catalog: there is nothing to build, to compare or to prove. */
export function ledgerAlone(): IntrinsicSource {
  const summary = "there are no outputs";
  const refuse = (what: string): never => {
    const help = "edit the tables by hand; for the commands that guard them, run: intrinsic-ledger --help";
    throw new CannotCheck({ message: `${what} is for GPU intrinsics, and this repository only guards tables`, help });
  };
  return {
    files: { roots: [], sharesFolders: false, mayBeOutput: () => false, isOutput: () => false },
    meanings: {
      kind: "none",
      paths: [],
      required: false,
      versions: (blobs) => blobs,
      read: async () => ({ meanings: [], faults: [] }),
      compare: () => [],
      outline: () => [],
    },
    advise: (help) => help,
    hasCatalog: async () => false,
    review: async () => ({ summary, checked: {}, problems: [], differences: [], notes: [] }),
    checkWorkTree: async () => gateReport("check", summary),
    build: async () => ({ summary }),
    mergerOf: () => undefined,
    probe: async () => gateReport("probe", "there is nothing to prove"),
    pins: async () => (await import("../toolchain/pins.js")).DEFAULT_PINS,
    requireShards: (command) => refuse(`\`${command}\``),
    lookUp: async (_, command) => refuse(`\`${command}\``),
    probeCandidate: async () => refuse("`probe --candidate`"),
    readCatalog: async () => refuse("readCatalog"),
  };
}
