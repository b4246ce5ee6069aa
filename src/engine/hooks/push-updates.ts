import { CannotCheck } from "../../core/errors.js";

export interface Update {
  /** On the receiving side. */
  ref: string;
  before?: string;
  after?: string;
}

const OBJECT = "[\\da-f]{40}|[\\da-f]{64}";
const PUSH_LINE = new RegExp(`^.* (?<after>${OBJECT}) (?<ref>\\S+) (?<before>${OBJECT})$`);
const RECEIVE_LINE = new RegExp(`^(?<before>${OBJECT}) (?<after>${OBJECT}) (?<ref>\\S+)$`);

/** The refs that a `pre-push` hook is asked about. */
export function pushedRefs(input: string): Update[] {
  const listed = parseUpdates(input, PUSH_LINE);
  return listed.length > 0 ? listed : updatesFromPreCommit();
}

export function receivedRefs(input: string): Update[] {
  return parseUpdates(input, RECEIVE_LINE);
}

function parseUpdates(input: string, format: RegExp): Update[] {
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

/** The pre-commit framework reads Git's list itself, and passes on its first ref in the environment. */
function updatesFromPreCommit(): Update[] {
  const {
    PRE_COMMIT_REMOTE_BRANCH: ref,
    PRE_COMMIT_LOCAL_BRANCH,
    PRE_COMMIT_FROM_REF,
    PRE_COMMIT_TO_REF,
  } = process.env;
  return ref ? [{ ref, before: PRE_COMMIT_FROM_REF, after: PRE_COMMIT_TO_REF ?? PRE_COMMIT_LOCAL_BRANCH }] : [];
}
