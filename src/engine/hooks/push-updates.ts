import { CannotCheck } from "../../core/errors.js";
import { lines, tryGit } from "../git/run.js";

export interface Update {
  /** On the receiving side. */
  ref: string;
  before?: string;
  after?: string;
}

const OBJECT = "[\\da-f]{40}|[\\da-f]{64}";
const PUSH_LINE = new RegExp(`^.* (?<after>${OBJECT}) (?<ref>\\S+) (?<before>${OBJECT})$`);
const RECEIVE_LINE = new RegExp(`^(?<before>${OBJECT}) (?<after>${OBJECT}) (?<ref>\\S+)$`);

/** The refs that a hook is asked about. */
export function parseUpdates(input: string, hook: "pre-push" | "pre-receive"): Update[] {
  const format = hook === "pre-push" ? PUSH_LINE : RECEIVE_LINE;
  return input
    .split(/\r?\n/)
    .filter(Boolean)
    .map((line) => {
      const { ref, before, after } = format.exec(line)?.groups ?? {};
      if (ref) return { ref, before, after };
      throw new CannotCheck({
        message: "the hook's input is not Git's list of refs",
        excerpt: [line.slice(0, 200)],
        help: "pass the hook's standard input on unchanged",
      });
    });
}

/**
 * pre-commit and prek read Git's list themselves, and pass on one ref in the environment. Their `FROM_REF` may be the
 * remote's tip or only the parent of the first new commit, and so would hide a forced push. The remote is asked instead.
 */
export async function updatesFromPreCommit(remote: string, ref: string): Promise<Update[]> {
  const { PRE_COMMIT_REMOTE_URL, PRE_COMMIT_LOCAL_BRANCH, PRE_COMMIT_TO_REF } = process.env;
  const before = await remoteTip(PRE_COMMIT_REMOTE_URL || remote, ref);
  return [{ ref, before, after: PRE_COMMIT_TO_REF ?? PRE_COMMIT_LOCAL_BRANCH }];
}

async function remoteTip(remote: string, ref: string): Promise<string | undefined> {
  const { status, stdout, stderr } = await tryGit(["ls-remote", "--", remote, ref], { cwd: "." });
  if (status !== 0) {
    throw new CannotCheck({
      message: `the hook manager does not say where ${ref} is on the remote, and the remote did not answer`,
      excerpt: lines(stderr).slice(0, 5),
      help: "push again; or, to give the gate Git's own list of refs, run: intrinsic-ledger hooks install",
    });
  }
  const listed = lines(stdout.toString()).map((line) => line.split("\t"));
  return listed.find(([, name]) => name === ref)?.[0];
}
