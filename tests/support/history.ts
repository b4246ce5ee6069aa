import type { Finding } from "../../src/core/finding.js";
import type { Report } from "../../src/core/report.js";
import { abiRow, type AbiRow as Row } from "../../src/engine/ledger/model.js";
import { type AuditOptions, auditHistory, type CheckAbiHistoryOptions, checkAbiHistory } from "../../src/index.js";
import { ledgerText, row } from "./ledger.js";
import { LEDGER } from "./paths.js";
import { Sandbox, scratch } from "./sandbox.js";

export const BACKENDS = ["native", "isomorphic"] as const;

export const [add, mul, div] = [row(1, "add"), row(2, "mul"), row(3, "div")];
export const unsafe = (of: Row): Row => abiRow({ ...of, signature: { ...of.signature, safe: false } });
export const retired = (of: Row): Row => ({ ...of, status: "tombstone" });

/** A repository that holds a ledger and little else. */
export class Story extends Sandbox {
  /** `main`, with `add` and `mul` published in its first commit. */
  static start(files: Record<string, string> = {}, ...initFlags: string[]) {
    const story = new Story();
    story.git("init", "--quiet", "--initial-branch=main", ...initFlags);
    story.commit({ [LEDGER]: ledgerText([add, mul]), ...files }, "Start");
    return story;
  }

  /** Commits the ledger with these rows. */
  rows = (...rows: Row[]) => this.commit({ [LEDGER]: ledgerText(rows) });

  on(branch: string, from?: string) {
    this.git("checkout", "--quiet", ...(from ? ["-b", branch, from] : [branch]));
    return this;
  }

  /** Merges a branch, and settles the ledger with these rows. */
  merge(branch: string, ...rows: Row[]) {
    this.git("merge", "--quiet", "--no-ff", "--no-commit", "--strategy=ours", branch);
    return this.rows(...rows);
  }

  /** A clone of the current branch, from a remote whose default branch is `main` if it has one. */
  clone(...flags: string[]) {
    const copy = new Story(scratch());
    const head = this.read(".git/HEAD");
    const branch = head.replace("ref: refs/heads/", "").trim();
    if (this.exists(".git/refs/heads/main")) this.write({ ".git/HEAD": "ref: refs/heads/main\n" });
    copy.git("clone", "--quiet", `--branch=${branch}`, ...flags, `file://${this.root}`, ".");
    this.write({ ".git/HEAD": head });
    return copy;
  }

  check = (options: CheckAbiHistoryOptions = {}) => checkAbiHistory({ repoRoot: this.root, ...options });
  audit = (options: AuditOptions = {}) => auditHistory({ repoRoot: this.root, ...options });
}

export const rules = ({ findings }: Pick<Report, "findings">) => findings.map(({ rule }) => rule);

/** Each finding as its rule, its ID and its commit, where it has them. */
export const faults = ({ findings }: Report) =>
  findings.map(({ rule, abi_id, commit }) => [rule, abi_id, commit].filter(Boolean).join(" "));

/** The waiver that a finding offers, with its reason written. */
export const waiverOf = ({ waiver }: Finding) => waiver.replace(/^reason = .*$/gm, 'reason = "It is meant."');
