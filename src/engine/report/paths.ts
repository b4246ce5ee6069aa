import { isAbsolute, posix } from "node:path";

/** A finding's path as a code host takes it. One that is absolute, such as that of a policy elsewhere, stays as it is. */
export function fromGitRoot(prefix: string, path: string): string {
  return isAbsolute(path) ? path : posix.join(prefix, path);
}
